//===- TightPlacement.cpp - Search for a smaller arena --------------------===//

#include "crimp/Layout/Internal/TightPlacement.h"

#include "FirstFit.h"
#include "llvm/ADT/DenseMap.h"
#include "llvm/ADT/STLExtras.h"

#include <map>
#include <random>

using namespace crimp;

static int64_t getMostLiveBytes(llvm::ArrayRef<LiveBlock *> blocks) {
  std::map<int64_t, int64_t> changes;
  for (const LiveBlock *block : blocks) {
    changes[block->first] += block->bytes;
    changes[block->last + 1] -= block->bytes;
  }
  int64_t live = 0, most = 0;
  for (int64_t change : llvm::make_second_range(changes))
    most = std::max(most, live += change);
  return most;
}

using Order = std::vector<LiveBlock *>;

/// Some order reaches the optimum. A block at the top was placed too late, so
/// each trial moves one such, or now and then any, forward.
static int64_t searchOrders(Order best, int64_t bound, size_t trialWork,
                            llvm::function_ref<int64_t(const Order &)> place) {
  constexpr size_t mostWork = 400'000;
  constexpr size_t trialsForEachBlock = 40;
  int64_t least = place(best);
  std::minstd_rand random;
  Order order = best;
  for (size_t left = std::min(mostWork / (trialWork + 1),
                              trialsForEachBlock * best.size());
       left != 0 && least > bound; --left) {
    auto late =
        llvm::max_element(order, [](const LiveBlock *a, const LiveBlock *b) {
          return a->offset + a->bytes < b->offset + b->bytes;
        });
    if (random() % 3 == 0)
      late = order.begin() + (random() % order.size());
    std::rotate(order.begin() + (random() % (late - order.begin() + 1)), late,
                late + 1);
    if (int64_t size = place(order); size <= least)
      std::tie(least, best) = std::tie(size, order);
    else if (random() % 4 == 0)
      order = best;
  }
  return place(best);
}

int64_t crimp::placeTightly(llvm::ArrayRef<LiveBlock *> blocks) {
  return searchOrders(
      sortPending(blocks), getMostLiveBytes(blocks), 4 * blocks.size(),
      [&](const Order &order) { return placeInOrder(blocks, order); });
}

namespace {
/// A block must start at least `below` before `other`, or after its end; or the
/// other way round, `other` at least `above` before it.
struct Neighbour {
  const LiveBlock *other;
  int64_t below;
  int64_t above;
};
using Neighbours =
    llvm::DenseMap<const LiveBlock *, llvm::SmallVector<Neighbour>>;
} // namespace

static Neighbours findNeighbours(Order blocks, llvm::ArrayRef<Lead> leads) {
  llvm::DenseMap<std::pair<const LiveBlock *, const LiveBlock *>, int64_t>
      distances;
  for (const Lead &lead : leads)
    distances[{lead.ahead, lead.behind}] = lead.bytes;
  llvm::stable_sort(blocks, [](const LiveBlock *a, const LiveBlock *b) {
    return a->first < b->first;
  });
  Neighbours neighbours;
  Order live;
  for (LiveBlock *block : blocks) {
    llvm::erase_if(live, [&](const LiveBlock *other) {
      return other->last < block->first;
    });
    for (const LiveBlock *other : live) {
      int64_t below = distances.lookup_or({block, other}, block->bytes);
      int64_t above = distances.lookup_or({other, block}, other->bytes);
      neighbours[block].push_back({other, below, above});
      neighbours[other].push_back({block, above, below});
    }
    live.push_back(block);
  }
  return neighbours;
}

int64_t crimp::placeOverlapping(llvm::ArrayRef<LiveBlock *> blocks,
                                llvm::ArrayRef<Lead> leads, int64_t bound) {
  Order latestFirst;
  for (LiveBlock *block : llvm::reverse(blocks)) {
    block->offset = 0;
    if (block->bytes != 0)
      latestFirst.push_back(block);
  }
  Neighbours neighbours = findNeighbours(latestFirst, leads);
  auto place = [&](const Order &order) {
    for (LiveBlock *block : order)
      block->offset = -1;
    int64_t size = 0;
    llvm::SmallVector<std::pair<int64_t, int64_t>, 32> barred;
    for (LiveBlock *block : order) {
      barred.clear();
      for (const Neighbour &neighbour : neighbours[block])
        if (int64_t start = neighbour.other->offset; start >= 0)
          barred.emplace_back(start - neighbour.below, start + neighbour.above);
      llvm::sort(barred);
      block->offset = 0;
      for (auto [after, before] : barred)
        if (after < block->offset)
          block->offset = std::max(block->offset, before);
      size = std::max(size, block->offset + block->bytes);
    }
    return size;
  };

  // A result lies before the input that it overwrites, so it is placed first.
  // Blocks far smaller than the rest would only stand in the way.
  Order best = latestFirst;
  int64_t least = place(best);
  for (int64_t small = bound / 2; small >= 16; small /= 2) {
    Order order = latestFirst;
    std::stable_partition(
        order.begin(), order.end(),
        [&](const LiveBlock *block) { return block->bytes >= small; });
    if (int64_t size = place(order); size < least)
      std::tie(least, best) = std::tie(size, order);
  }
  size_t work = 0;
  for (const auto &list : llvm::make_second_range(neighbours))
    work += list.size();
  return searchOrders(best, bound, work, place);
}
