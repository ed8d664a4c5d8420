//===- Lifetimes.h - Overlap blocks that are never live together *- C++ -*-===//

#ifndef CRIMP_LAYOUT_LIFETIMES_H
#define CRIMP_LAYOUT_LIFETIMES_H

#include "llvm/ADT/ArrayRef.h"

namespace crimp {

struct LiveBlock {
  int64_t bytes = 0;
  /// The steps that it is live for, inclusive; -1 if it is never used.
  int64_t first = -1;
  int64_t last = -1;
  /// Negative until it is placed.
  int64_t offset = -1;
};

/// Gives each block without an offset the one that TFLM's greedy planner would,
/// which depends on their order. Returns the size of the whole.
int64_t placeLargestFirst(llvm::ArrayRef<LiveBlock *> blocks);

} // namespace crimp

#endif // CRIMP_LAYOUT_LIFETIMES_H
