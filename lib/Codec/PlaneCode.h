//===- PlaneCode.h - A prefix code of limited length for bytes --*- C++ -*-===//

#ifndef CRIMP_LIB_CODEC_PLANECODE_H
#define CRIMP_LIB_CODEC_PLANECODE_H

#include <array>
#include <cstdint>
#include <vector>

namespace crimp {

using ByteCounts = std::array<uint64_t, 256>;

/// The code for one plane of the float codec. It is canonical, so its lengths
/// are all that need be stored.
struct PlaneCode {
  /// Builds the best code whose words fit the decoder's table. At least two
  /// values must occur.
  explicit PlaneCode(const ByteCounts &counts);

  uint64_t countBits(const ByteCounts &counts) const;
  std::vector<uint8_t> encodeLengths() const;

  /// For each value. The length is 0 where it has no word.
  std::array<uint8_t, 256> lengths = {};
  std::array<uint16_t, 256> words = {};
};

} // namespace crimp

#endif // CRIMP_LIB_CODEC_PLANECODE_H
