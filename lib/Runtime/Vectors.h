//===- Vectors.h - Sixteen bytes at a time, on SSSE3 and NEON ---*- C++ -*-===//
//
// The compiler's own vector types do all but the shuffle, so both processors
// run the same decoders.
//
//===----------------------------------------------------------------------===//

#ifndef CRIMP_LIB_RUNTIME_VECTORS_H
#define CRIMP_LIB_RUNTIME_VECTORS_H

#include "Decoders.h"

// CRIMP_VECTOR_CODE marks a function that only `mayUseVectors` lets run.
#if (defined(__clang__) || __GNUC__ >= 12) && !defined(_MSC_VER)
#if defined(__x86_64__) && defined(__SSE2__)
#define CRIMP_VECTOR_CODE __attribute__((target("ssse3")))
#elif defined(__aarch64__) && defined(__ARM_NEON)
#include <arm_neon.h>
#define CRIMP_VECTOR_CODE
#endif
#endif

namespace crimp::runtime {

inline bool mayUseVectors(const DecodeJob &job) {
#if defined(CRIMP_VECTOR_CODE) && defined(__x86_64__) && !defined(__SSSE3__)
  // The compiler's library asks the processor once, at start-up.
  if (!__builtin_cpu_supports("ssse3"))
    return false;
#endif
  return job.tuning == Tuning::Vector;
}

#ifndef CRIMP_VECTOR_CODE
constexpr bool kHasVectorPaths = false;
#else
constexpr bool kHasVectorPaths = true;

constexpr size_t kLanes = 16;
using Vector = uint8_t __attribute__((vector_size(kLanes)));
using Vector16 = uint16_t __attribute__((vector_size(kLanes)));
using Vector64 = uint64_t __attribute__((vector_size(kLanes)));

/// Each lane of the result is `table[index]` for an index below 16, and zero
/// for one from 128. Processors differ on those between.
CRIMP_VECTOR_CODE CRIMP_INLINE Vector shuffle(Vector table, Vector indices) {
#ifdef __x86_64__
  using Chars = char __attribute__((vector_size(kLanes)));
  return Vector(__builtin_ia32_pshufb128(Chars(table), Chars(indices)));
#else
  return vqtbl1q_u8(table, indices);
#endif
}

/// Alternates the lanes of the low halves, or of the high halves.
CRIMP_INLINE Vector zipLow(Vector a, Vector b) {
  return __builtin_shufflevector(a, b, 0, 16, 1, 17, 2, 18, 3, 19, 4, 20, 5, 21,
                                 6, 22, 7, 23);
}
CRIMP_INLINE Vector zipHigh(Vector a, Vector b) {
  return __builtin_shufflevector(a, b, 8, 24, 9, 25, 10, 26, 11, 27, 12, 28, 13,
                                 29, 14, 30, 15, 31);
}

CRIMP_INLINE Vector maximum(Vector a, Vector b) { return a > b ? a : b; }

CRIMP_INLINE bool anyReaches(Vector values, uint8_t limit) {
  auto halves = Vector64(values >= limit);
  return (halves[0] | halves[1]) != 0;
}

/// The fewer than 16 bytes from `offset`, and then zeros. It makes no call,
/// around which a loop would have to save its vectors.
CRIMP_VECTOR_CODE CRIMP_INLINE Vector loadTail(Bytes bytes, size_t offset) {
  if (bytes.size < kLanes) {
    Vector padded = {};
    for (size_t i = offset; i < bytes.size; ++i)
      padded[i - offset] = bytes.data[i];
    return padded;
  }
  const size_t last = bytes.size - kLanes;
  const Vector lanes = {0, 1, 2, 3, 4, 5, 6, 7, 8, 9, 10, 11, 12, 13, 14, 15};
  const uint8_t skipped = offset < bytes.size ? offset - last : kLanes;
  const Vector from = lanes + skipped;
  return shuffle(load<Vector>(bytes.data + last, 0),
                 from | Vector(from >= uint8_t{kLanes}));
}

/// The bytes from `offset`, with zeros for those past the end.
CRIMP_VECTOR_CODE CRIMP_INLINE Vector loadPadded(Bytes bytes, size_t offset) {
  if (__builtin_expect(offset + kLanes <= bytes.size, true))
    return load<Vector>(bytes.data + offset, 0);
  return loadTail(bytes, offset);
}

/// Stores as many lanes as there is `room` for.
CRIMP_INLINE void storeUpTo(uint8_t *output, size_t room, Vector values) {
  if (__builtin_expect(room >= kLanes, true))
    return store(output, 0, values);
  const Vector last = values;
  __builtin_memcpy(output, &last, room);
}
#endif

} // namespace crimp::runtime

#endif // CRIMP_LIB_RUNTIME_VECTORS_H
