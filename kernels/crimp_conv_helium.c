/* Convolution's inner loops for Helium, as on Cortex-M55 and M85. The three
   patches alternate in runs of 16 bytes. */

#include "crimp_conv.h"

#ifdef CRIMP_HELIUM

void crimp_clear_patches(const crimp_conv_work *work) { (void)work; }

void crimp_set_patch(const crimp_conv_work *work, uint32_t pixel,
                     const int8_t *inputs) {
  int8_t *patch = (int8_t *)work->patches + 16 * pixel;
  uint32_t left = work->depth;
  for (; left > 16; left -= 16, inputs += 16, patch += 16 * CRIMP_PIXELS)
    vstrbq_s8(patch, vldrbq_s8(inputs));
  vstrbq_s8(patch, vldrbq_z_s8(inputs, vctp8q(left)));
}

/* Fills the sums in groups of 4 channels, with a run of 4 for each pixel. The
   weights of the last block may run into the next pair, against zeros. */
CRIMP_INLINE void multiply_pair(const int8_t *patches, const int8_t *weights,
                                uint32_t blocks, crimp_word *sums) {
  int8x16x2_t w = vld2q_s8(weights);
  int8x16_t x = vldrbq_s8(patches);
  int32_t a0 = vmladavq_s8(w.val[0], x), b0 = vmladavq_s8(w.val[1], x);
  x = vldrbq_s8(patches + 16);
  int32_t a1 = vmladavq_s8(w.val[0], x), b1 = vmladavq_s8(w.val[1], x);
  x = vldrbq_s8(patches + 32);
  int32_t a2 = vmladavq_s8(w.val[0], x), b2 = vmladavq_s8(w.val[1], x);
  CRIMP_ROLLED
  while (--blocks != 0) {
    weights += 32, patches += 48;
    w = vld2q_s8(weights);
    x = vldrbq_s8(patches);
    a0 = vmladavaq_s8(a0, w.val[0], x), b0 = vmladavaq_s8(b0, w.val[1], x);
    x = vldrbq_s8(patches + 16);
    a1 = vmladavaq_s8(a1, w.val[0], x), b1 = vmladavaq_s8(b1, w.val[1], x);
    x = vldrbq_s8(patches + 32);
    a2 = vmladavaq_s8(a2, w.val[0], x), b2 = vmladavaq_s8(b2, w.val[1], x);
  }
  sums[0] = a0, sums[1] = b0;
  sums[4] = a1, sums[5] = b1;
  sums[8] = a2, sums[9] = b2;
}

CRIMP_APART void multiply_pairs(const crimp_conv_work *work,
                                const int8_t *weights, uint32_t count) {
  const int8_t *const patches = (const int8_t *)work->patches;
  const uint32_t depth = work->depth, blocks = (depth + 15) / 16;
  crimp_word *sums = work->sums;
  CRIMP_ROLLED
  for (uint32_t channel = 0; channel < count;
       channel += 2, weights += 2 * depth) {
    multiply_pair(patches, weights, blocks, sums);
    sums += channel % 4 == 0 ? 2 : 4 * CRIMP_PIXELS - 2;
  }
}

void crimp_multiply_patches(const crimp_conv_work *work, const int8_t *weights,
                            const crimp_channels *channels, uint32_t count,
                            uint32_t pixels, int8_t *output) {
  multiply_pairs(work, weights, count);

  const crimp_word *sums = work->sums;
  const int32_t *biases = channels->bias, *multipliers = channels->multiplier;
  const int8_t *shifts = channels->shift;
  const int32_t zero = work->range.output_zero;
  /* A pixel that is missing is stored first, and where the first one goes. */
  int8_t *second = output + (pixels > 1 ? work->stride : 0);
  int8_t *third = output + (pixels > 2 ? 2 * work->stride : 0);
  for (int32_t left = (int32_t)count; left > 0; left -= 4) {
    const mve_pred16_t lanes = vctp32q((uint32_t)left);
    const int32x4_t bias = vldrwq_z_s32(biases, lanes),
                    multiplier = vldrwq_z_s32(multipliers, lanes),
                    shift = vldrbq_z_s32(shifts, lanes);
    vstrbq_p_s32(third,
                 crimp_saturate_four(crimp_narrow_four(
                     vaddq_s32(vldrwq_z_s32(sums + 8, lanes), bias), multiplier,
                     shift, zero)),
                 lanes);
    vstrbq_p_s32(second,
                 crimp_saturate_four(crimp_narrow_four(
                     vaddq_s32(vldrwq_z_s32(sums + 4, lanes), bias), multiplier,
                     shift, zero)),
                 lanes);
    vstrbq_p_s32(output,
                 crimp_saturate_four(crimp_narrow_four(
                     vaddq_s32(vldrwq_z_s32(sums, lanes), bias), multiplier,
                     shift, zero)),
                 lanes);
    sums += 4 * CRIMP_PIXELS, biases += 4, multipliers += 4, shifts += 4;
    output += 4, second += 4, third += 4;
  }
}

#endif
