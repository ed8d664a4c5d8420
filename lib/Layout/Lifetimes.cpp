//===- Lifetimes.cpp - Overlap blocks that are never live together --------===//

#include "crimp/Layout/Lifetimes.h"

#include "FirstFit.h"
#include "llvm/ADT/STLExtras.h"
#include "llvm/Support/MathExtras.h"

#include <vector>

using namespace crimp;

namespace {
/// Ranges of bytes in ascending order. Those that touch are merged.
class Ranges {
public:
  void add(int64_t start, int64_t end) {
    auto *first = llvm::partition_point(
        ranges, [&](Range range) { return range.end < start; });
    auto *last = first;
    for (; last != ranges.end() && last->start <= end; ++last) {
      start = std::min(start, last->start);
      end = std::max(end, last->end);
    }
    if (first == last) {
      ranges.insert(first, {start, end});
      return;
    }
    *first = {start, end};
    ranges.erase(first + 1, last);
  }

  /// The lowest offset from `offset` on that has `bytes` free.
  int64_t findGap(int64_t offset, int64_t bytes) const {
    const Range *next = llvm::partition_point(
        ranges, [&](Range range) { return range.end <= offset; });
    for (; next != ranges.end() && next->start - offset < bytes; ++next)
      offset = next->end;
    return offset;
  }

private:
  struct Range {
    int64_t start;
    int64_t end;
  };
  llvm::SmallVector<Range, 1> ranges;
};

/// The bytes that the blocks placed so far take, in a segment tree over the
/// steps. Node 1 is the root, and the children of node n are 2n and 2n + 1.
class Occupancy {
public:
  explicit Occupancy(int64_t lastStep)
      : leafCount(llvm::PowerOf2Ceil(lastStep + 2)), nodes(2 * leafCount) {}

  void add(const LiveBlock &block) {
    if (block.bytes == 0)
      return;
    forEachNode(block, [&](size_t node, bool isCovered) {
      nodes[node].sometimes.add(block.offset, block.offset + block.bytes);
      if (isCovered)
        nodes[node].throughout.add(block.offset, block.offset + block.bytes);
    });
  }

  /// The lowest offset at which `wanted` meets nothing that is live with it.
  int64_t findGap(const LiveBlock &wanted) const {
    if (wanted.bytes == 0)
      return 0;
    llvm::SmallVector<const Ranges *, 64> taken;
    forEachNode(wanted, [&](size_t node, bool isCovered) {
      taken.push_back(isCovered ? &nodes[node].sometimes
                                : &nodes[node].throughout);
    });
    int64_t offset = 0;
    for (int64_t tried = -1; tried != offset;) {
      tried = offset;
      for (const Ranges *ranges : taken)
        offset = ranges->findGap(offset, wanted.bytes);
    }
    return offset;
  }

private:
  struct Node {
    /// Of the blocks that cover this node's steps, but not its parent's.
    Ranges throughout;
    /// Of those blocks here and in every node below.
    Ranges sometimes;
  };

  /// Visits the fewest nodes that cover the block's steps, and those above.
  template <typename Visit>
  void forEachNode(const LiveBlock &block, Visit visit) const {
    assert(-1 <= block.first && block.first <= block.last);
    descend(block, 1, -1, int64_t(leafCount), visit);
  }

  template <typename Visit>
  static void descend(const LiveBlock &block, size_t node, int64_t first,
                      int64_t count, Visit &visit) {
    bool isCovered = block.first <= first && first + count - 1 <= block.last;
    visit(node, isCovered);
    if (isCovered)
      return;
    int64_t half = count / 2;
    if (block.first < first + half)
      descend(block, 2 * node, first, half, visit);
    if (block.last >= first + half)
      descend(block, (2 * node) + 1, first + half, half, visit);
  }

  size_t leafCount;
  std::vector<Node> nodes;
};
} // namespace

int64_t crimp::placeInOrder(llvm::ArrayRef<LiveBlock *> blocks,
                            llvm::ArrayRef<LiveBlock *> pending) {
  int64_t lastStep = -1;
  for (const LiveBlock *block : blocks)
    lastStep = std::max(lastStep, block->last);
  Occupancy occupancy(lastStep);
  for (LiveBlock *block : pending)
    block->offset = -1;
  for (const LiveBlock *block : blocks)
    if (block->offset >= 0)
      occupancy.add(*block);
  for (LiveBlock *block : pending) {
    block->offset = occupancy.findGap(*block);
    occupancy.add(*block);
  }

  int64_t size = 0;
  for (const LiveBlock *block : blocks)
    size = std::max(size, block->offset + block->bytes);
  return size;
}

std::vector<LiveBlock *>
crimp::sortPending(llvm::ArrayRef<LiveBlock *> blocks) {
  std::vector<LiveBlock *> pending;
  for (LiveBlock *block : llvm::reverse(blocks))
    if (block->offset < 0)
      pending.push_back(block);
  llvm::stable_sort(pending, [](const LiveBlock *a, const LiveBlock *b) {
    return a->bytes > b->bytes;
  });
  return pending;
}

int64_t crimp::placeLargestFirst(llvm::ArrayRef<LiveBlock *> blocks) {
  return placeInOrder(blocks, sortPending(blocks));
}
