//===- Selection.h - One greedy choice of codings and slices ----*- C++ -*-===//

#ifndef CRIMP_LIB_DIALECT_CRIMP_TRANSFORMS_SELECTION_H
#define CRIMP_LIB_DIALECT_CRIMP_TRANSFORMS_SELECTION_H

#include "Search.h"
#include "crimp/Dialect/Crimp/Transforms/Passes.h"

namespace crimp {

/// A way to cut a candidate.
struct Cut {
  Slicing slicing;
  /// No cap below this admits it. It spares each cap the pricing of those that
  /// cannot fit.
  int64_t leastPeakBytes = 0;
};

/// What stays the same while caps and orders are tried.
struct Problem {
  llvm::ArrayRef<Candidate> candidates;
  TargetAttr target;
  const RuntimeModel &runtime;
  Budgets budgets;
  ArenaUse plainArena;
  double spareNanoseconds;
  std::vector<llvm::SmallVector<Cut>> cuts;

  /// These two follow the Huffman tables on offer.
  std::vector<llvm::SmallVector<Coding, 4>> codings;
  std::vector<int64_t> tableBytes;
};

struct Strategy {
  /// The most reusable arena that may be live around any decode.
  int64_t peakCap = kUnlimitedArena;
  bool slices = true;
  bool rankByTime = false;
  bool avoidHuffman = false;
};

/// Candidates in the order that they were admitted. Every prefix is a plan, and
/// the shorter ones need less permanent arena.
struct Selection {
  /// The figures are those of the prefix that it ends.
  struct Step {
    size_t candidate;
    Choice choice;
    int64_t saving;
    int64_t permanentBytes;
    int64_t peakBytes;
    double nanoseconds;
    bool hasSlices;
  };

  std::vector<Step> steps;
  /// Whether the time limit kept some candidate from its best coding.
  bool ranOutOfTime = false;

  static Selection make(const Problem &problem, Strategy strategy);
};

} // namespace crimp

#endif // CRIMP_LIB_DIALECT_CRIMP_TRANSFORMS_SELECTION_H
