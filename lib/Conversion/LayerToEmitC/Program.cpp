//===- Program.cpp - A model as data and kernel calls ---------------------===//

#include "Program.h"

#include "CText.h"
#include "llvm/ADT/SmallVectorExtras.h"
#include "llvm/ADT/TypeSwitch.h"
#include "llvm/Support/FormatVariadic.h"
#include "llvm/Support/xxhash.h"

using namespace mlir;
using namespace crimp;
using namespace crimp::layer;

static LogicalResult requirePlaces(func::FuncOp model,
                                   ArrayRef<Operation *> steps) {
  auto inputs = model->getAttrOfType<DenseI64ArrayAttr>(kInputOffsetsAttr);
  auto isPlaced = [](Operation *op) {
    return op->hasAttrOfType<IntegerAttr>(kOffsetAttr);
  };
  if (!model->hasAttrOfType<IntegerAttr>(kArenaAttr) || !inputs ||
      inputs.size() != model.getNumArguments() ||
      !llvm::all_of(steps, isPlaced))
    return model.emitOpError("has no places in the arena; run layer-place");
  for (Value output : model.front().getTerminator()->getOperands())
    if (Operation *writer = getStorage(output).getDefiningOp();
        writer && !isStep(writer))
      return model.emitOpError(
          "returns a constant or a state; run layer-legalize");
  for (Operation *op : collect<Operation *>(model))
    if (isa<IfOp, ConditionOp>(op))
      if (Operation *writer = getStorage(op->getOperand(0)).getDefiningOp();
          writer && !isStep(writer))
        return op->emitOpError(
            "tests a constant or a state; run layer-legalize");
  return success();
}

FailureOr<std::unique_ptr<Program>> Program::build(ModuleOp module) {
  func::FuncOp model = requireModel(module);
  if (!model)
    return failure();
  auto program = std::make_unique<Program>(model);
  FailureOr<std::vector<Stage>> stages = program->graph.readStages();
  if (failed(stages) || failed(requirePlaces(model, program->graph.getSteps())))
    return failure();
  program->stages = std::move(*stages);
  BufferTable buffers(module);
  for (const Stage &stage : program->stages) {
    for (const Turn &turn : stage.turns) {
      Step &step = program->steps.emplace_back(
          Step{&turn, readForm(turn.op, stage), {}, {}});
      if (failed(StepWriter(*program, buffers, stage, step).run()))
        return failure();
    }
  }
  program->addResets();
  return program;
}

void Program::addResets() {
  for (auto [state, offset] : states.offsets) {
    ArrayRef<int8_t> initial = state.getDefiningOp<StateOp>().getInitial();
    if (initial.size() == 1) {
      resets.push_back(llvm::formatv("memset(state + {0}, {1}, {2});", offset,
                                     int(initial.front()), getBytes(state)));
      continue;
    }
    const auto size = int64_t(initial.size());
    initialValues.push_back(&data.emplace_back(
        Datum{Datum::Role::Parameters,
              "initial" + std::to_string(initialValues.size()),
              "int8_t",
              "",
              {initial.begin(), initial.end()},
              size,
              size}));
    resets.push_back(llvm::formatv("memcpy(state + {0}, {1}, {2});", offset,
                                   initialValues.back()->name, size));
  }
}

int64_t Program::getOffset(Value tensor) const {
  Value storage = getStorage(tensor);
  if (auto input = dyn_cast<BlockArgument>(storage))
    return model->getAttrOfType<DenseI64ArrayAttr>(
        kInputOffsetsAttr)[input.getArgNumber()];
  return storage.getDefiningOp()
      ->getAttrOfType<IntegerAttr>(kOffsetAttr)
      .getInt();
}

SmallVector<const Datum *> Program::getWeights() const {
  return llvm::filter_to_vector(
      llvm::make_pointer_range(data),
      [](const Datum *datum) { return datum->role == Datum::Role::Weights; });
}

int64_t Program::getArenaBytes() const {
  return model->getAttrOfType<IntegerAttr>(kArenaAttr).getInt();
}

