//===- Writers.h - Building streams and ancillary data ----------*- C++ -*-===//

#ifndef CRIMP_LIB_CODEC_WRITERS_H
#define CRIMP_LIB_CODEC_WRITERS_H

#include "crimp/Runtime/Ancillary.h"
#include "llvm/Support/Endian.h"

#include <cassert>
#include <cstring>
#include <vector>

namespace crimp {

/// Fills a stream of known size from the top bit of each byte downward.
class BitWriter {
public:
  explicit BitWriter(size_t size) : bytes(size + sizeof(pending)), size(size) {}

  /// Appends the low `count` bits, at most 56, of `bits`.
  void write(uint64_t bits, unsigned count) {
    pending = (pending << count) | bits;
    held += count;
    assert((8 * used) + held <= 8 * size && "the stream's size was miscounted");
    // Storing a whole word every time is faster than asking if one is full.
    llvm::support::endian::write64be(&bytes[used], pending << 1 << (63 - held));
    used += held / 8;
    held %= 8;
  }

  std::vector<uint8_t> finish() && {
    bytes.resize(size);
    return std::move(bytes);
  }

private:
  std::vector<uint8_t> bytes;
  size_t size;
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
