/* Steps that the kernels for floats share. */

#ifndef CRIMP_FLOATS_H
#define CRIMP_FLOATS_H

#include "crimp_convert.h"
#include "crimp_wide_kernels.h"

#define CRIMP_INFINITY_BITS 0x7f800000U
#define CRIMP_NO_NUMBER_BITS 0x7fc00000U

CRIMP_INLINE uint32_t crimp_bits_of(float value) {
  crimp_number number;
  number.real = value;
  return (uint32_t)number.integer;
}

CRIMP_INLINE float crimp_from_bits(uint32_t bits) {
  crimp_number number;
  number.integer = (int32_t)bits;
  return number.real;
}

CRIMP_INLINE float crimp_size_of(float value) {
  return crimp_from_bits(crimp_bits_of(value) & INT32_MAX);
}

/* What is no number stays so. */
CRIMP_INLINE float crimp_confine(float value, float min, float max) {
  value = value < min ? min : value;
  return value > max ? max : value;
}

CRIMP_INLINE float crimp_find_largest(const crimp_float *values,
                                      uint32_t count) {
  float most = values[0];
  CRIMP_ROLLED
  for (uint32_t i = 1; i < count; ++i)
    most = values[i] > most ? values[i] : most;
  return most;
}

/* Fields rather than an array, so that a compiler keeps them in registers, or
   in one vector. */
typedef struct {
  float a, b, c, d;
} crimp_four;

CRIMP_INLINE crimp_four crimp_load_four(const crimp_float *values) {
  const crimp_four four = {values[0], values[1], values[2], values[3]};
  return four;
}

CRIMP_INLINE void crimp_store_four(crimp_float *values, crimp_four four) {
  values[0] = four.a, values[1] = four.b;
  values[2] = four.c, values[3] = four.d;
}

CRIMP_INLINE crimp_four crimp_add_scaled(crimp_four sums, float x,
                                         crimp_four weights) {
  sums.a += x * weights.a, sums.b += x * weights.b;
  sums.c += x * weights.c, sums.d += x * weights.d;
  return sums;
}

/* Turns the sums of `count` channels from `first` on into results. */
void crimp_finish_floats(crimp_float *sums, const int32_t *params,
                         uint32_t channels, uint32_t first, uint32_t count,
                         const crimp_limits *limits, int is_scaled);

/* Computes `count` channels from `first`, a multiple of 4, on. Their weights
   start at `weights`. */
void crimp_float_conv_tile(const crimp_wide_conv_layer *layer,
                           const crimp_float *weights, const int32_t *params,
                           const int8_t *input, int8_t *output, crimp_rows rows,
                           uint32_t first, uint32_t count);

/* Adds the products of `depth` inputs to the sums of a block's `lanes`. */
void crimp_add_to_block(crimp_float *sums, uint32_t lanes,
                        const crimp_float *input, const crimp_float *weights,
                        uint32_t depth);

#endif /* CRIMP_FLOATS_H */
