//===- Lifetimes.cpp - Overlap blocks that are never live together --------===//

#include "crimp/Layout/Lifetimes.h"

#include "llvm/ADT/STLExtras.h"

#include <vector>

using namespace crimp;

namespace {
/// The blocks placed so far, found by the steps that they are live for. Each
/// is listed once for every stretch of steps that it touches.
class Occupancy {
public:
  void add(const LiveBlock &block) {
    size_t last = getStretch(block.last);
    stretches.resize(std::max(stretches.size(), last + 1));
    for (size_t stretch = getStretch(block.first); stretch <= last; ++stretch)
      stretches[stretch].push_back(&block);
  }

  /// The lowest offset at which `wanted` meets nothing that is live with it.
  int64_t findGap(const LiveBlock &wanted) const {
    llvm::SmallVector<std::pair<int64_t, int64_t>, 16> taken;
    for (size_t stretch = getStretch(wanted.first);
         stretch <= getStretch(wanted.last) && stretch < stretches.size();
         ++stretch)
      for (const LiveBlock *other : stretches[stretch])
        if (other->first <= wanted.last && wanted.first <= other->last)
          taken.emplace_back(other->offset, other->offset + other->bytes);
    llvm::sort(taken);

    int64_t offset = 0;
    for (auto [start, end] : taken) {
      if (start - offset >= wanted.bytes)
        break;
      offset = std::max(offset, end);
    }
    return offset;
  }

private:
  static size_t getStretch(int64_t step) { return size_t(step + 1) / 16; }

  std::vector<std::vector<const LiveBlock *>> stretches;
};
} // namespace

int64_t crimp::placeLargestFirst(llvm::ArrayRef<LiveBlock *> blocks) {
  // Fixed blocks go first. Then the largest do, and of equal ones the later.
  Occupancy occupancy;
  std::vector<LiveBlock *> pending;
  for (LiveBlock *block : llvm::reverse(blocks)) {
    if (block->offset >= 0)
      occupancy.add(*block);
    else
      pending.push_back(block);
  }
  llvm::stable_sort(pending, [](const LiveBlock *a, const LiveBlock *b) {
    return a->bytes > b->bytes;
  });
  for (LiveBlock *block : pending) {
    block->offset = occupancy.findGap(*block);
    occupancy.add(*block);
  }

  int64_t size = 0;
  for (const LiveBlock *block : blocks)
    size = std::max(size, block->offset + block->bytes);
  return size;
}
