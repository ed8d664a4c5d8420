//===- Decoders.h - What the decoders have in common ------------*- C++ -*-===//

#ifndef CRIMP_LIB_RUNTIME_DECODERS_H
#define CRIMP_LIB_RUNTIME_DECODERS_H

#include "crimp/Runtime/Ancillary.h"
#include "crimp/Runtime/Decode.h"

namespace crimp::runtime {

struct DecodeJob {
  AncillaryHeader header;
  Bytes stream;
  Bytes tables;
  TensorLayout layout;
  uint8_t *output = nullptr;
};

DecodeStatus decodeLut(const DecodeJob &job);
DecodeStatus decodeHuffman(const DecodeJob &job);
DecodeStatus decodePrune(const DecodeJob &job);
DecodeStatus decodeFloat(const DecodeJob &job);

template <typename T>
T load(const uint8_t *array, size_t index) {
  T value;
  __builtin_memcpy(&value, array + (index * sizeof(T)), sizeof(T));
  return value;
}

template <typename T>
void store(uint8_t *array, size_t index, T value) {
  __builtin_memcpy(array + (index * sizeof(T)), &value, sizeof(T));
}

/// Calls `body` with a zero of the unsigned type that has `size` bytes.
template <typename Body>
DecodeStatus withElementType(size_t size, Body body) {
  switch (size) {
  case 1:
    return body(uint8_t{});
  case 2:
    return body(uint16_t{});
  case 4:
    return body(uint32_t{});
  case 8:
    return body(uint64_t{});
  default:
    return DecodeStatus::BadLayout;
  }
}

/// Reads a stream from the top bit of each byte downward.
class BitReader {
public:
  explicit BitReader(Bytes stream)
      : next(stream.data), end(stream.data + stream.size) {}

  /// Makes `count` bits, at most 16, ready. False if the stream has fewer.
  bool fill(unsigned count) {
    if (held >= count)
      return true;
    for (; held <= 24 && next != end; held += 8)
      window |= uint32_t{*next++} << (24 - held);
    return held >= count;
  }
  uint32_t peek(unsigned count) const { return window >> (32 - count); }
  void skip(unsigned count) {
    window <<= count;
    held -= count;
  }

private:
  const uint8_t *next;
  const uint8_t *end;
  uint32_t window = 0;
  unsigned held = 0;
};

} // namespace crimp::runtime

#endif // CRIMP_LIB_RUNTIME_DECODERS_H
