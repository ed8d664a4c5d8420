//===- CodeTree.h - The shape of a canonical prefix code --------*- C++ -*-===//

#ifndef CRIMP_LIB_CODEC_CODETREE_H
#define CRIMP_LIB_CODEC_CODETREE_H

#include "llvm/ADT/ArrayRef.h"

#include <vector>

namespace crimp {

/// A full binary tree in which each level holds its leaves first, cut into the
/// look-up tables that need the fewest entries. Leaves are ranked from the
/// most frequent symbol to the least.
class CodeTree {
public:
  struct Node {
    unsigned depth = 0;
    /// The place within the level.
    size_t index = 0;
  };

  /// Finds the tree that minimises code bits plus `entryBits` for each table
  /// entry. Takes at least two `counts`, in descending order. The root table
  /// is at least `minRootWidth` wide, or else holds the whole tree.
  static CodeTree build(llvm::ArrayRef<uint64_t> counts, unsigned entryBits,
                        unsigned minRootWidth);

  bool isLeaf(Node node) const { return node.index < leaves[node.depth]; }
  size_t getRank(Node leaf) const { return firstRank[leaf.depth] + leaf.index; }
  Node getChild(Node inner, unsigned bit) const {
    return {inner.depth + 1, (2 * (inner.index - leaves[inner.depth])) + bit};
  }
  /// The width of the table that starts at an inner node.
  unsigned getTableWidth(Node inner) const {
    return widths[inner.depth][inner.index - leaves[inner.depth]];
  }

private:
  /// Takes the number of leaves at each depth.
  CodeTree(std::vector<size_t> leavesAtDepth, unsigned minRootWidth);

  uint64_t countBits(llvm::ArrayRef<uint64_t> countsBeforeRank) const;

  std::vector<size_t> leaves;
  std::vector<size_t> firstRank;
  std::vector<std::vector<uint8_t>> widths;
  size_t entryCount = 0;
};

} // namespace crimp

#endif // CRIMP_LIB_CODEC_CODETREE_H
