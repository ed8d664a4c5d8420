//===- PlaneCode.cpp - A prefix code of limited length for bytes ----------===//

#include "PlaneCode.h"

#include "Writers.h"
#include "crimp/Runtime/FloatFormat.h"
#include "llvm/ADT/ArrayRef.h"
#include "llvm/ADT/STLExtras.h"
#include "llvm/Support/MathExtras.h"

#include <numeric>

using namespace crimp;
using runtime::floats::getSkip;
using runtime::floats::kMaxCodeLength;

/// The best lengths for `weights` in ascending order, by package-merge.
static std::vector<uint8_t> getLengths(llvm::ArrayRef<uint64_t> weights) {
  struct Item {
    uint64_t weight;
    bool isLeaf;
  };
  // From the deepest level up: the leaves, merged with the pairs from below.
  std::array<std::vector<Item>, kMaxCodeLength> levels;
  llvm::ArrayRef<Item> below;
  for (std::vector<Item> &level : llvm::reverse(levels)) {
    for (uint64_t weight : weights)
      level.push_back({weight, true});
    for (; below.size() >= 2; below = below.drop_front(2))
      level.push_back({below[0].weight + below[1].weight, false});
    std::inplace_merge(level.begin(), level.begin() + ptrdiff_t(weights.size()),
                       level.end(),
                       [](Item a, Item b) { return a.weight < b.weight; });
    below = level;
  }

  // A leaf gains a bit at each level where it is among the items taken.
  std::vector<uint8_t> lengths(weights.size());
  size_t taken = 2 * (weights.size() - 1);
  for (llvm::ArrayRef<Item> level : levels) {
    size_t leaves = 0;
    for (Item item : level.take_front(taken))
      if (item.isLeaf)
        ++lengths[leaves++];
    taken = 2 * (taken - leaves);
  }
  return lengths;
}

PlaneCode::PlaneCode(const ByteCounts &counts) {
  llvm::SmallVector<std::pair<uint64_t, size_t>> ranked;
  for (auto [value, count] : llvm::enumerate(counts))
    if (count != 0)
      ranked.emplace_back(count, value);
  assert(ranked.size() >= 2 && "a constant plane needs no code");
  llvm::sort(ranked);
  std::vector<uint8_t> byRank =
      getLengths(llvm::to_vector(llvm::make_first_range(ranked)));
  for (auto [entry, length] : llvm::zip_equal(ranked, byRank))
    lengths[entry.second] = length;

  unsigned next = 0;
  for (unsigned length = 1; length <= kMaxCodeLength; ++length, next *= 2)
    for (size_t value = 0; value < lengths.size(); ++value)
      if (lengths[value] == length)
        words[value] = next++;
}

uint64_t PlaneCode::countBits(const ByteCounts &counts) const {
  return std::inner_product(counts.begin(), counts.end(), lengths.begin(),
                            uint64_t{0});
}

std::vector<uint8_t> PlaneCode::encodeLengths() const {
  llvm::SmallVector<uint8_t> nibbles;
  unsigned gap = 0;
  for (uint8_t length : lengths) {
    if (length == 0) {
      ++gap;
      continue;
    }
    for (unsigned nibble : {15, 14, 13, 12, 11, 0})
      for (; gap >= getSkip(nibble); gap -= getSkip(nibble))
        nibbles.push_back(nibble);
    nibbles.push_back(length);
  }

  BitWriter writer(llvm::divideCeil(nibbles.size(), 2));
  for (uint8_t nibble : nibbles)
    writer.write(nibble, 4);
  return std::move(writer).finish();
}
