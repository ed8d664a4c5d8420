/* Convolution's inner loops for Helium, as on Cortex-M55 and M85. */

#include "crimp_conv.h"

#ifdef CRIMP_HELIUM

void crimp_clear_patches(const crimp_conv_work *work) {
  for (uint32_t pixel = 0; pixel < CRIMP_PIXELS; ++pixel)
    vstrbq_s8(
        (int8_t *)crimp_find_input(work, pixel, (work->depth - 1) / 16 * 16),
        vdupq_n_s8(0));
}

typedef int32_t crimp_sums[CRIMP_PIXELS][CRIMP_CHUNK];

/* The fields are in the order that the assembly reads them. */
typedef struct {
  const void *patches[CRIMP_PIXELS];
  /* The last block of a pair's weights runs this far into the next pair's. */
  uint32_t overshoot;
  uint32_t further_blocks;
} crimp_bounds;

/* clang-format off */

/* 16 weights of each channel by 16 inputs of each pixel. */
#define PIXEL(MULTIPLY, patch, first, second)                                  \
  "vldrb.8 q2, [" patch "], #16\n"                                             \
  MULTIPLY " " first ", q0, q2\n"                                              \
  MULTIPLY " " second ", q1, q2\n"
#define BLOCK(MULTIPLY)                                                        \
  "vld20.8 {q0, q1}, [r1]\n"                                                   \
  "vld21.8 {q0, q1}, [r1]!\n"                                                  \
  PIXEL(MULTIPLY, "r3", "r0", "r2")                                            \
  PIXEL(MULTIPLY, "r5", "r4", "r6")                                            \
  PIXEL(MULTIPLY, "r7", "r8", "r10")

/* Only the six even registers can sum, and compilers then spill the rest. */
CRIMP_NAKED void multiply_pairs(CRIMP_UNNAMED const crimp_bounds *bounds,
                                CRIMP_UNNAMED const int8_t *weights,
                                CRIMP_UNNAMED int32_t *sums,
                                CRIMP_UNNAMED const int32_t *end) {
  __asm__("push {r4-r11, lr}\n"
          "mov r9, r2\n"
          "mov r11, r3\n"
          "ldm r0, {r3-r7}\n"
          "push {r3-r7}\n"
          "1: ldm sp, {r3, r5, r7, r12, lr}\n"
          BLOCK("vmlav.s8")
          "wls lr, lr, 3f\n"
          "2:\n" BLOCK("vmlava.s8")
          "le lr, 2b\n"
          "3: strd r4, r6, [r9, #128]\n"
          "strd r8, r10, [r9, #256]\n"
          "strd r0, r2, [r9], #8\n"
          "sub r1, r12\n"
          "cmp r9, r11\n"
          "bne 1b\n"
          "add sp, #20\n"
          "pop {r4-r11, pc}\n");
}

/* clang-format on */

CRIMP_APART void multiply_other_order(const crimp_conv_work *work,
                                      const int8_t *weights, uint32_t count,
                                      crimp_sums sums) {
  CRIMP_ROLLED
  for (uint32_t i = 0; i < count * CRIMP_PIXELS; ++i) {
    const int8_t *const patch =
        (const int8_t *)crimp_find_input(work, i % CRIMP_PIXELS, 0);
    int32_t sum = 0;
    CRIMP_ROLLED
    for (uint32_t k = 0; k < work->depth; ++k)
      sum += patch[k] * crimp_conv_weight(work, weights, i / CRIMP_PIXELS, k);
    sums[i % CRIMP_PIXELS][i / CRIMP_PIXELS] = sum;
  }
}

CRIMP_INLINE void narrow_pixels(const int32_t *sums,
                                const crimp_channels *channels, uint32_t first,
                                uint32_t count, int32_t zero,
                                int8_t *const outputs[CRIMP_PIXELS]) {
  const int32_t *biases = channels->bias + first,
                *multipliers = channels->multiplier + first;
  const int8_t *shifts = channels->shift + first;
  int8_t *a = outputs[0] + first, *b = outputs[1] + first,
         *c = outputs[2] + first;
  for (int32_t left = (int32_t)count; left > 0; left -= 4) {
    const mve_pred16_t lanes = vctp32q((uint32_t)left);
    const int32x4_t bias = vldrwq_z_s32(biases, lanes),
                    multiplier = vldrwq_z_s32(multipliers, lanes),
                    shift = vldrbq_z_s32(shifts, lanes);
#define NARROW(output, pixel)                                                  \
  vstrbq_p_s32(                                                                \
      output,                                                                  \
      crimp_saturate_four(crimp_narrow_four(                                   \
          vaddq_s32(vldrwq_z_s32(sums + (pixel) * CRIMP_CHUNK, lanes), bias),  \
          multiplier, shift, zero)),                                           \
      lanes)
    NARROW(c, 2), NARROW(b, 1), NARROW(a, 0);
    sums += 4, biases += 4, multipliers += 4, shifts += 4;
    a += 4, b += 4, c += 4;
  }
}

void crimp_multiply_patches(const crimp_conv_work *work, const int8_t *weights,
                            const crimp_channels *channels, uint32_t count,
                            uint32_t pixels, int8_t *output) {
  const uint32_t depth = work->depth;
  const crimp_bounds bounds = {{crimp_find_input(work, 0, 0),
                                crimp_find_input(work, 1, 0),
                                crimp_find_input(work, 2, 0)},
                               2 * (crimp_round_up(depth, 16) - depth),
                               (depth - 1) / 16};
  /* A pixel that is missing is stored first, and where the first one goes. */
  int8_t *const outputs[] = {output, output + (pixels > 1 ? work->stride : 0),
                             output + (pixels > 2 ? 2 * work->stride : 0)};
  crimp_sums sums;
  CRIMP_ROLLED
  for (uint32_t first = 0; first < count; first += CRIMP_CHUNK) {
    const uint32_t chunk = crimp_least(count - first, CRIMP_CHUNK);
    if (work->order == CRIMP_NATURAL_ORDER)
      multiply_pairs(&bounds, weights + first * depth, sums[0],
                     sums[0] + crimp_round_up(chunk, 2));
    else
      multiply_other_order(work, weights + first * depth, chunk, sums);
    CRIMP_ASSEMBLY_USES(sums);
    if (work->range.output_zero == -128)
      narrow_pixels(sums[0], channels, first, chunk, -128, outputs);
    else
      narrow_pixels(sums[0], channels, first, chunk, work->range.output_zero,
                    outputs);
  }
}

#endif
