/* A dense layer with plain weights, four outputs at a time. It reads the input
   in whole words, which the arena's blocks allow. */

#include "crimp_dense.h"

/* `step` is the distance from one run of 4 weights to the next. */
CRIMP_APART int32_t multiply_row(const int8_t *weights, uint32_t step,
                                 const int8_t *input, uint32_t depth) {
  int32_t sum = 0;
  CRIMP_ROLLED
  for (uint32_t i = 0, at = 0; i < depth; i += 4, at += step) {
#ifdef CRIMP_DSP
    const int32_t w = crimp_load(weights + at), x = crimp_load(input + i);
    sum = crimp_add_products(sum, crimp_even_bytes(w), crimp_even_bytes(x));
    sum = crimp_add_products(sum, crimp_odd_bytes(w), crimp_odd_bytes(x));
#else
    sum += weights[at] * input[i] + weights[at + 1] * input[i + 1] +
           weights[at + 2] * input[i + 2] + weights[at + 3] * input[i + 3];
#endif
  }
  return sum;
}

#if defined(CRIMP_HELIUM)

#define OWN_ORDER CRIMP_NATURAL_ORDER

CRIMP_INLINE void compute_four(const crimp_dense_layer *layer,
                               const int8_t *weights, const int32_t *params,
                               const int8_t *input, int8_t *output,
                               uint32_t row, uint32_t depth) {
  const int8_t *second = weights + depth, *third = second + depth,
               *fourth = third + depth;
  int32_t a = 0, b = 0, c = 0, d = 0;
  for (int32_t left = (int32_t)depth; left > 0; left -= 16) {
    const mve_pred16_t lanes = vctp8q((uint32_t)left);
    const int8x16_t x = vldrbq_z_s8(input, lanes);
    a = vmladavaq_p_s8(a, vldrbq_z_s8(weights, lanes), x, lanes);
    b = vmladavaq_p_s8(b, vldrbq_z_s8(second, lanes), x, lanes);
    c = vmladavaq_p_s8(c, vldrbq_z_s8(third, lanes), x, lanes);
    d = vmladavaq_p_s8(d, vldrbq_z_s8(fourth, lanes), x, lanes);
    input += 16, weights += 16, second += 16, third += 16, fourth += 16;
  }
  int32x4_t sums = {a, b, c, d};
  int32x4_t multipliers = vdupq_n_s32(layer->multiplier),
            shifts = vdupq_n_s32(layer->shift);
  sums = vaddq_s32(sums, layer->form == CRIMP_BIAS_16
                             ? vldrhq_s32((const crimp_half *)params + row)
                             : vldrwq_s32(params + row));
  if (layer->form == CRIMP_PER_CHANNEL) {
    const crimp_channels own = crimp_find_channels(params, layer->outputs, row);
    multipliers = vldrwq_s32(own.multiplier), shifts = vldrbq_s32(own.shift);
  }
  vstrbq_s32(output + row,
             crimp_saturate_four(crimp_narrow_four(sums, multipliers, shifts,
                                                   layer->range.output_zero)));
}

#else

#if defined(CRIMP_DSP)

#define OWN_ORDER CRIMP_DSP_ORDER

/* clang-format off */

#define ROW(sum, w)                                                            \
  "sxtb16 r12, " w "\n"                                                        \
  "smlad " sum ", r12, r10, " sum "\n"                                         \
  "sxtb16 r12, " w ", ror #8\n"                                                \
  "smlad " sum ", r12, r11, " sum "\n"

/* Four inputs by four rows. */
#define STEP                                                                   \
  "ldr r11, [r1], #4\n"                                                        \
  "sxtb16 r10, r11\n"                                                          \
  "sxtb16 r11, r11, ror #8\n"                                                  \
  "ldrd r8, r9, [r0], #8\n" ROW("r4", "r8") ROW("r5", "r9")                    \
  "ldrd r8, r9, [r0], #8\n" ROW("r6", "r8") ROW("r7", "r9")

