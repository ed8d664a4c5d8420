//===- ExecuTorchKind.cpp - The commands on programs ----------------------===//

#include "Kinds/ModelKind.h"
#include "Summary/PayloadRows.h"
#include "Summary/Summarize.h"
#include "crimp/Dialect/Crimp/IR/Buffers.h"
#include "crimp/Dialect/Crimp/Internal/Origins.h"
#include "crimp/Dialect/ExecuTorch/Transforms/Passes.h"

#include <set>

using namespace mlir;
using namespace crimp;

/// A weight behind a look-up gets one row, with the bytes of both its
/// constants.
static std::vector<TensorRow> listConstants(const Model &model) {
  OwningOpRef<ModuleOp> module = model.getModule().clone();
  BufferTable stored(*module);
  SmallVector<BufferOp> bufferOfOrigin;
  module->walk([&](ConstantOp constant) {
    addOrigins(constant, int64_t(bufferOfOrigin.size()));
    bufferOfOrigin.push_back(stored.lookup(constant));
  });
  if (failed(runPipeline(*module, [](OpPassManager &pm) {
        pm.addPass(et::createFoldLookupsPass());
      })))
    return {};

  DenseSet<Operation *> counted;
  std::vector<TensorRow> rows;
  for (auto [index, method] : llvm::enumerate(module->getOps<func::FuncOp>())) {
    for (ConstantOp constant : method.getOps<ConstantOp>()) {
      TensorRow &row = rows.emplace_back(makeRow(constant, int64_t(index)));
      if (getOrigins(constant).size() > 1)
        row.codec = stringifyCodec(Codec::Lut);
      for (int64_t origin : getOrigins(constant))
        if (BufferOp buffer = bufferOfOrigin[origin];
            counted.insert(buffer).second)
          row.storedBytes += int64_t(buffer.getBytes().size());
    }
  }
  llvm::sort(rows, [](const TensorRow &a, const TensorRow &b) {
    return std::tie(a.subgraph, a.index) < std::tie(b.subgraph, b.index);
  });
  return rows;
}

static void summarizeExecuTorch(const Model &model, ModelSummary &summary) {
  ModuleOp module = model.getModule();
  summary.slowdown.reset();
  summary.parts = listFileParts(model);
  summary.tensors = listConstants(model);
  addPayloadRows(module, summary.tensors);
  if (!et::getProgram(module))
    return;

  ArenaSummary &arena = summary.arena.emplace();
  arena.isExact = true;
  arena.total = arena.required = et::getArenaBytes(module);
  std::set<std::string> callees;
  module.walk([&](et::InstructionOp op) {
    if (op.getCallee())
      callees.insert(op.getCalleeAttr().str());
  });
  summary.registrations.assign(callees.begin(), callees.end());

  bool isLegacy = llvm::any_of(model.getExtents(), [](const Extent &extent) {
    return extent.field == "storage" && extent.size > 4;
  });
  bool isExternal =
      llvm::any_of(module.getOps<BufferOp>(),
                   [](BufferOp buffer) { return bool(buffer.getKeyAttr()); });
  const TargetInfo &target = getDefaultTarget(Loads::Program);
  summary.runtimes.push_back(
      {target.name.str(),
       (target.title + (isExternal ? ", with its data file" : "")).str(),
       isLegacy ? "current builds no longer read constants inside the "
                  "FlatBuffer; crimp pack moves them"
                : ""});
}

namespace {
struct ExecuTorchKind : ModelKind {
  Traits getTraits() const override {
    Traits traits;
    traits.title = "ExecuTorch";
    traits.loads = Loads::Program;
    traits.takesDataFiles = true;
    traits.runsOnSamples = true;
    return traits;
  }

  LogicalResult checkOptions(const Model &model, const TargetInfo *,
                             const CompressOptions &options) const override {
    if (options.maxSlowdown)
      return emitError(model.getLoc(),
                       "--max-slowdown cannot be checked: there is no model "
                       "of ExecuTorch's time");
    return success();
  }

  void buildPlanning(OpPassManager &pm,
                     const PipelineOptions &options) const override {
    buildPlainForm(pm);
    pm.addPass(createSetTargetPass(options.target));
    if (!options.spec.empty())
      pm.addPass(createApplySpecPass({options.spec}));
    pm.addPass(createDedupeBuffersPass());
    if (options.spec.empty())
      pm.addPass(createPlanPass(options.plan));
  }
  void buildEncoding(OpPassManager &pm,
                     const PipelineOptions &) const override {
    pm.addPass(createEncodePass());
    pm.addPass(createInsertDecodesPass());
    pm.addPass(et::createLowerDecodesPass());
    pm.addPass(createPruneBuffersPass());
    pm.addPass(createDedupeBuffersPass());
  }

  void buildDecompression(OpPassManager &pm) const override {
    buildProgramDecompression(pm);
  }
  void buildPlainForm(OpPassManager &pm) const override {
    buildProgramDecompression(pm);
    pm.addPass(et::createPruneValuesPass());
  }
  llvm::Error checkEquivalent(ModuleOp a, ModuleOp b) const override {
    return et::checkEquivalent(a, b);
  }

  std::unique_ptr<Narrower> createNarrower(ModuleOp plain,
                                           const TargetInfo &) const override {
    return createProgramNarrower(plain);
  }

  void summarize(const Model &model, const Setting &,
                 ModelSummary &summary) const override {
    summarizeExecuTorch(model, summary);
  }

  /// A program's weights keep their slots and are never cut, so the output's
  /// own rows say it all, but for names, and why a constant was skipped.
  void amendRows(std::vector<TensorRow> &rows,
                 const ModelSummary &output) const override {
    DenseMap<std::pair<int64_t, int64_t>, TensorRow> planned;
    for (TensorRow &row : rows)
      planned[{row.subgraph, row.index}] = row;
    rows = output.tensors;
    for (TensorRow &row : rows) {
      if (auto found = planned.find({row.subgraph, row.index});
          found != planned.end()) {
        row.name = found->second.name;
        row.skipped = found->second.skipped;
      }
    }
  }
};
} // namespace

const ModelKind &crimp::getExecuTorchKind() {
  static const ExecuTorchKind kind;
  return kind;
}
