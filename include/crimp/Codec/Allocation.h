//===- Allocation.h - Share out bits between tensors ------------*- C++ -*-===//

#ifndef CRIMP_CODEC_ALLOCATION_H
#define CRIMP_CODEC_ALLOCATION_H

#include "llvm/ADT/ArrayRef.h"

#include <vector>

namespace crimp {

struct Tradeoff {
  int64_t savedBits = 0;
  double error = 0;
};

/// What one tensor could do, in order of strictly rising saving. The first
/// saves nothing.
using Menu = std::vector<Tradeoff>;

/// Picks an entry of each menu, so that error plus `price` times bits is about
/// least. The very least would jump by a whole tensor's step as the price
/// rises, and so miss most budgets by far. Here the saving rises in small
/// steps. It is no less than that of the least at half of `price`, and the
/// error is no more than that of the least at `price`.
std::vector<size_t> allocateBits(llvm::ArrayRef<Menu> menus, double price);

} // namespace crimp

#endif // CRIMP_CODEC_ALLOCATION_H
