/* The logistic function and tanh, from units of 2^-12 / 3 to 15 fraction bits.
 */

#ifndef CRIMP_SIGMOIDS16_H
#define CRIMP_SIGMOIDS16_H

#include "crimp_processor.h"

extern const uint16_t crimp_logistic_points[256];

/* The logistic function of size / (24 << bits), with 16 + bits fraction bits.
 */
CRIMP_INLINE int32_t crimp_interpolate(uint32_t size, uint32_t bits,
                                       int32_t limit) {
  if (size >> bits >= 255)
    return limit;
  const uint16_t *const point = crimp_logistic_points + (size >> bits);
  return (point[0] << bits) +
         (int32_t)(size & ((1U << bits) - 1)) * (point[1] - point[0]);
}

CRIMP_INLINE int32_t crimp_logistic16(int32_t x) {
  const int32_t above =
      crimp_interpolate((uint32_t)(x < 0 ? -x : x), 9, INT16_MAX << 10);
  return ((x < 0 ? (1 << 25) - 1 - above : above) + (1 << 9)) >> 10;
}

/* Twice the logistic of 2x, less 1. */
CRIMP_INLINE int32_t crimp_tanh16(int32_t x) {
  const int32_t above =
      crimp_interpolate((uint32_t)(x < 0 ? -x : x), 8, UINT16_MAX << 8) -
      (1 << 23);
  return ((x < 0 ? -1 - above : above) + (1 << 7)) >> 8;
}

#endif /* CRIMP_SIGMOIDS16_H */
