/* Steps that several kernels take with AVX2. */

#ifndef CRIMP_AVX2_H
#define CRIMP_AVX2_H

#include "crimp_processor.h"

#ifdef CRIMP_AVX2

#include <immintrin.h>

CRIMP_INLINE __m256i crimp_load_vector(const void *bytes) {
  return _mm256_loadu_si256((const __m256i *)bytes);
}

/* Sixteen bytes as 16-bit numbers. */
CRIMP_INLINE __m256i crimp_load_widened(const int8_t *bytes) {
  return _mm256_cvtepi8_epi16(
      _mm_loadu_si128((const __m128i *)(const void *)bytes));
}

/* With __m256i, whose lanes have 64 bits, gcc copies each sum in every round.
 */
typedef int32_t crimp_lanes __attribute__((vector_size(32)));

CRIMP_INLINE crimp_lanes crimp_add_vector_products(crimp_lanes sums, __m256i a,
                                                   __m256i b) {
  return sums + (crimp_lanes)_mm256_madd_epi16(a, b);
}

/* The sum of the lanes of each. */
CRIMP_INLINE __m128i crimp_total_four(crimp_lanes a, crimp_lanes b,
                                      crimp_lanes c, crimp_lanes d) {
  const __m256i halves =
      _mm256_hadd_epi32(_mm256_hadd_epi32((__m256i)a, (__m256i)b),
                        _mm256_hadd_epi32((__m256i)c, (__m256i)d));
  return _mm_add_epi32(_mm256_castsi256_si128(halves),
                       _mm256_extracti128_si256(halves, 1));
}

/* As crimp_narrow, for eight sums. */
CRIMP_INLINE void crimp_narrow_eight(__m256i sums, __m256i multipliers,
                                     const int8_t *shifts, int32_t rounded_zero,
                                     int8_t *output) {
  const __m256i half = _mm256_set1_epi64x(1 << 30);
  const __m256i even =
      _mm256_add_epi64(_mm256_mul_epi32(sums, multipliers), half);
  const __m256i odd =
      _mm256_add_epi64(_mm256_mul_epi32(_mm256_srli_epi64(sums, 32),
                                        _mm256_srli_epi64(multipliers, 32)),
                       half);
  __m256i values = _mm256_blend_epi32(_mm256_srli_epi64(even, 31),
                                      _mm256_slli_epi64(odd, 1), 0xaa);
  values =
      _mm256_srav_epi32(_mm256_add_epi32(values, _mm256_srai_epi32(sums, 31)),
                        _mm256_cvtepi8_epi32(_mm_loadl_epi64(
                            (const __m128i *)(const void *)shifts)));
  values = _mm256_srai_epi32(
      _mm256_add_epi32(values, _mm256_set1_epi32(rounded_zero)), 1);
  const __m128i halves = _mm_packs_epi32(_mm256_castsi256_si128(values),
                                         _mm256_extracti128_si256(values, 1));
  _mm_storel_epi64((__m128i *)(void *)output, _mm_packs_epi16(halves, halves));
}

#endif
#endif /* CRIMP_AVX2_H */
