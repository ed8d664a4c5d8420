//===- Attempt.cpp - One run of the compression pipeline ------------------===//

#include "Attempt.h"

#include "ModelKind.h"
#include "Summarize.h"
#include "crimp/Dialect/Crimp/IR/Buffers.h"
#include "crimp/Dialect/Crimp/IR/RuntimeModel.h"

using namespace mlir;
using namespace crimp;

static SpecEntry::Method toSpecMethod(Codec codec) {
  switch (codec) {
  case Codec::Lut:
    return SpecEntry::Method::Lut;
  case Codec::Huffman:
    return SpecEntry::Method::Huffman;
  case Codec::Prune:
    return SpecEntry::Method::Pruning;
  case Codec::Float:
    return SpecEntry::Method::Float;
  }
  llvm_unreachable("unknown codec");
}

static SpecEntry toSpecEntry(ConstantOp constant, const TensorRow &row) {
  PlanAttr plan = constant.getPlanAttr();
  SpecEntry entry;
  entry.subgraph = row.subgraph;
  entry.tensor = row.index;
  if (!row.name.empty())
    entry.name = row.name;
  entry.table = plan.getTable();
  entry.sliceChannels = plan.getSlice();
  entry.method = toSpecMethod(plan.getCodec());
  if (plan.getCodec() == Codec::Huffman)
    entry.rootWidth = plan.getWidth();
  if (plan.getCodec() != Codec::Lut)
    return entry;
  entry.indexWidth = plan.getWidth();
  entry.tables = plan.getPerChannel() ? SpecEntry::Tables::PerChannel
                                      : SpecEntry::Tables::PerTensor;
  entry.axis = constant.getChannelsOrSingle().getAxis();
  return entry;
}

/// Lists the constants of a planned module. A planned one gets its row's number
/// in its location, which its slices and streams inherit.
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
        constant->setLoc(OpaqueLoc::get(
            attempt.rows.size(), TypeID::get<Attempt>(), constant.getLoc()));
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
  OwningOpRef<ModuleOp> module = input.getModule().clone();
  if (failed(runPipeline(*module, plan)))
    return failure();
  recordPlan(*module, attempt);
  if (failed(runPipeline(*module, encode)))
    return failure();
  attempt.sharedTableBytes =
      addDecodesToRows(*module, [&](Value stream) -> TensorRow & {
        return attempt
            .rows[cast<OpaqueLoc>(stream.getLoc()).getUnderlyingLocation()];
      });

  FailureOr<Model> output = input.rebuild(*module, outputPath);
  if (failed(output))
    return failure();
  attempt.output = std::move(*output);
  attempt.summary =
      summarize(attempt.output, tfl::isTflm(TargetAttr::lookup(*module)));

  input.getKind().amendRows(attempt.rows, attempt.summary);

  OpPassManager both(ModuleOp::getOperationName());
  plan(both);
  encode(both);
  llvm::raw_string_ostream os(attempt.pipeline);
  both.printAsTextualPipeline(os);
  return attempt;
}
