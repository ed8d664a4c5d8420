//===- Ladder.h - The plans that are worth their arena ----------*- C++ -*-===//

#ifndef CRIMP_LIB_DIALECT_CRIMP_TRANSFORMS_LADDER_H
#define CRIMP_LIB_DIALECT_CRIMP_TRANSFORMS_LADDER_H

#include "Selection.h"

namespace crimp {

/// A plan, as a prefix of a selection that must outlive it.
struct Rung {
  llvm::ArrayRef<Selection::Step> steps;
  /// The saving, less any code that slices need.
  int64_t worth = 0;
  int64_t arenaBytes = 0;
};

/// In ascending order of both arena and worth. The arena budget plays no part.
std::vector<Rung> buildLadder(const Problem &problem,
                              llvm::ArrayRef<Selection> selections);

/// About what the candidates still take of the file, after `saving`.
int64_t getStoredBytes(const Problem &problem, int64_t saving);

} // namespace crimp

#endif // CRIMP_LIB_DIALECT_CRIMP_TRANSFORMS_LADDER_H
