//===- Writers.h - Building streams and ancillary data ----------*- C++ -*-===//

#ifndef CRIMP_LIB_CODEC_WRITERS_H
#define CRIMP_LIB_CODEC_WRITERS_H

#include "crimp/Runtime/Ancillary.h"

#include <cassert>
#include <cstring>
#include <vector>

namespace crimp {

/// Fills a stream of known size from the top bit of each byte downward.
class BitWriter {
public:
  explicit BitWriter(size_t size) : bytes(size) {}

  /// Appends the low `count` bits, at most 56, of `bits`.
  void write(uint64_t bits, unsigned count) {
    pending = (pending << count) | bits;
    for (held += count; held >= 8; held -= 8)
      put(pending >> (held - 8));
  }

  std::vector<uint8_t> finish() && {
    if (held != 0)
      put(pending << (8 - held));
    return std::move(bytes);
  }

private:
  void put(uint8_t byte) {
    assert(used < bytes.size() && "the stream's size was miscounted");
    bytes[used++] = byte;
  }

  std::vector<uint8_t> bytes;
  size_t used = 0;
  uint64_t pending = 0;
  unsigned held = 0;
};

inline std::vector<uint8_t>
startAncillary(const runtime::AncillaryHeader &header) {
  std::vector<uint8_t> bytes(sizeof(header));
  std::memcpy(bytes.data(), &header, sizeof(header));
  return bytes;
}

inline void appendLittleEndian(std::vector<uint8_t> &bytes, uint64_t value,
                               size_t size) {
  for (size_t i = 0; i < size; ++i)
    bytes.push_back(uint8_t(value >> (8 * i)));
}

} // namespace crimp

#endif // CRIMP_LIB_CODEC_WRITERS_H