LogicalResult StepWriter::run() {
  for (Value operand : getActivations(op))
    if (Operation *writer = getStorage(operand).getDefiningOp();
        writer && !isStep(writer) && !isa<StateOp>(writer) &&
        !buffers.getBytes(getStorage(operand)))
      return op->emitOpError("expected inputs that are computed or constant");
  if (getScratchBytes(op, step.form) != 0 &&
      !op->hasAttrOfType<IntegerAttr>(kScratchAttr))
    return op->emitOpError("has no scratch; run layer-place");
  return llvm::TypeSwitch<Operation *, LogicalResult>(op)
      .Case<ConvOp, PoolOp, BinaryOp, LookupOp, ConvertOp, SoftmaxOp, SumOp,
            CopyOp, ResizeOp, StoreOp, SvdfOp, LstmOp, WideConvOp, EmbeddingOp,
            TakeOp, MatmulOp, ReduceOp, NormalizeOp, UnaryOp, SelectOp,
            ForbidOp, CustomOp>([&](auto layer) { return write(layer); })
      .Case([](VariableOp) { return success(); });
}

Datum &StepWriter::addDatum(Datum::Role role, const Twine &suffix,
                            StringRef type) {
  Datum &datum = program.data.emplace_back();
  datum.role = role;
  datum.name = ("layer" + Twine(program.steps.size() - 1) + suffix).str();
  datum.type = type;
  step.data.push_back(&datum);
  return datum;
}

std::string StepWriter::addDescription(StringRef type, int64_t bytes,
                                       std::string initializer,
                                       const Twine &suffix) {
  Datum &datum = addDatum(Datum::Role::Description, suffix, type);
  datum.initializer = std::move(initializer);
  datum.flashBytes = bytes;
  return "&" + datum.name;
}

std::string StepWriter::addArray(Datum::Role role, const Twine &suffix,
                                 StringRef type, std::vector<uint8_t> bytes) {
  // Kernels may read a whole last word, and C has no empty arrays.
  bytes.resize(llvm::alignTo(std::max<size_t>(bytes.size(), 1), 4));
  // DenseMap keeps the two highest keys for itself.
  SmallVector<const Datum *, 1> &alike =
      program.arrays[llvm::xxh3_64bits(bytes) / 2];
  for (const Datum *other : alike)
    if (other->type == type && other->bytes == bytes)
      return other->name;
  Datum &datum = addDatum(role, suffix, type);
  datum.flashBytes = int64_t(bytes.size());
  datum.length = bytes.size() / getElementBytes(type);
  datum.bytes = std::move(bytes);
  alike.push_back(&datum);
  return datum.name;
}

std::string StepWriter::addWords(StringRef suffix, ArrayRef<int32_t> words) {
  return addArray(Datum::Role::Parameters, suffix, "int32_t", toBytes(words));
}

std::string StepWriter::getAddress(Value tensor) {
  if (std::optional<ArrayRef<uint8_t>> bytes =
          buffers.getBytes(getStorage(tensor)))
    return addArray(Datum::Role::Weights, "_constant" + Twine(step.data.size()),
                    "int8_t", *bytes);
  if (const auto *state = program.states.offsets.find(getStorage(tensor));
      state != program.states.offsets.end())
    return "state + " + std::to_string(state->second);
  return "arena + " + std::to_string(program.getOffset(tensor));
}

std::string StepWriter::getScratch() const {
  return "arena + " +
         std::to_string(op->getAttrOfType<IntegerAttr>(kScratchAttr).getInt());
}

int64_t StepWriter::getRing(Value tensor, int64_t rows) const {
  for (const Turn &turn : stage.turns)
    if (stage.isStreamed() && turn.op == tensor.getDefiningOp())
      return turn.ring;
  return rows;
}

LogicalResult StepWriter::addCall(ArrayRef<std::string> arguments,
                                  int64_t rows) {
  Call call{step.form.kernel, SmallVector<std::string, 8>(arguments), rows};
  for (Value tensor : getActivations(op))
    call.arguments.push_back(getAddress(tensor));
  call.arguments.push_back(getAddress(op->getResult(0)));
  if (getScratchBytes(op, step.form) != 0)
    call.arguments.push_back(getScratch());
  step.calls.push_back(std::move(call));
  return success();
}
