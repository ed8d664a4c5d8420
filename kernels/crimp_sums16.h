/* Steps that the kernels for int16 share. */

#ifndef CRIMP_SUMS16_H
#define CRIMP_SUMS16_H

#include "crimp_scaling.h"
#include "crimp_wide_kernels.h"

CRIMP_INLINE const crimp_half *crimp_halves(const void *tensor) {
  return (const crimp_half *)tensor;
}

/* For a sum of 48 bits, TFLM keeps 16 of the multiplier and rounds once. The
   shift is below 15. */
CRIMP_INLINE int32_t crimp_rescale_long(int64_t sum, crimp_scale scale) {
  const int32_t multiplier = scale.multiplier < 0x7fff0000
                                 ? (scale.multiplier + 0x8000) >> 16
                                 : 0x7fff;
  const int64_t halves =
      (int64_t)((uint64_t)sum * (uint32_t)multiplier) >> (14 - scale.shift);
  return (int32_t)((halves + 1) >> 1);
}

/* Computes `count` channels from `first` on, whose weights start at `weights`.
 */
void crimp_conv16_tile(const crimp_wide_conv_layer *layer,
                       const int8_t *weights, const int32_t *params,
                       const int8_t *input, int8_t *output, crimp_rows rows,
                       uint32_t first, uint32_t count);

#endif /* CRIMP_SUMS16_H */
