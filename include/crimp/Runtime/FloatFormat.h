//===- FloatFormat.h - Byte layout of the float codec -----------*- C++ -*-===//
//
// crimp's own format, shared by its encoder and its decoder. docs/formats.md
// describes it in prose. Stored files depend on every value here.
//
//===----------------------------------------------------------------------===//

#ifndef CRIMP_RUNTIME_FLOATFORMAT_H
#define CRIMP_RUNTIME_FLOATFORMAT_H

#include <stddef.h>
#include <stdint.h>

namespace crimp::runtime::floats {

/// "crmp", since other tools may give the same decode type another meaning.
constexpr uint32_t kSignature = 0x706D7263;

/// A plane is one byte of every element. Plane 0 is the most significant.
constexpr unsigned kMaxPlanes = 4;
enum class PlaneKind : uint8_t { Raw, Constant, Coded };

/// The header's parameters hold two bits for each plane.
constexpr uint8_t packPlaneKind(PlaneKind kind, unsigned plane) {
  return uint8_t(unsigned(kind) << (2 * plane));
}
constexpr PlaneKind getPlaneKind(uint8_t parameters, unsigned plane) {
  return PlaneKind((parameters >> (2 * plane)) & 3);
}

/// Rotating an element's top 16 bits leaves its exponent whole in plane 0.
constexpr uint16_t rotateSignDown(uint16_t top) {
  return uint16_t((top << 1) | (top >> 15));
}
constexpr uint16_t rotateSignUp(uint16_t top) {
  return uint16_t((top >> 1) | (top << 15));
}

/// One look-up in a table of 2 KiB decodes any word, and one 64-bit load holds
/// five words.
constexpr unsigned kMaxCodeLength = 10;

/// A code is a list of nibbles. Each gives the next value's length, or else
/// skips this many values that have no word.
constexpr unsigned getSkip(unsigned nibble) {
  if (nibble <= kMaxCodeLength)
    return nibble == 0 ? 1 : 0;
  return 2U << (nibble - kMaxCodeLength);
}

/// The elements of a block, which stays in cache while its planes are merged.
constexpr size_t kBlockSize = 5120;

/// A block's coded plane is cut into lanes that can be decoded side by side.
constexpr size_t kLaneCount = 4;
using LaneSize = uint16_t;

/// The elements in a lane of a block of `count`. The last takes the remainder.
constexpr size_t getLaneLength(size_t count, size_t lane) {
  return (count / kLaneCount) +
         (lane == kLaneCount - 1 ? count % kLaneCount : 0);
}

} // namespace crimp::runtime::floats

#endif // CRIMP_RUNTIME_FLOATFORMAT_H
