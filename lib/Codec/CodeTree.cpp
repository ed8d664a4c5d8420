//===- CodeTree.cpp - The shape of a canonical prefix code ----------------===//

#include "CodeTree.h"

#include "crimp/Codec/Huffman.h"
#include "llvm/ADT/STLExtras.h"

#include <numeric>

using namespace crimp;

/// Huffman's code lengths for weights in descending order.
static std::vector<unsigned> getCodeLengths(llvm::ArrayRef<uint64_t> weights) {
  size_t count = weights.size();
  std::vector<uint64_t> weight(weights.rbegin(), weights.rend());
  std::vector<size_t> parent((2 * count) - 1);
  size_t nextLeaf = 0;
  size_t nextInner = count;
  auto takeLightest = [&] {
    bool leaf = nextLeaf < count && (nextInner == weight.size() ||
                                     weight[nextLeaf] <= weight[nextInner]);
    size_t node = leaf ? nextLeaf++ : nextInner++;
    parent[node] = weight.size();
    return weight[node];
  };
  while (weight.size() < parent.size()) {
    uint64_t lightest = takeLightest();
    weight.push_back(lightest + takeLightest());
  }

  std::vector<unsigned> depth(parent.size());
  for (size_t node = parent.size() - 1; node-- > 0;)
    depth[node] = depth[parent[node]] + 1;
  return {depth.rend() - ptrdiff_t(count), depth.rend()};
}

/// The leaves at each depth when runs of up to `2^groupBits` neighbours are
/// given one length. A run fills a table with no slot to spare, which trades a
/// few code bits for fewer links. The `singles` most frequent stay apart.
static std::vector<size_t> countLeaves(llvm::ArrayRef<uint64_t> counts,
                                       unsigned groupBits, size_t singles) {
  std::vector<std::pair<uint64_t, unsigned>> groups;
  for (size_t start = 0; start < counts.size();) {
    unsigned bits = start < singles ? 0 : groupBits;
    while (start + (size_t{1} << bits) > counts.size())
      --bits;
    llvm::ArrayRef<uint64_t> run = counts.slice(start, size_t{1} << bits);
    groups.emplace_back(llvm::sum_of(run), bits);
    start += run.size();
  }
  llvm::stable_sort(groups, std::greater<>());

  std::vector<unsigned> lengths =
      getCodeLengths(llvm::to_vector(llvm::make_first_range(groups)));
  std::vector<size_t> leaves;
  for (auto [group, length] : llvm::zip_equal(groups, lengths)) {
    size_t depth = length + group.second;
    leaves.resize(std::max(leaves.size(), depth + 1));
    leaves[depth] += size_t{1} << group.second;
  }
  return leaves;
}

CodeTree::CodeTree(std::vector<size_t> leavesAtDepth, unsigned minRootWidth)
    : leaves(std::move(leavesAtDepth)), firstRank(leaves.size()),
      widths(leaves.size()) {
  std::exclusive_scan(leaves.begin(), leaves.end(), firstRank.begin(),
                      size_t{0});

  // entriesBefore[d][i]: the entries of the best tables under the first i inner
  // nodes of depth d. A node's descendants are a contiguous range at any depth.
  std::vector<std::vector<size_t>> entriesBefore(leaves.size(), {0});
  for (size_t depth = leaves.size() - 1; depth-- > 0;) {
    size_t innerCount = (leaves[depth + 1] + widths[depth + 1].size()) / 2;
    for (size_t inner = 0; inner < innerCount; ++inner) {
      size_t best = SIZE_MAX;
      unsigned bestWidth = 0;
      size_t first = inner;
      size_t last = inner + 1;
      for (unsigned width = 1; width <= HuffmanCode::kMaxWidth && first < last;
           ++width) {
        size_t skipped = leaves[depth + width];
        first = std::max(2 * first, skipped) - skipped;
        last = std::max(2 * last, skipped) - skipped;
        const std::vector<size_t> &below = entriesBefore[depth + width];
        size_t total = (size_t{1} << width) + below[last] - below[first];
        // On a tie the wider table wins, since it takes fewer look-ups.
        if (total <= best || (depth == 0 && width <= minRootWidth)) {
          best = total;
          bestWidth = width;
        }
      }
      widths[depth].push_back(bestWidth);
      entriesBefore[depth].push_back(entriesBefore[depth].back() + best);
    }
  }
  entryCount = entriesBefore[0].back();
}

uint64_t CodeTree::countBits(llvm::ArrayRef<uint64_t> countsBeforeRank) const {
  uint64_t bits = 0;
  for (auto [depth, first, count] : llvm::enumerate(firstRank, leaves))
    bits += depth * (countsBeforeRank[first + count] - countsBeforeRank[first]);
  return bits;
}

CodeTree CodeTree::build(llvm::ArrayRef<uint64_t> counts, unsigned entryBits,
                         unsigned minRootWidth) {
  assert(counts.size() >= 2 && llvm::is_sorted(counts, std::greater<>()));
  std::vector<uint64_t> countsBeforeRank(counts.size() + 1);
  std::partial_sum(counts.begin(), counts.end(), countsBeforeRank.begin() + 1);
  auto getCost = [&](const CodeTree &tree) {
    return tree.countBits(countsBeforeRank) + (tree.entryCount * entryBits);
  };

  CodeTree best(countLeaves(counts, 0, 0), minRootWidth);
  for (unsigned groupBits = 1; groupBits <= 4; ++groupBits) {
    // Symbols that do not fill a run go at one end or at the other.
    size_t leftOver = counts.size() % (size_t{1} << groupBits);
    for (size_t singles : {size_t{0}, leftOver}) {
      CodeTree tree(countLeaves(counts, groupBits, singles), minRootWidth);
      if (getCost(tree) < getCost(best))
        best = std::move(tree);
    }
  }
  return best;
}
