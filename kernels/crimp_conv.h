/* The steps of a convolution. It copies the inputs of a few pixels into
   patches, and multiplies those by two channels' weights at a time. */

#ifndef CRIMP_CONV_H
#define CRIMP_CONV_H

#include "crimp_scaling.h"
#include "crimp_window.h"

#ifdef CRIMP_HELIUM
#define CRIMP_PIXELS 3
#else
#define CRIMP_PIXELS 4
#endif

/* The channels whose sums are kept at a time. */
#define CRIMP_CHUNK 32

/* The scratch starts with the patches: 8 bytes for each weight of a channel,
   rounded up to 16. Then come 16 bytes of sums for each channel of a chunk.
   Unless the channels are a multiple of 4, the windows of four pixels follow.
 */
typedef struct {
  /* The weights of a channel, rounded up to 4. */
  uint32_t depth;
  void *patches;
  crimp_word *sums;
  /* The distance between two pixels of the output. */
  uint32_t stride;
  uint32_t order;
  crimp_range range;
} crimp_conv_work;

CRIMP_INLINE uint32_t crimp_conv_depth(const crimp_window *window) {
  return crimp_round_up(
      (uint32_t)window->y.size * window->x.size * window->input.channels, 4);
}

/* Each processor has its own form of patches. crimp_find_input gives the place
   of input `k` of a pixel, and crimp_set_inputs stores `count` from there on.
   Outside Helium, both numbers must be multiples of 4. */
#if defined(CRIMP_HELIUM)

/* A patch is a row of bytes. */
CRIMP_INLINE void *crimp_find_input(const crimp_conv_work *work, uint32_t pixel,
                                    uint32_t k) {
  return (int8_t *)work->patches + pixel * crimp_round_up(work->depth, 16) + k;
}

CRIMP_INLINE void crimp_set_inputs(void *place, const int8_t *inputs,
                                   uint32_t count) {
  crimp_copy_bytes((int8_t *)place, inputs, count);
}

/* The same for three pixels at once. */
CRIMP_INLINE void crimp_copy_three(int8_t *to, uint32_t to_step,
                                   const int8_t *from, uint32_t from_step,
                                   uint32_t count) {
  int8_t *to2 = to + to_step, *to3 = to2 + to_step;
  const int8_t *from2 = from + from_step, *from3 = from2 + from_step;
  int32_t left = (int32_t)count;
  do {
    const mve_pred16_t lanes = vctp8q((uint32_t)left);
    vstrbq_p_s8(to, vldrbq_z_s8(from, lanes), lanes);
    vstrbq_p_s8(to2, vldrbq_z_s8(from2, lanes), lanes);
    vstrbq_p_s8(to3, vldrbq_z_s8(from3, lanes), lanes);
    to += 16, to2 += 16, to3 += 16, from += 16, from2 += 16, from3 += 16;
  } while ((left -= 16) > 0);
}

#elif defined(CRIMP_DSP)

/* The patches alternate in pairs of 16-bit numbers, 0 with 2 and 1 with 3. */
CRIMP_INLINE void *crimp_find_input(const crimp_conv_work *work, uint32_t pixel,
                                    uint32_t k) {
  return (crimp_word *)work->patches + pixel + 2 * k;
}

CRIMP_INLINE void crimp_set_inputs(void *place, const int8_t *inputs,
                                   uint32_t count) {
  int32_t word, odd;
  /* Two words a round; an odd count enters halfway. */
#define CRIMP_WIDEN                                                            \
  "ldr %2, [%1], #4\n"                                                         \
  "sxtb16 %3, %2, ror #8\n"                                                    \
  "sxtb16 %2, %2\n"                                                            \
  "str %3, [%0, #16]\n"                                                        \
  "str %2, [%0], #32\n"
  __asm__ volatile("tst %5, #4\n"
                   "bne 2f\n"
                   "1:\n" CRIMP_WIDEN "2:\n" CRIMP_WIDEN "cmp %1, %4\n"
                   "bne 1b"
                   : "+&r"(place), "+&r"(inputs), "=&r"(word), "=&r"(odd)
                   : "r"(inputs + count), "r"(count)
                   : "cc", "memory");
}

#elif defined(CRIMP_VECTOR)

/* A patch is a row of 16-bit numbers. */
CRIMP_INLINE void *crimp_find_input(const crimp_conv_work *work, uint32_t pixel,
                                    uint32_t k) {
  return (crimp_half *)work->patches + pixel * crimp_round_up(work->depth, 16) +
         k;
}

