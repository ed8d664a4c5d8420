//===- Measure.cpp - What a program costs ---------------------------------===//

#include "CText.h"
#include "Program.h"
#include "crimp/Conversion/LayerToEmitC/Internal/LayerToEmitC.h"

using namespace mlir;
using namespace crimp;
using namespace crimp::layer;

namespace {
/// The code of the model's own functions, in bytes.
struct GlueCosts {
  int64_t fixed;
  int64_t call;
  int64_t argument;
};
} // namespace

/// By `Isa`.
static constexpr GlueCosts kGlue[] = {
    {32, 5, 6}, {24, 4, 6}, {24, 4, 5}, {16, 4, 4}, {16, 4, 5}};
/// The arguments of `crimp_due`, and the loop around it.
constexpr int64_t kDueArguments = 4;
constexpr int64_t kSelfTestCalls = 4;
/// NAME_bind is about as long as a call with so many.
constexpr int64_t kBindArguments = 14;
/// A `crimp_tensor`, on any processor.
constexpr int64_t kTensorBytes = 16;

static GeneratedLayer measureStep(const Step &step, Isa processor) {
  GeneratedLayer row;
  Operation *op = step.turn->op;
  row.name = getLayerName(op);
  row.kernel = getName(step.form.kernel);
  row.shape = getShape(op->getResult(0));
  for (const Datum *datum : step.data)
    (datum->role == Datum::Role::Weights ? row.weightBytes
                                         : row.parameterBytes) +=
        datum->flashBytes;
  SmallVector<Work, 3> work = countWork(op, step.form, processor);
  row.instructions = std::llround(countInstructions(work, processor));
  for (const Work &item : work)
    row.loops.emplace_back(
        getName(item.kernel),
        std::vector<double>(item.counts.begin(), item.counts.end()));
  return row;
}

FailureOr<MeasuredProgram> crimp::measureProgram(ModuleOp module,
                                                 bool hasSelfTest) {
  FailureOr<std::unique_ptr<Program>> built = Program::build(module);
  if (failed(built))
    return failure();
  const Program &program = **built;
  const Isa processor = getIsa(module);
  const GlueCosts &glue = kGlue[size_t(processor)];
  MeasuredProgram result;
  Footprint &total = result.footprint;
  auto addCall = [&](Kernel kernel, int64_t arguments) {
    result.kernels.insert(kernel);
    total.codeBytes += glue.call + (glue.argument * arguments);
  };

  size_t mostTurns = 0;
  int64_t customTensors = 0;
  for (auto [number, stage] : llvm::enumerate(program.stages)) {
    const StageUse use = readUse(stage);
    mostTurns = std::max(mostTurns, stage.turns.size());
    for (const Step &step : program.getSteps(stage)) {
      GeneratedLayer &row =
          total.layers.emplace_back(measureStep(step, processor));
      row.stage = int64_t(number);
      row.ramBytes = program.graph.getPeakBytes(stage, use.overwritesInputs) +
                     use.scratchBytes;
      total.weightBytes += row.weightBytes;
      total.parameterBytes += row.parameterBytes;
      total.instructions += row.instructions;
      result.kernels.insert(step.form.kernel);
      if (auto store = dyn_cast<StoreOp>(step.turn->op);
          store && store.getStarts())
        addCall(Kernel::Offset, 3);
      if (step.form.kernel == Kernel::Custom)
        customTensors += step.turn->op->getNumOperands();
      for (const Call &call : step.calls) {
        addCall(call.kernel,
                int64_t(call.arguments.size()) + (call.rows != 0 ? 1 : 0));
        if (stage.isStreamed())
          addCall(Kernel::Due, kDueArguments);
      }
    }
  }
  if (hasSelfTest) {
    for (Value input : func::FuncOp(program.model).getArguments())
      addCall(holdsFloats(input) ? Kernel::FloatNoise : Kernel::Noise, 4);
    for (int64_t call = 0; call < kSelfTestCalls; ++call)
      addCall(Kernel::Hash, 3);
  }
  if (program.bindsWeights())
    addCall(Kernel::Hash, kBindArguments);
  total.codeBytes += glue.fixed + result.kernels.getCodeBytes(processor);
  total.codeBytes +=
      int64_t(program.resets.size()) * (glue.call + (3 * glue.argument));
  for (const Datum *datum : program.initialValues)
    total.parameterBytes += datum->flashBytes;
  total.stateBytes = program.states.bytes;
  total.arenaBytes = program.getArenaBytes();
  total.stackBytes = result.kernels.getStackBytes(processor, mostTurns) +
                     (kTensorBytes * customTensors);
  return result;
}

FailureOr<std::vector<WeightArray>> crimp::listWeights(ModuleOp module) {
  FailureOr<std::unique_ptr<Program>> program = Program::build(module);
  if (failed(program))
    return failure();
  std::vector<WeightArray> arrays;
  for (const Datum *datum : (*program)->getWeights())
    arrays.push_back({datum->name, datum->bytes});
  return arrays;
}
