/* From 32-bit sums to 8 bits, with exactly the roundings that TFLM has. */

#ifndef CRIMP_SCALING_H
#define CRIMP_SCALING_H

#include "crimp_avx2.h"

/* a * b / 2^31, with halves rounded up. They must not both be -2^31. */
CRIMP_INLINE int32_t crimp_high_product(int32_t a, int32_t b) {
#if defined(__thumb__) && !defined(__thumb2__)
  /* Cortex-M0 has no long multiply, and the library's takes twice as long. */
  const int32_t a_high = a >> 16, a_low = a & 0xffff;
  const int32_t b_high = b >> 16, b_low = b & 0xffff;
  const int32_t first =
      a_high * b_low + (int32_t)((uint32_t)a_low * (uint32_t)b_low >> 16);
  const int32_t second = a_low * b_high + (first & 0xffff);
  const uint32_t high =
      (uint32_t)(a_high * b_high + (first >> 16) + (second >> 16));
  return (int32_t)(2 * high + (((uint32_t)(second & 0xffff) + 0x4000) >> 15));
#else
  return (int32_t)(((int64_t)a * b + (1L << 30)) >> 31);
#endif
}

/* value / 2^shift, with halves rounded away from zero. */
CRIMP_INLINE int32_t crimp_shift_right(int32_t value, int32_t shift) {
  const uint32_t size = value < 0 ? 0 - (uint32_t)value : (uint32_t)value;
  const uint32_t rounded = (size + ((uint32_t)1 << shift >> 1)) >> shift;
  return (int32_t)(value < 0 ? 0 - rounded : rounded);
}

/* Takes any scale. A left shift wraps around. */
CRIMP_INLINE int32_t crimp_rescale(int32_t value, crimp_scale scale) {
  if (scale.shift >= 0)
    return crimp_high_product((int32_t)((uint32_t)value << scale.shift),
                              scale.multiplier);
  return crimp_shift_right(crimp_high_product(value, scale.multiplier),
                           -scale.shift);
}

CRIMP_INLINE int8_t crimp_finish(int32_t value, crimp_range range) {
  return (int8_t)(crimp_clamp(value, range.min - range.output_zero,
                              range.max - range.output_zero) +
                  range.output_zero);
}

/* The three arrays of `params`, from one channel on. */
typedef struct {
  const int32_t *bias, *multiplier;
  const int8_t *shift;
} crimp_channels;

CRIMP_INLINE crimp_channels crimp_find_channels(const int32_t *params,
                                                uint32_t count,
                                                uint32_t first) {
  const uint32_t stored = crimp_round_up(count, 4);
  crimp_channels channels;
  channels.bias = params + first;
  channels.multiplier = params + stored + first;
  channels.shift = (const int8_t *)(params + 2 * stored) + first;
  return channels;
}

/* The output's zero point with a half for rounding, in units of a half. */
CRIMP_INLINE int32_t crimp_rounded_zero(crimp_range range) {
  return 2 * range.output_zero + 1;
}

/* The usual case, which the compiler has checked: the sum is below 2^30 in
   size, and the shift is to the right by `shift` + 1. Taking one off a negative
   product makes the second rounding go away from zero. The result is limited to
   8 bits; crimp_limit does the rest. */
CRIMP_INLINE int8_t crimp_narrow(int32_t sum, int32_t multiplier, int32_t shift,
                                 int32_t rounded_zero) {
#ifdef CRIMP_DSP
  int32_t value;
  __asm__("smmlar %0, %1, %2, %3"
          : "=r"(value)
          : "r"(2 * sum), "r"(multiplier), "r"(2 * sum >> 31));
  __asm__("ssat %0, #8, %1, asr #1"
          : "=r"(value)
          : "r"((value >> shift) + rounded_zero)
          : "cc");
  return (int8_t)value;
#else
  const int32_t value = crimp_high_product(sum, multiplier) + (sum >> 31);
  return (int8_t)crimp_clamp(((value >> shift) + rounded_zero) >> 1, -128, 127);
#endif
}

#ifdef CRIMP_HELIUM
/* The same for four sums, but not yet limited. If a compiler knows that all
   negative ones end at -128, it need not mind how they round. */
CRIMP_INLINE int32x4_t crimp_narrow_four(int32x4_t sums, int32x4_t multipliers,
                                         int32x4_t shifts, int32_t zero) {
  int32x4_t values = vqrdmulhq_s32(sums, multipliers);
  if (!__builtin_constant_p(zero) || zero != -128)
    values = vaddq_s32(values, vshrq_n_s32(sums, 31));
  return vaddq_n_s32(vrshlq_s32(values, vmvnq_s32(shifts)), zero);
}

CRIMP_INLINE int32x4_t crimp_saturate_four(int32x4_t values) {
  return vminq_s32(vmaxq_s32(values, vdupq_n_s32(-128)), vdupq_n_s32(127));
}
#endif

#ifdef CRIMP_VECTOR
CRIMP_INLINE void crimp_narrow_block(const int32_t *sums,
                                     const crimp_channels *channels,
                                     uint32_t first, uint32_t count,
                                     int32_t rounded_zero, int8_t *output) {
  int32_t shifts[16];
  int8_t results[16];
  for (size_t i = 0; i < count; ++i)
    shifts[i] = channels->shift[first + i];
  for (size_t i = 0; i < count; ++i)
    results[i] =
        crimp_narrow(sums[i] + channels->bias[first + i],
                     channels->multiplier[first + i], shifts[i], rounded_zero);
  memcpy(output, results, count);
}

/* Adds the biases of `count` channels from `first` on, and narrows. */
CRIMP_INLINE void crimp_narrow_all(const int32_t *sums,
                                   const crimp_channels *channels,
                                   uint32_t first, uint32_t count,
                                   int32_t rounded_zero, int8_t *output) {
  uint32_t i = 0;
#ifdef CRIMP_AVX2
  const crimp_channels own = *channels;
  for (; i + 8 <= count; i += 8)
    crimp_narrow_eight(
        _mm256_add_epi32(crimp_load_vector(sums + i),
                         crimp_load_vector(own.bias + first + i)),
        crimp_load_vector(own.multiplier + first + i), own.shift + first + i,
        rounded_zero, output + i);
#else
  for (; i + 16 <= count; i += 16)
    crimp_narrow_block(sums + i, channels, first + i, 16, rounded_zero,
                       output + i);
  for (; i + 8 <= count; i += 8)
    crimp_narrow_block(sums + i, channels, first + i, 8, rounded_zero,
                       output + i);
#endif
  for (; i < count; ++i)
    crimp_narrow_block(sums + i, channels, first + i, 1, rounded_zero,
                       output + i);
}
#endif

/* A fused activation seldom cuts into the 8 bits, since the output's scale was
   chosen to fit it. So that is a pass of its own. */
CRIMP_INLINE int crimp_needs_limit(crimp_range range) {
  return range.min != -128 || range.max != 127;
}

void crimp_limit(int8_t *values, uint32_t count, crimp_range range);

#endif /* CRIMP_SCALING_H */
