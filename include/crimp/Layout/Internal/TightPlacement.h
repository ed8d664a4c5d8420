//===- TightPlacement.h - Search for a smaller arena ------------*- C++ -*-===//

#ifndef CRIMP_LAYOUT_INTERNAL_TIGHTPLACEMENT_H
#define CRIMP_LAYOUT_INTERNAL_TIGHTPLACEMENT_H

#include "crimp/Layout/Lifetimes.h"

namespace crimp {

/// As `placeLargestFirst`, and never worse. It tries other orders until one
/// wastes nothing, or a fixed amount of work is spent.
int64_t placeTightly(llvm::ArrayRef<LiveBlock *> blocks);

/// `ahead` may share bytes with `behind`, if it starts at least `bytes` before
/// it.
struct Lead {
  const LiveBlock *ahead;
  const LiveBlock *behind;
  int64_t bytes;
};

/// The same search for blocks that have no offsets yet, and may overlap as
/// `leads` allow. It stops once it is down to `bound`.
int64_t placeOverlapping(llvm::ArrayRef<LiveBlock *> blocks,
                         llvm::ArrayRef<Lead> leads, int64_t bound);

} // namespace crimp

#endif // CRIMP_LAYOUT_INTERNAL_TIGHTPLACEMENT_H
