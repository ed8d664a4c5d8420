//===- ExecuTorchKind.cpp - The commands on programs ----------------------===//

#include "ModelKind.h"
#include "Summarize.h"
#include "crimp/Dialect/Crimp/IR/Buffers.h"
#include "crimp/Dialect/ExecuTorch/Transforms/Passes.h"

#include <set>

using namespace mlir;
using namespace crimp;

/// A weight behind a look-up gets one row, with the bytes of both its
/// constants.
static std::vector<TensorRow> listConstants(const Model &model) {
  OwningOpRef<ModuleOp> module = model.getModule().clone();
  BufferTable stored(*module);
  module->walk([&](ConstantOp constant) {
    constant->setLoc(OpaqueLoc::get(stored.lookup(constant).getOperation(),
                                    constant.getLoc()));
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
      if (isa<FusedLoc>(constant.getLoc()))
        row.codec = "lut";
      constant.getLoc()->walk([&](Location loc) {
        if (auto *buffer =
                OpaqueLoc::getUnderlyingLocationOrNull<Operation *>(loc))
          if (counted.insert(buffer).second)
            row.storedBytes +=
                int64_t(cast<BufferOp>(buffer).getBytes().size());
        return WalkResult::advance();
      });
    }
  }
  llvm::sort(rows, [](const TensorRow &a, const TensorRow &b) {
    return std::tie(a.subgraph, a.index) < std::tie(b.subgraph, b.index);
  });
  return rows;
}

/// Keys and blobs belong to no method, so they count as one more.
static void addPayloadRows(ModuleOp module, std::vector<TensorRow> &rows) {
  BufferTable buffers(module);
  DenseSet<Operation *> counted;
  int64_t subgraph = llvm::range_size(module.getOps<func::FuncOp>());
  int64_t index = 0;
  bool isProgram = et::getProgram(module) != nullptr;
  auto add = [&](StringRef name, Attribute symbol, RankedTensorType type) {
    BufferOp buffer = buffers.lookup(symbol);
    TensorRow &row = rows.emplace_back();
    row.subgraph = subgraph;
    row.index = index++;
    row.name = name;
    row.type = type ? formatType(type) : "bytes";
    row.plainBytes = int64_t(buffer.getSize());
    row.storedBytes = counted.insert(buffer).second ? row.plainBytes : 0;
    if (isProgram)
      row.skipped = "a delegate loads it, out of a decode's reach; equal "
                    "copies are stored once";
  };
  for (NamedDataOp key : module.getOps<NamedDataOp>())
    add(key.getKey(), key.getBufferAttr(),
        key.getLayout()
            ? et::getTensorType(module.getContext(), key.getLayoutAttr())
            : nullptr);
  for (auto method : module.getOps<func::FuncOp>())
    for (Fields delegate : et::getFields(method).getTables("delegates"))
      add(delegate.getString("id"),
          delegate.getTable("processed").get("buffer"), nullptr);
}

static void summarizeExecuTorch(const Model &model, ModelSummary &summary) {
  ModuleOp module = model.getModule();
  summary.slowdown.reset();
  summary.parts = attributeBytes(model);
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
  summary.runtimes.push_back(
      {et::kTargetName.str(),
       isExternal ? "ExecuTorch, with its data file" : "ExecuTorch",
       isLegacy ? "current builds no longer read constants inside the "
                  "FlatBuffer; crimp pack moves them"
                : ""});
}

namespace {
struct ExecuTorchKind : ModelKind {
  FailureOr<StringRef>
  chooseTarget(const Model &model,
               const CompressOptions &options) const override {
    if (!options.target.empty() && options.target != et::kTargetName)
      return refuseTarget(model, options.target);
    if (options.maxSlowdown)
      return emitError(model.getLoc(),
                       "--max-slowdown cannot be checked: there is no model "
                       "of ExecuTorch's time");
    return StringRef(et::kTargetName);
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

  void summarize(const Model &model, bool,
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
