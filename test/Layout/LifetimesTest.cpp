//===- LifetimesTest.cpp - Overlapping blocks that are never live together ===//

#include "crimp/Layout/Lifetimes.h"

#include "llvm/ADT/STLExtras.h"
#include "llvm/ADT/SmallVector.h"
#include "gtest/gtest.h"

#include <random>

using namespace crimp;

/// The same rule, by trying each offset against each block.
static void placeSlowly(std::vector<LiveBlock> &blocks) {
  auto order = llvm::to_vector(llvm::make_pointer_range(llvm::reverse(blocks)));
  llvm::stable_sort(order, [](const LiveBlock *a, const LiveBlock *b) {
    return a->bytes > b->bytes;
  });
  for (LiveBlock *block : order) {
    int64_t offset = 0;
    auto collides = [&](const LiveBlock &other) {
      return other.offset >= 0 && other.first <= block->last &&
             block->first <= other.last &&
             std::max(offset, other.offset) <
                 std::min(offset + block->bytes, other.offset + other.bytes);
    };
    if (block->offset >= 0)
      continue;
    while (llvm::any_of(blocks, collides))
      ++offset;
    block->offset = offset;
  }
}

TEST(Lifetimes, EachBlockGetsTheLowestFreeOffset) {
  for (unsigned seed = 0; seed < 300; ++seed) {
    std::mt19937 random(seed);
    auto below = [&](int64_t limit) { return int64_t(random() % limit); };
    std::vector<LiveBlock> blocks(below(60));
    int64_t steps = 1 + below(70);
    for (LiveBlock &block : blocks) {
      block.bytes = below(12);
      block.first = below(steps) - 1;
      block.last = block.first + below(1 + below(steps));
      block.offset = below(8) == 0 ? below(50) : -1;
    }

    std::vector<LiveBlock> expected = blocks;
    placeSlowly(expected);
    int64_t size =
        placeLargestFirst(llvm::to_vector(llvm::make_pointer_range(blocks)));
    int64_t end = 0;
    for (auto [block, other] : llvm::zip_equal(blocks, expected)) {
      ASSERT_EQ(block.offset, other.offset) << "seed " << seed;
      end = std::max(end, other.offset + other.bytes);
    }
    EXPECT_EQ(size, end);
  }
}
