//===- Placement.h - Constraints in, offsets out ----------------*- C++ -*-===//
//
// Every offset here counts from the start of the file.
//
//===----------------------------------------------------------------------===//

#ifndef CRIMP_LAYOUT_PLACEMENT_H
#define CRIMP_LAYOUT_PLACEMENT_H

#include "llvm/ADT/ArrayRef.h"
#include "llvm/Support/Error.h"

#include <vector>

namespace crimp {

/// Bounds any alignment, and so the padding that one block can cause.
constexpr uint64_t kMaxAlignment = uint64_t{1} << 30;

struct Request {
  uint64_t size = 0;
  /// It must meet all of them. They need not be powers of two.
  llvm::SmallVector<uint64_t, 2> alignments;
};

struct Placed {
  uint64_t offset = 0;
  uint64_t size = 0;

  uint64_t end() const { return offset + size; }
};

/// Places the requests in order, from `start`. An empty one causes no padding.
llvm::Expected<std::vector<Placed>> place(llvm::ArrayRef<Request> requests,
                                          uint64_t start);

struct InferredAlignments {
  /// What all blocks have; 0 if none has any bytes.
  uint64_t common = 0;
  /// What each has beyond that; 1 where there is no sign of more.
  std::vector<uint64_t> own;
};

/// Files do not record alignment, so this reads it from where `blocks` lie,
/// after `start`. Placing them again with the result gives the same offsets.
InferredAlignments inferAlignments(llvm::ArrayRef<Placed> blocks,
                                   uint64_t start);

/// The largest power of two that divides `number`, which is not zero.
inline uint64_t getPowerOfTwoFactor(uint64_t number) {
  return number & -number;
}

} // namespace crimp

#endif // CRIMP_LAYOUT_PLACEMENT_H
