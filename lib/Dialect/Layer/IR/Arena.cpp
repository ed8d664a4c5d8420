//===- Arena.cpp - Where the tensors of a model lie -----------------------===//

#include "crimp/Dialect/Layer/Internal/Schedule.h"
#include "crimp/Layout/Internal/TightPlacement.h"

#include <deque>
#include <numeric>

using namespace mlir;
using namespace crimp;
using namespace crimp::layer;

/// Kernels read whole words, which must stay inside the arena.
static int64_t alignBlock(int64_t bytes) {
  return int64_t(llvm::alignTo(bytes, 4));
}

void Graph::markReads(Operation *op, Region *outside) {
  for (Value storage : llvm::map_range(op->getOperands(), getStorage))
    if (lastReads.contains(storage) &&
        (!outside || storage.getParentRegion()->isAncestor(outside)))
      lastReads[storage] = steps.size();
}

void Graph::addSteps(Block &block) {
  for (Operation &op : block) {
    if (!isa<ReshapeOp>(op))
      markReads(&op, nullptr);
    if (isStep(&op)) {
      lastReads[op.getResult(0)] = positions[&op] = steps.size();
      steps.push_back(&op);
    }
    for (Region &region : op.getRegions())
      addSteps(region.front());
    // The next round reads again what came from outside.
    if (isa<WhileOp>(op))
      op.walk([&](Operation *inner) { markReads(inner, block.getParent()); });
  }
}

Graph::Graph(func::FuncOp model) : model(model) {
  for (Value input : model.getArguments())
    lastReads[input] = 0;
  addSteps(model.front());

  liveBefore.resize(steps.size() + 2);
  for (auto [storage, lastRead] : lastReads) {
    Operation *writer = storage.getDefiningOp();
    liveBefore[writer ? positions.lookup(writer) + 1 : 0] +=
        alignBlock(getBytes(storage));
    liveBefore[lastRead + 1] -= alignBlock(getBytes(storage));
  }
  std::partial_sum(liveBefore.begin(), liveBefore.end(), liveBefore.begin());
}

int64_t Graph::getPeakBytes(const Stage &stage, bool overwritesInputs) const {
  int64_t bytes = liveBefore[stage.first];
  for (const Turn &turn : stage.turns)
    bytes += alignBlock(turn.getBytes());
  const int64_t result = alignBlock(stage.turns.back().getBytes());
  int64_t shared = 0;
  for (auto [input, lead] : stage.leads)
    shared += std::min(result - lead, alignBlock(getBytes(input)));
  return bytes - (overwritesInputs ? std::min(shared, result) : 0);
}

int64_t Graph::countLivePairs() const {
  std::vector<int64_t> endings(steps.size() + 1);
  for (size_t lastRead : llvm::make_second_range(lastReads))
    ++endings[lastRead];
  int64_t live = func::FuncOp(model).getNumArguments();
  int64_t pairs = live * (live - 1) / 2;
  for (int64_t ended : llvm::drop_end(endings)) {
    pairs += live;
    live += 1 - ended;
  }
  return pairs;
}

Placement Graph::place(ArrayRef<StageUse> stages) const {
  std::vector<int64_t> stageOfStep;
  for (auto [number, use] : llvm::enumerate(stages))
    stageOfStep.insert(stageOfStep.end(), use.stage->turns.size(),
                       int64_t(number));
  stageOfStep.push_back(int64_t(stages.size()));

  std::deque<LiveBlock> blocks;
  DenseMap<Value, LiveBlock *> blockOf;
  auto add = [&](Value storage, int64_t bytes, int64_t first) {
    blockOf[storage] = &blocks.emplace_back(LiveBlock{
        alignBlock(bytes), first, stageOfStep[lastReads.lookup(storage)]});
  };
  for (Value input : func::FuncOp(model).getArguments())
    add(input, getBytes(input), 0);
  SmallVector<LiveBlock *> scratches;
  SmallVector<Lead> leads;
  int64_t bound = 0;
  for (auto [number, use] : llvm::enumerate(stages)) {
    for (const Turn &turn : use.stage->turns)
      add(turn.op->getResult(0), turn.getBytes(), int64_t(number));
    if (use.overwritesInputs)
      for (auto [input, lead] : use.stage->leads)
        leads.push_back({&blocks.back(), blockOf.lookup(input), lead});
    scratches.push_back(&blocks.emplace_back(LiveBlock{
        alignBlock(use.scratchBytes), int64_t(number), int64_t(number)}));
    bound = std::max(bound, getPeakBytes(*use.stage, use.overwritesInputs) +
                                use.scratchBytes);
  }

  Placement placement;
  placement.arenaBytes = int64_t(llvm::alignTo(
      placeOverlapping(llvm::to_vector(llvm::make_pointer_range(blocks)), leads,
                       bound),
      16));
  for (auto [storage, block] : blockOf)
    placement.offsets[storage] = block->offset;
  for (LiveBlock *scratch : scratches)
    placement.scratchOffsets.push_back(scratch->offset);
  return placement;
}
