//===- Decoders.h - What the decoders have in common ------------*- C++ -*-===//

#ifndef CRIMP_LIB_RUNTIME_DECODERS_H
#define CRIMP_LIB_RUNTIME_DECODERS_H

#include "crimp/Runtime/Ancillary.h"
#include "crimp/Runtime/Decode.h"

/// For the steps of an inner loop, which gcc would call at -Os.
#define CRIMP_INLINE __attribute__((always_inline)) inline

namespace crimp::runtime {

/// Which paths a decoder may take. All give the same elements and status.
enum class Tuning : uint8_t {
  /// One element at a time. This defines the result.
  Plain,
  /// Also the tuned paths that any processor has.
  Scalar,
  /// Also byte shuffles, if this processor has them.
  Vector,
};

DecodeStatus decode(Bytes stream, Bytes ancillary, const TensorLayout &layout,
                    uint8_t *output, Tuning tuning);

struct DecodeJob {
  AncillaryHeader header;
  /// Both start at the cursor. The stream does so to a whole byte.
  Bytes stream;
  Bytes tables;
  TensorLayout layout;
  uint8_t *output = nullptr;
  Tuning tuning = Tuning::Plain;
  /// A decoder adds what it has used of both.
  Cursor *cursor = nullptr;
  TableCache *cache = nullptr;
};

#define CRIMP_CODEC(NAME, NUMBER, TEXT)                                        \
  DecodeStatus decode##NAME(const DecodeJob &job);
#define CRIMP_HOST_CODEC(NAME, NUMBER, TEXT)
#include "crimp/Runtime/Codecs.def"

// Tuned paths for elements of one byte, given a stream that is long enough.
// Each returns false if it does not apply or meets damage, and so leaves both
// the output and the status to the plain path.
bool lookUpNibbles(const DecodeJob &job);
bool lookUpVectors(const DecodeJob &job, unsigned width);
bool expandVectors(const DecodeJob &job);

template <typename T>
CRIMP_INLINE T load(const uint8_t *array, size_t index) {
  T value;
  __builtin_memcpy(&value, array + (index * sizeof(T)), sizeof(T));
  return value;
}

template <typename T>
CRIMP_INLINE void store(uint8_t *array, size_t index, T value) {
  __builtin_memcpy(array + (index * sizeof(T)), &value, sizeof(T));
}

/// Moves `to` past the copy.
CRIMP_INLINE void copyElement(uint8_t *&to, const uint8_t *from, size_t size) {
#ifdef __OPTIMIZE_SIZE__
  *to++ = *from;
  for (size_t i = 1; i != size; ++i)
    *to++ = from[i];
#else
  __builtin_memcpy(to, from, size);
  to += size;
#endif
}

/// Calls `Body(job, size)` if the size of an element is valid. Unless code is
/// to be small, each size gets an inlined `Body`, in which it is a constant.
template <DecodeStatus Body(DecodeJob, size_t)>
CRIMP_INLINE DecodeStatus withElementSize(const DecodeJob &job) {
  const size_t size = job.layout.elementSize;
#ifdef __OPTIMIZE_SIZE__
  if (size == 1 || size == 2 || size == 4 || size == 8)
    return Body(job, size);
#else
  switch (size) {
  case 1:
    return Body(job, 1);
  case 2:
    return Body(job, 2);
  case 4:
    return Body(job, 4);
  case 8:
    return Body(job, 8);
  default:
    break;
  }
#endif
  return DecodeStatus::BadLayout;
}

/// Reads a stream from the top bit of each byte downward.
class BitReader {
public:
  explicit BitReader(Bytes stream) : stream(stream) {}
  /// Reads only the low `count` bits of `bits`.
  BitReader(uint32_t bits, unsigned count)
      : window(bits << (32 - count)), held(count) {}

  /// Makes `count` bits, at most 16, ready. False if the stream has fewer.
  CRIMP_INLINE bool fill(unsigned count) {
    if (held >= count)
      return true;
    for (; held <= 24 && next != stream.size; held += 8)
      window |= uint32_t{stream.data[next++]} << (24 - held);
    return held >= count;
  }
  CRIMP_INLINE uint32_t peek(unsigned count) const {
    return window >> (32 - count);
  }
  CRIMP_INLINE void skip(unsigned count) {
    window <<= count;
    held -= count;
  }

  Bytes getStream() const { return stream; }
  unsigned getReady() const { return held; }
  size_t tell() const { return (8 * next) - held; }
  /// Moves to a bit that has at least four bytes from its own on.
  CRIMP_INLINE void seek(size_t position) {
    window = __builtin_bswap32(load<uint32_t>(stream.data + (position / 8), 0));
    next = (position / 8) + sizeof(window);
    held = 8 * sizeof(window);
    skip(position % 8);
  }
  /// Moves to any bit, or to the end.
  void seekAnywhere(size_t position) {
    next = position / 8;
    window = held = 0;
    fill(position % 8);
    skip(position % 8);
  }

private:
  Bytes stream;
  size_t next = 0;
  uint32_t window = 0;
  unsigned held = 0;
};

} // namespace crimp::runtime

#endif // CRIMP_LIB_RUNTIME_DECODERS_H