/* Going through local arrays tells a compiler that nothing overlaps. */
CRIMP_INLINE void crimp_widen(crimp_half *patch, const int8_t *inputs,
                              uint32_t count) {
  int8_t narrow[16];
  int16_t wide[16];
  memcpy(narrow, inputs, count);
  for (uint32_t i = 0; i < count; ++i)
    wide[i] = narrow[i];
  memcpy(patch, wide, count * sizeof wide[0]);
}

CRIMP_INLINE void crimp_set_inputs(void *place, const int8_t *inputs,
                                   uint32_t count) {
  uint32_t i = 0;
  for (; i + 16 <= count; i += 16) {
#ifdef CRIMP_AVX2
    const __m256i wide = crimp_load_widened(inputs + i);
    memcpy((crimp_half *)place + i, &wide, sizeof wide);
#else
    crimp_widen((crimp_half *)place + i, inputs + i, 16);
#endif
  }
  for (; i < count; i += 4)
    crimp_widen((crimp_half *)place + i, inputs + i, 4);
}

#else

/* The patches alternate in 16-bit numbers, so one pointer reaches them all. */
CRIMP_INLINE void *crimp_find_input(const crimp_conv_work *work, uint32_t pixel,
                                    uint32_t k) {
  return (crimp_half *)work->patches + pixel + CRIMP_PIXELS * k;
}

CRIMP_INLINE void crimp_set_inputs(void *place, const int8_t *inputs,
                                   uint32_t count) {
  crimp_half *patch = (crimp_half *)place;
  for (const int8_t *const end = inputs + count; inputs != end;
       inputs += 4, patch += 16)
    patch[0] = inputs[0], patch[4] = inputs[1], patch[8] = inputs[2],
    patch[12] = inputs[3];
}

#endif

/* Sets all the inputs of a pixel to their zero point. */
CRIMP_INLINE void crimp_fill_patch(const crimp_conv_work *work,
                                   uint32_t pixel) {
#if defined(CRIMP_HELIUM)
  int8_t *patch = (int8_t *)crimp_find_input(work, pixel, 0);
  for (int32_t left = (int32_t)work->depth; left > 0; left -= 16, patch += 16)
    vstrbq_p_s8(patch, vdupq_n_s8(work->range.input_zero),
                vctp8q((uint32_t)left));
#elif defined(CRIMP_DSP)
  const int32_t pair = (int32_t)((uint16_t)work->range.input_zero * 0x10001U);
  crimp_word *const patch = (crimp_word *)crimp_find_input(work, pixel, 0);
  CRIMP_ROLLED
  for (uint32_t i = 0, end = 2 * work->depth; i != end; i += 8)
    patch[i] = patch[i + 4] = pair;
#elif defined(CRIMP_VECTOR)
  const int16_t zero = work->range.input_zero,
                four[] = {zero, zero, zero, zero};
  crimp_half *const patch = (crimp_half *)crimp_find_input(work, pixel, 0);
  for (size_t k = 0, depth = work->depth; k < depth; k += 4)
    memcpy(patch + k, four, sizeof four);
#else
  const crimp_conv_work own = *work;
  for (uint32_t k = 0; k < own.depth; ++k)
    *(crimp_half *)crimp_find_input(&own, pixel, k) = own.range.input_zero;
#endif
}

/* Each processor has its own form of these two as well. A patch is zero past
   `depth` once the first has run, so that vector loops need no tail. */
void crimp_clear_patches(const crimp_conv_work *work);
/* Computes `count` channels for the first `pixels` patches, which it may
 * change. */
void crimp_multiply_patches(const crimp_conv_work *work, const int8_t *weights,
                            const crimp_channels *channels, uint32_t count,
                            uint32_t pixels, int8_t *output);

/* Weight `k` of one channel, in any order. */
CRIMP_INLINE int32_t crimp_conv_weight(const crimp_conv_work *work,
                                       const int8_t *weights, uint32_t channel,
                                       uint32_t k) {
  if (work->order != CRIMP_NATURAL_ORDER)
    k = crimp_swap_middles(k);
  return crimp_weight_of_pair(weights + (channel & ~1U) * work->depth + 2 * k,
                              channel % 2, work->order);
}

/* Computes `count` channels from `first` on, whose weights start at `weights`.
 */
void crimp_conv_tile(const crimp_conv_layer *layer, const int8_t *weights,
                     const int32_t *params, const int8_t *input, int8_t *output,
                     void *scratch, crimp_rows rows, uint32_t first,
                     uint32_t count);

#endif /* CRIMP_CONV_H */
