//===- Attempt.cpp - One run of the compression pipeline ------------------===//

#include "Lossless/Attempt.h"

#include "Kinds/ModelKind.h"
#include "Summary/Summarize.h"
#include "crimp/Codec/Internal/CodecInfo.h"
#include "crimp/Dialect/Crimp/IR/Buffers.h"
#include "crimp/Dialect/Crimp/IR/RuntimeModel.h"
#include "crimp/Dialect/Crimp/Internal/NegativeZeros.h"
#include "crimp/Dialect/Crimp/Internal/Origins.h"

using namespace mlir;
using namespace crimp;

static SpecEntry toSpecEntry(ConstantOp constant, const TensorRow &row) {
  PlanAttr plan = constant.getPlanAttr();
  SpecEntry entry;
  entry.subgraph = row.subgraph;
  entry.tensor = row.index;
  if (!row.name.empty())
    entry.name = row.name;
  entry.table = plan.getTable();
  entry.sliceChannels = plan.getSlice();
  entry.method = SpecEntry::Method(plan.getCodec());
  const CodecInfo &codec = getCodecInfo(plan.getCodec());
  if (codec.sharesCodes()) {
    entry.rootWidth = plan.getWidth();
    entry.hasTablePerSlice = plan.getSlice() != 0 && !plan.getTable();
  }
  if (!codec.indexesTables())
    return entry;
  entry.indexWidth = plan.getWidth();
  entry.tables = plan.getPerChannel() ? SpecEntry::Tables::PerChannel
                                      : SpecEntry::Tables::PerTensor;
  entry.axis = constant.getChannelsOrSingle().getAxis();
  return entry;
}

/// Lists the constants of a planned module. A planned one gets its row's number
/// as its origin, which its slices and streams inherit.
static void recordPlan(ModuleOp module, Attempt &attempt) {
  BufferTable buffers(module);
  DenseSet<Operation *> counted;
  for (auto [index, function] :
       llvm::enumerate(module.getOps<func::FuncOp>())) {
    auto subgraph = int64_t(index);
    function.walk([&](ConstantOp constant) {
      TensorRow row = makeRow(constant, subgraph);
      BufferOp buffer = buffers.lookup(constant);
      row.plainBytes = int64_t(buffer.getSize());
      if (PlanAttr plan = constant.getPlanAttr()) {
        if (plan.getSlice() != 0)
          row.slices =
              Slicing{constant.getType().getDimSize(0), plan.getSlice()}
                  .getCount();
        attempt.plan.push_back(toSpecEntry(constant, row));
        addOrigins(constant, int64_t(attempt.rows.size()));
      } else {
        row.storedBytes = counted.insert(buffer).second ? row.plainBytes : 0;
        row.skipped =
            constant.getSkipped().value_or("the spec does not list it");
      }
      attempt.rows.push_back(std::move(row));
    });
  }
}

FailureOr<Attempt> Attempt::run(const Model &input,
                                const PipelineOptions &options,
                                StringRef outputPath) {
  auto plan = [&](OpPassManager &pm) { buildPlanning(pm, options); };
  auto encode = [&](OpPassManager &pm) { buildEncoding(pm, options); };
  Attempt attempt;
  ScopedDiagnosticHandler holdRemarks(
      input.getLoc().getContext(), [&](Diagnostic &diagnostic) {
        if (diagnostic.getSeverity() != DiagnosticSeverity::Remark)
          return failure();
        attempt.remarks.emplace_back(diagnostic.getLocation(),
                                     diagnostic.str());
        return success();
      });
  OwningOpRef<ModuleOp> module = input.getModule().clone();
  removeOrigins(*module); // IR may come with some of its own.
  if (failed(runPipeline(*module, plan)))
    return failure();
  recordPlan(*module, attempt);
  for (NegativeZeros zeros : findNegativeZeros(*module))
    attempt.advice.push_back(llvm::formatv(
        "{0} holds -0.0 {1:N} times, which takes up to {2:N} bytes more than "
        "+0.0 would; "
        "--lossy with --max-size clears the signs before it changes anything "
        "else",
        describeTensor(zeros.constant), zeros.count,
        zeros.count * zeros.constant.getType().getElementTypeBitWidth() / 8));
  if (failed(runPipeline(*module, encode)))
    return failure();
  attempt.sharedTableBytes =
      addDecodesToRows(*module, [&](Value stream) -> TensorRow & {
        return attempt.rows[getOrigins(stream.getDefiningOp()).front()];
      });
  removeOrigins(*module);

  FailureOr<Model> output = input.rebuild(*module, outputPath);
  if (failed(output))
    return failure();
  attempt.output = std::move(*output);
  attempt.summary =
      summarize(attempt.output, {findTarget(options.target.preset),
                                 findDevice(options.target.device)});

  input.getKind().amendRows(attempt.rows, attempt.summary);

  OpPassManager both(ModuleOp::getOperationName());
  plan(both);
  encode(both);
  llvm::raw_string_ostream os(attempt.pipeline);
  both.printAsTextualPipeline(os);
  return attempt;
}
