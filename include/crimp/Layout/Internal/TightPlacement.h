//===- TightPlacement.h - Search for a smaller arena ------------*- C++ -*-===//

#ifndef CRIMP_LAYOUT_INTERNAL_TIGHTPLACEMENT_H
#define CRIMP_LAYOUT_INTERNAL_TIGHTPLACEMENT_H

#include "crimp/Layout/Lifetimes.h"

namespace crimp {

/// As `placeLargestFirst`, and never worse. It tries other orders until one
/// wastes nothing, or a fixed amount of work is spent.
int64_t placeTightly(llvm::ArrayRef<LiveBlock *> blocks);

} // namespace crimp

#endif // CRIMP_LAYOUT_INTERNAL_TIGHTPLACEMENT_H
