//===- FirstFit.h - Place blocks one after another --------------*- C++ -*-===//

#ifndef CRIMP_LIB_LAYOUT_FIRSTFIT_H
#define CRIMP_LIB_LAYOUT_FIRSTFIT_H

#include "crimp/Layout/Lifetimes.h"

#include <vector>

namespace crimp {

/// The blocks without an offset: the largest first, and of equal ones the
/// later.
std::vector<LiveBlock *> sortPending(llvm::ArrayRef<LiveBlock *> blocks);

/// Gives each of `pending`, in turn, the lowest offset that is free. The rest
/// of `blocks` have theirs already. Returns the size of the whole.
int64_t placeInOrder(llvm::ArrayRef<LiveBlock *> blocks,
                     llvm::ArrayRef<LiveBlock *> pending);

} // namespace crimp

#endif // CRIMP_LIB_LAYOUT_FIRSTFIT_H