/* The loop is unrolled by two, and an odd count enters it halfway. */
__attribute__((naked, noinline)) static void
multiply_four(__attribute__((unused)) const int8_t *weights,
              __attribute__((unused)) const int8_t *input,
              __attribute__((unused)) uint32_t depth,
              __attribute__((unused)) int32_t *sums) {
  __asm__(
      "push {r4-r11, lr}\n"
      "movs r4, #0\n"
      "movs r5, #0\n"
      "movs r6, #0\n"
      "movs r7, #0\n"
      "tst r2, #4\n"
      "add r2, r1\n"
      "bne 2f\n"
      "1:\n" STEP
      "2:\n" STEP
      "cmp r1, r2\n"
      "bne 1b\n"
      "stm r3, {r4-r7}\n"
      "pop {r4-r11, pc}\n");
}

/* clang-format on */

#else

#define OWN_ORDER CRIMP_NATURAL_ORDER

CRIMP_INLINE void multiply_four(const int8_t *weights, const int8_t *input,
                                size_t depth, int32_t *sums) {
#ifdef CRIMP_VECTOR
  const size_t whole = depth / 32 * 32;
#else
  const size_t whole = depth;
#endif
  int32_t a = 0, b = 0, c = 0, d = 0;
  for (size_t i = 0; i < whole; ++i) {
    const int16_t x = input[i];
    a += x * (int16_t)weights[i];
    b += x * (int16_t)weights[depth + i];
    c += x * (int16_t)weights[2 * depth + i];
    d += x * (int16_t)weights[3 * depth + i];
  }
  sums[0] = a, sums[1] = b, sums[2] = c, sums[3] = d;
  for (size_t row = 0; row < 4 && whole != depth; ++row)
    sums[row] += multiply_row(weights + row * depth + whole, 4, input + whole,
                              (uint32_t)(depth - whole));
}

#endif

CRIMP_INLINE void compute_four(const crimp_dense_layer *layer,
                               const int8_t *weights, const int32_t *params,
                               const int8_t *input, int8_t *output,
                               uint32_t row, uint32_t depth) {
  int32_t sums[4];
  multiply_four(weights, input, depth, sums);
#ifdef CRIMP_DSP
  /* A compiler cannot see into the assembly. */
  __asm__ volatile("" : : "r"(sums) : "memory");
#endif
  CRIMP_ROLLED
  for (uint32_t i = 0; i < 4; ++i)
    output[row + i] = crimp_dense_result(layer, params, row + i, sums[i]);
}

#endif

void crimp_dense_rows(const crimp_dense_layer *layer, const int8_t *weights,
                      const int32_t *params, const int8_t *input,
                      int8_t *output, uint32_t first, uint32_t end) {
  /* A copy shows a compiler that no output changes it. */
  const crimp_dense_layer fixed = *layer;
  const uint32_t depth = crimp_round_up(fixed.inputs, 4);
  uint32_t row = first;
  if (fixed.order == OWN_ORDER) {
    CRIMP_ROLLED
    for (; row + 4 <= end; row += 4)
      compute_four(&fixed, weights + (row - first) * depth, params, input,
                   output, row, depth);
  }
  CRIMP_ROLLED
  for (; row < end; ++row) {
    const int alternates =
        fixed.order == CRIMP_DSP_ORDER && row < fixed.outputs / 4 * 4;
    const uint32_t start = alternates
                               ? (row / 4 * 4 - first) * depth + row % 4 * 4
                               : (row - first) * depth;
    output[row] = crimp_dense_result(
        layer, params, row,
        multiply_row(weights + start, alternates ? 16 : 4, input, depth));
  }
  if (crimp_needs_limit(fixed.range))
    crimp_limit(output + first, end - first, fixed.range);
}

void crimp_dense(const crimp_dense_layer *layer, const int8_t *weights,
                 const int32_t *params, const int8_t *input, int8_t *output) {
  crimp_dense_rows(layer, weights, params, input, output, 0, layer->outputs);
}
