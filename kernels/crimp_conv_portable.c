/* Convolution's inner loops in plain C. A patch is a row of 16-bit numbers. */

#include "crimp_conv.h"

#ifndef CRIMP_DSP

#ifdef CRIMP_VECTOR
#define PATCH_LENGTH(work) crimp_round_up((work)->depth, 16)
#else
#define PATCH_LENGTH(work) ((work)->depth)
#endif

void crimp_clear_patches(const crimp_conv_work *work) {
  memset(work->patches, 0,
         CRIMP_PIXELS * PATCH_LENGTH(work) * sizeof(crimp_half));
}

#ifdef CRIMP_VECTOR

/* Going through local arrays tells a compiler that nothing overlaps. */
CRIMP_INLINE void widen(crimp_half *patch, const int8_t *inputs,
                        uint32_t count) {
  int8_t narrow[16];
  int16_t wide[16];
  memcpy(narrow, inputs, count);
  for (uint32_t i = 0; i < count; ++i)
    wide[i] = narrow[i];
  memcpy(patch, wide, count * sizeof wide[0]);
}

void crimp_set_patch(const crimp_conv_work *work, uint32_t pixel,
                     const int8_t *inputs) {
  crimp_half *const patch =
      (crimp_half *)work->patches + pixel * PATCH_LENGTH(work);
  const uint32_t depth = work->depth;
  uint32_t i = 0;
  for (; i + 16 <= depth; i += 16)
    widen(patch + i, inputs + i, 16);
  for (; i < depth; i += 4)
    widen(patch + i, inputs + i, 4);
}

/* Sets the sums of two channels for every pixel. */
CRIMP_INLINE void multiply_pair(const crimp_half *patches, size_t blocks,
                                const int8_t *weights,
                                int32_t (*sums)[CRIMP_CHUNK],
                                uint32_t channel) {
  const size_t length = 16 * blocks;
  int32_t a0 = 0, a1 = 0, a2 = 0, a3 = 0, b0 = 0, b1 = 0, b2 = 0, b3 = 0;
  for (size_t i = 0; i < length; ++i) {
    int16_t both;
    memcpy(&both, weights + 2 * i, sizeof both);
    const int16_t a = (int16_t)((int16_t)((uint16_t)both << 8) >> 8);
    const int16_t b = (int16_t)(both >> 8);
    a0 += a * patches[i];
    b0 += b * patches[i];
    a1 += a * patches[length + i];
    b1 += b * patches[length + i];
    a2 += a * patches[2 * length + i];
    b2 += b * patches[2 * length + i];
    a3 += a * patches[3 * length + i];
    b3 += b * patches[3 * length + i];
  }
  sums[0][channel] = a0, sums[0][channel + 1] = b0;
  sums[1][channel] = a1, sums[1][channel + 1] = b1;
  sums[2][channel] = a2, sums[2][channel + 1] = b2;
  sums[3][channel] = a3, sums[3][channel + 1] = b3;
}

void crimp_multiply_patches(const crimp_conv_work *work, const int8_t *weights,
                            const crimp_channels *channels, uint32_t count,
                            uint32_t pixels, int8_t *output) {
  int32_t sums[CRIMP_PIXELS][CRIMP_CHUNK];
  for (uint32_t channel = 0; channel < count; channel += 2)
    multiply_pair((const crimp_half *)work->patches, PATCH_LENGTH(work) / 16,
                  weights + channel * work->depth, sums, channel);
  for (uint32_t pixel = 0; pixel < pixels; ++pixel)
    crimp_narrow_all(sums[pixel], channels, 0, count,
                     crimp_rounded_zero(work->range),
                     output + pixel * work->stride);
}

#else

/* Pixels alternate, so that one pointer reaches them all. */
void crimp_set_patch(const crimp_conv_work *work, uint32_t pixel,
                     const int8_t *inputs) {
  crimp_half *const patch = (crimp_half *)work->patches + pixel;
  for (uint32_t i = 0, depth = work->depth; i < depth; i += 4) {
    patch[CRIMP_PIXELS * i] = inputs[i];
    patch[CRIMP_PIXELS * (i + 1)] = inputs[i + 1];
    patch[CRIMP_PIXELS * (i + 2)] = inputs[i + 2];
    patch[CRIMP_PIXELS * (i + 3)] = inputs[i + 3];
  }
}

/* Four inputs each, for four pixels of one channel and of the next. */
#define STEP(k)                                                                \
  do {                                                                         \
    const int32_t a = weights[2 * (k)], b = weights[2 * (k) + 1];              \
    a0 += a * patches[4 * (k)], b0 += b * patches[4 * (k)];                    \
    a1 += a * patches[4 * (k) + 1], b1 += b * patches[4 * (k) + 1];            \
    a2 += a * patches[4 * (k) + 2], b2 += b * patches[4 * (k) + 2];            \
    a3 += a * patches[4 * (k) + 3], b3 += b * patches[4 * (k) + 3];            \
  } while (0)

CRIMP_APART void multiply_pair(const crimp_half *patches, const int8_t *weights,
                               uint32_t depth, crimp_word *sums) {
  const int8_t *const end = weights + 2 * depth;
  int32_t a0 = 0, a1 = 0, a2 = 0, a3 = 0, b0 = 0, b1 = 0, b2 = 0, b3 = 0;
  for (; weights != end; weights += 8, patches += 16) {
    STEP(0);
    STEP(1);
    STEP(2);
    STEP(3);
  }
  sums[0] = a0, sums[1] = a1, sums[2] = a2, sums[3] = a3;
  sums[4] = b0, sums[5] = b1, sums[6] = b2, sums[7] = b3;
}

void crimp_multiply_patches(const crimp_conv_work *work, const int8_t *weights,
                            const crimp_channels *channels, uint32_t count,
                            uint32_t pixels, int8_t *output) {
  const int32_t zero = crimp_rounded_zero(work->range);
  for (uint32_t channel = 0; channel < count; ++channel) {
    if (channel % 2 == 0)
      multiply_pair((const crimp_half *)work->patches,
                    weights + channel * work->depth, work->depth, work->sums);
    const int32_t bias = channels->bias[channel],
                  multiplier = channels->multiplier[channel],
                  shift = channels->shift[channel];
    for (uint32_t pixel = 0; pixel < pixels; ++pixel)
      output[pixel * work->stride + channel] =
          crimp_narrow(work->sums[4 * (channel % 2) + pixel] + bias, multiplier,
                       shift, zero);
  }
}

#endif
#endif
