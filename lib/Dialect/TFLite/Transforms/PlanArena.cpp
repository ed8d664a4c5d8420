//===- PlanArena.cpp - Write an offline memory plan -----------------------===//

#include "crimp/Dialect/Crimp/IR/Buffers.h"
#include "crimp/Dialect/TFLite/IR/TflmModel.h"
#include "crimp/Dialect/TFLite/Internal/OfflinePlan.h"
#include "crimp/Dialect/TFLite/Transforms/Passes.h"
#include "crimp/Layout/Internal/TightPlacement.h"

namespace crimp::tfl {
#define GEN_PASS_DEF_PLANARENAPASS
#include "crimp/Dialect/TFLite/Transforms/Passes.h.inc"
} // namespace crimp::tfl

using namespace mlir;
using namespace crimp;
using namespace crimp::tfl;

/// The activations of `graph` that are written once, whole, and by it alone.
static DenseSet<Value> findPlannable(func::FuncOp graph) {
  DenseMap<int64_t, unsigned> versions;
  SmallVector<Value> tensors = getTensors(graph);
  for (Value tensor : tensors)
    ++versions[getRecord(tensor).getIndex().value_or(-1)];
  DenseSet<Value> plannable;
  for (Value tensor : tensors) {
    std::optional<int64_t> index = getRecord(tensor).getIndex();
    if ((isa<BlockArgument>(tensor) || tensor.getDefiningOp<OperatorOp>()) &&
        (!index || versions[*index] == 1) &&
        getByteSize(tensor.getType()).value_or(0) > 0 &&
        !getFields(tensor).getInt("is_variable"))
      plannable.insert(tensor);
  }
  return plannable;
}

/// Lets results take the blocks of their inputs, which then live longer.
static void shareBlocks(func::FuncOp graph,
                        DenseMap<Value, LiveBlock *> &blockOf) {
  for (OperatorOp op : graph.getOps<OperatorOp>()) {
    LiveBlock *own =
        op.getNumResults() == 1 ? blockOf.lookup(op.getResult(0)) : nullptr;
    for (Value input : op.getInputs()) {
      LiveBlock *block = blockOf.lookup(input);
      Sharing sharing = own && block ? getSharing(op, input) : Sharing::None;
      if (sharing == Sharing::Aliases ||
          (sharing == Sharing::Overwrites && block->last == own->first)) {
        block->last = std::max(block->last, own->last);
        own->bytes = 0;
        blockOf[op.getResult(0)] = block;
        break;
      }
    }
  }
}

/// The exporter fills the entry in from the tensors' records.
static void addPlanEntry(ModuleOp module) {
  // Its version, a subgraph that TFLM ignores, and a count of none.
  std::vector<uint8_t> header(12);
  header[0] = 1;
  BufferOp buffer = BufferTable(module).create(module.getLoc(), "plan",
                                               std::move(header), 16);
  buffer.setIsMutable(true);

  Builder b(module);
  Fields model = getFields(getModel(module));
  SmallVector<Attribute> entries(model.getTables("metadata"));
  entries.push_back(Fields()
                        .set("name", b.getStringAttr(kOfflinePlan))
                        .set("buffer", FlatSymbolRefAttr::get(buffer))
                        .getAttr(b.getContext()));
  setFields(getModel(module), model.set("metadata", b.getArrayAttr(entries)));
}

static void planArena(ModuleOp module, func::FuncOp graph) {
  ArenaLayout layout = TflmModel(module).getLayout();
  DenseSet<Value> plannable = findPlannable(graph);
  DenseMap<Value, LiveBlock *> blockOf;
  SmallVector<LiveBlock *> blocks;
  // Scratch gets no offset, but is placed too so that a gap is left for it.
  for (ArenaBuffer &buffer : layout.buffers) {
    buffer.offset = -1;
    blocks.push_back(&buffer);
    if (buffer.first < 0 || !plannable.contains(buffer.tensor))
      continue;
    blockOf[buffer.tensor] = &buffer;
    // The model's outputs are read after the last step.
    if (llvm::any_of(buffer.tensor.getUsers(), llvm::IsaPred<func::ReturnOp>))
      buffer.last = int64_t(layout.steps.size());
  }
  shareBlocks(graph, blockOf);
  int64_t size = placeTightly(blocks);
  if (size >= layout.use.reusable || size > INT32_MAX)
    return;

  for (auto [tensor, block] : blockOf) {
    Fields fields = getFields(tensor).setVector<int32_t>(
        module.getContext(), "offline_offset", int32_t(block->offset));
    setRecord(tensor, getRecord(tensor).withFields(
                          fields.getAttr(module.getContext())));
  }
  addPlanEntry(module);
}

/// TFLM looks a variable's offset up by its index alone, so one in a later
/// subgraph would take that of a planned tensor in the first, and get no
/// memory.
static bool hasVariableInCallee(ModuleOp module) {
  for (auto function : llvm::drop_begin(module.getOps<func::FuncOp>()))
    for (Value tensor : getTensors(function))
      if (getFields(tensor).getInt("is_variable"))
        return true;
  return false;
}

namespace {
struct PlanArena : crimp::tfl::impl::PlanArenaPassBase<PlanArena> {
  void runOnOperation() override {
    ModuleOp module = getOperation();
    auto functions = module.getOps<func::FuncOp>();
    if (getModel(module) && !functions.empty() && !hasOfflinePlan(module) &&
        !hasDecodes(module) && !hasVariableInCallee(module))
      planArena(module, *functions.begin());
  }
};
} // namespace
