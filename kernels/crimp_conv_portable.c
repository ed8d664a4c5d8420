/* Convolution's inner loops in plain C. */

#include "crimp_conv.h"

#ifndef CRIMP_DSP

#ifdef CRIMP_VECTOR

void crimp_clear_patches(const crimp_conv_work *work) {
  memset(work->patches, 0,
         CRIMP_PIXELS * crimp_round_up(work->depth, 16) * sizeof(crimp_half));
}

/* Sets the sums of two channels for every pixel. `fused` is all ones or 0. */
CRIMP_INLINE void multiply_pair(const crimp_half *patches, size_t blocks,
                                const int8_t *weights, int16_t fused,
                                int32_t (*sums)[CRIMP_CHUNK],
                                uint32_t channel) {
  const size_t length = 16 * blocks;
#ifdef CRIMP_AVX2
  crimp_lanes a0 = {0}, a1 = a0, a2 = a0, a3 = a0, b0 = a0, b1 = a0, b2 = a0,
              b3 = a0;
  for (size_t i = 0; i < length; i += 16) {
    const __m256i both = crimp_load_vector(weights + 2 * i);
    const __m256i a = _mm256_srai_epi16(_mm256_slli_epi16(both, 8), 8);
    const __m256i b =
        _mm256_srai_epi16(fused ? _mm256_sub_epi16(both, a) : both, 8);
#define PIXEL(n)                                                               \
  a##n = crimp_add_vector_products(                                            \
      a##n, a, crimp_load_vector(patches + (n) * length + i)),                 \
  b##n = crimp_add_vector_products(                                            \
      b##n, b, crimp_load_vector(patches + (n) * length + i))
    PIXEL(0), PIXEL(1), PIXEL(2), PIXEL(3);
  }
  const __m128i totals[] = {crimp_total_four(a0, b0, a1, b1),
                            crimp_total_four(a2, b2, a3, b3)};
  for (size_t pixel = 0; pixel < CRIMP_PIXELS; ++pixel)
    memcpy(&sums[pixel][channel], (const char *)totals + 8 * pixel, 8);
#else
  int32_t a0 = 0, a1 = 0, a2 = 0, a3 = 0, b0 = 0, b1 = 0, b2 = 0, b3 = 0;
  for (size_t i = 0; i < length; ++i) {
    int16_t both;
    memcpy(&both, weights + 2 * i, sizeof both);
    const int16_t a = (int16_t)((int16_t)((uint16_t)both << 8) >> 8);
    const int16_t b = (int16_t)((int16_t)(both - (a & fused)) >> 8);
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
#endif
}

void crimp_multiply_patches(const crimp_conv_work *work, const int8_t *weights,
                            const crimp_channels *channels, uint32_t count,
                            uint32_t pixels, int8_t *output) {
  crimp_half *const patches = (crimp_half *)work->patches;
  const size_t blocks = crimp_round_up(work->depth, 16) / 16;
  if (work->order != CRIMP_NATURAL_ORDER) {
    for (size_t i = 0; i < CRIMP_PIXELS * 16 * blocks; i += 4) {
      const int16_t second = patches[i + 1];
      patches[i + 1] = patches[i + 2];
      patches[i + 2] = second;
    }
  }
  int32_t sums[CRIMP_PIXELS][CRIMP_CHUNK];
  for (uint32_t first = 0; first < count; first += CRIMP_CHUNK) {
    const uint32_t chunk = crimp_least(count - first, CRIMP_CHUNK);
    for (uint32_t c = 0; c < chunk; c += 2) {
      const int8_t *const pair = weights + (first + c) * work->depth;
      if (work->order == CRIMP_FUSED_ORDER)
        multiply_pair(patches, blocks, pair, -1, sums, c);
      else
        multiply_pair(patches, blocks, pair, 0, sums, c);
    }
    for (uint32_t pixel = 0; pixel < pixels; ++pixel)
      crimp_narrow_all(sums[pixel], channels, first, chunk,
                       crimp_rounded_zero(work->range),
                       output + pixel * work->stride + first);
  }
}

#else

/* Stale 16-bit numbers in an unused patch could make its sums overflow. */
void crimp_clear_patches(const crimp_conv_work *work) {
  crimp_set_words(work->patches, 0,
                  CRIMP_PIXELS * work->depth * sizeof(crimp_half));
}

#if defined(__thumb__)

/* Cortex-M0 has registers for four sums, and so for one channel. */
#define CHANNELS 1
#define STEP(k)                                                                \
  do {                                                                         \
    const int32_t a = weights[2 * (k)];                                        \
    a0 += a * patches[4 * (k)], a1 += a * patches[4 * (k) + 1];                \
    a2 += a * patches[4 * (k) + 2], a3 += a * patches[4 * (k) + 3];            \
  } while (0)

#else

#define CHANNELS 2
#define STEP(k)                                                                \
  do {                                                                         \
    const int32_t a = weights[2 * (k)], b = weights[2 * (k) + 1];              \
    a0 += a * patches[4 * (k)], b0 += b * patches[4 * (k)];                    \
    a1 += a * patches[4 * (k) + 1], b1 += b * patches[4 * (k) + 1];            \
    a2 += a * patches[4 * (k) + 2], b2 += b * patches[4 * (k) + 2];            \
    a3 += a * patches[4 * (k) + 3], b3 += b * patches[4 * (k) + 3];            \
  } while (0)

#endif

CRIMP_APART void multiply_channels(const crimp_half *patches,
                                   const int8_t *weights, uint32_t depth,
                                   crimp_word *sums) {
  const crimp_half *const end = patches + CRIMP_PIXELS * depth;
  int32_t a0 = 0, a1 = 0, a2 = 0, a3 = 0, b0 = 0, b1 = 0, b2 = 0, b3 = 0;
  for (;; weights += 8) {
    STEP(0);
    STEP(1);
    STEP(2);
    STEP(3);
    patches += 16;
    if (patches == end)
      break;
  }
  sums[0] = a0, sums[1] = a1, sums[2] = a2, sums[3] = a3;
  if (CHANNELS == 2)
    sums[4] = b0, sums[5] = b1, sums[6] = b2, sums[7] = b3;
}

CRIMP_APART void multiply_other_order(const crimp_conv_work *work,
                                      const int8_t *weights, uint32_t channel,
                                      crimp_word *sums) {
  CRIMP_ROLLED
  for (uint32_t pixel = 0; pixel < CRIMP_PIXELS; ++pixel) {
    sums[pixel] = 0;
    CRIMP_ROLLED
    for (uint32_t k = 0; k < work->depth; ++k)
      sums[pixel] += *(const crimp_half *)crimp_find_input(work, pixel, k) *
                     crimp_conv_weight(work, weights, channel, k);
  }
}

void crimp_multiply_patches(const crimp_conv_work *work, const int8_t *weights,
                            const crimp_channels *channels, uint32_t count,
                            uint32_t pixels, int8_t *output) {
  const int32_t zero = crimp_rounded_zero(work->range);
  for (uint32_t channel = 0; channel < count; ++channel) {
    crimp_word *const sums = work->sums + CRIMP_PIXELS * (channel % CHANNELS);
    if (work->order != CRIMP_NATURAL_ORDER)
      multiply_other_order(work, weights, channel, sums);
    else if (channel % CHANNELS == 0)
      multiply_channels((const crimp_half *)work->patches,
                        weights + (channel & ~1U) * work->depth + channel % 2,
                        work->depth, sums);
    const int32_t bias = channels->bias[channel],
                  multiplier = channels->multiplier[channel],
                  shift = channels->shift[channel];
    for (uint32_t pixel = 0; pixel < pixels; ++pixel)
      output[pixel * work->stride + channel] =
          crimp_narrow(sums[pixel] + bias, multiplier, shift, zero);
  }
}

#endif
#endif
