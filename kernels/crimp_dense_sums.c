/* The sums of a dense layer with plain weights, four rows at a time. It reads
   the input in whole words, which the arena's blocks allow. */

#include "crimp_dense.h"

/* One row in the natural order. */
CRIMP_APART int32_t multiply_row(const int8_t *weights, const int8_t *input,
                                 uint32_t depth) {
  int32_t sum = 0;
  CRIMP_ROLLED
  for (uint32_t i = 0; i < depth; i += 4) {
#ifdef CRIMP_DSP
    const int32_t w = crimp_load(weights + i), x = crimp_load(input + i);
    sum = crimp_add_products(sum, crimp_even_bytes(w), crimp_even_bytes(x));
    sum = crimp_add_products(sum, crimp_odd_bytes(w), crimp_odd_bytes(x));
#else
    sum += weights[i] * input[i] + weights[i + 1] * input[i + 1] +
           weights[i + 2] * input[i + 2] + weights[i + 3] * input[i + 3];
#endif
  }
  return sum;
}

/* Each processor has its own ways to set the sums of four rows. */
#if defined(CRIMP_DSP) && !defined(CRIMP_HELIUM)

/* clang-format off */

#define PAIR(first, second, weights, inputs)                                   \
  "sxtb16 r12, " weights "\n"                                                  \
  "smlad " second ", " weights ", " inputs ", " second "\n"                    \
  "smlad " first ", r12, " inputs ", " first "\n"

/* Four inputs by four rows. */
#define STEP                                                                   \
  "ldr r11, [r1], #4\n"                                                        \
  "sxtb16 lr, r11\n"                                                           \
  "sxtb16 r11, r11, ror #8\n"                                                  \
  "ldm r0!, {r3, r8-r10}\n"                                                    \
  PAIR("r4", "r5", "r3", "lr") PAIR("r6", "r7", "r8", "lr")                    \
  PAIR("r4", "r5", "r9", "r11") PAIR("r6", "r7", "r10", "r11")

/* Adds to the sums. The second of a pair is 256 times its own plus the first,
   which must fit. The loop is unrolled by two; an odd count enters halfway. */
CRIMP_NAKED void add_fused(CRIMP_UNNAMED const int8_t *weights,
                           CRIMP_UNNAMED const int8_t *input,
                           CRIMP_UNNAMED uint32_t depth,
                           CRIMP_UNNAMED int32_t *sums) {
  __asm__("push {r3-r11, lr}\n"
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
          "ldr r12, [sp]\n"
          "ldm r12, {r0-r3}\n"
          "subs r5, r4\n"
          "subs r7, r6\n"
          "add r0, r4\n"
          "add r1, r1, r5, asr #8\n"
          "add r2, r6\n"
          "add r3, r3, r7, asr #8\n"
          "stm r12, {r0-r3}\n"
          "pop {r3-r11, pc}\n");
}

/* clang-format on */

CRIMP_INLINE void multiply_fused(const int8_t *weights, const int8_t *input,
                                 uint32_t depth, int32_t *sums) {
  /* So many products stay below 2^23. */
  const uint32_t most = 504;
  sums[0] = sums[1] = sums[2] = sums[3] = 0;
  for (uint32_t i = 0; i < depth; i += most) {
    add_fused(weights + 4 * i, input + i, crimp_least(depth - i, most), sums);
    CRIMP_ASSEMBLY_USES(sums);
  }
}

CRIMP_INLINE void multiply_natural(const int8_t *weights, const int8_t *input,
                                   uint32_t depth, int32_t *sums) {
  CRIMP_ROLLED
  for (uint32_t row = 0; row < 4; ++row)
    sums[row] = multiply_row(weights + row * depth, input, depth);
}

#else

CRIMP_APART void multiply_fused(const int8_t *weights, const int8_t *input,
                                uint32_t depth, int32_t *sums) {
  CRIMP_ROLLED
  for (uint32_t row = 0; row < 4; ++row) {
    int32_t sum = 0;
    CRIMP_ROLLED
    for (uint32_t i = 0; i < depth; ++i)
      sum += input[crimp_swap_middles(i)] *
             crimp_weight_of_pair(weights + i / 2 * 8 + row / 2 * 4 + i % 2 * 2,
                                  row % 2, CRIMP_FUSED_ORDER);
    sums[row] = sum;
  }
}

#ifdef CRIMP_HELIUM

/* Sets the sums up to `end`, four rows at a time. A compiler takes three times
   as long between two fours. The stack holds four zeros and the input. */
CRIMP_NAKED void multiply_fours(CRIMP_UNNAMED const int8_t *weights,
                                CRIMP_UNNAMED const int8_t *input,
                                CRIMP_UNNAMED uint32_t depth,
                                CRIMP_UNNAMED int32_t *const bounds[2]) {
  /* clang-format off */
#define ROW(sum, row) "vldrb.8 q1, [" row "], #16\n" "vmlava.s8 " sum ", q0, q1\n"
  __asm__("push {r4-r11, lr}\n"
          "ldrd r11, r12, [r3]\n"
          "mov r10, r2\n"
          "movs r4, #0\n"
          "movs r5, #0\n"
          "push {r1}\n"
          "push {r4, r5}\n"
          "push {r4, r5}\n"
          "mov r1, r0\n"
          "adds r3, r1, r2\n"
          "adds r5, r3, r2\n"
          "adds r7, r5, r2\n"
          /* r8 = from the end of a row's last block to the fourth row on */
          "add r8, r2, #15\n"
          "bic r8, r8, #15\n"
          "rsb r8, r8, r2, lsl #2\n"
          "1: ldm sp, {r0, r2, r4, r6, r9}\n"
          "dlstp.8 lr, r10\n"
          "2: vldrb.8 q0, [r9], #16\n"
          ROW("r0", "r1") ROW("r2", "r3") ROW("r4", "r5") ROW("r6", "r7")
          "letp lr, 2b\n"
          "stm r11!, {r0, r2, r4, r6}\n"
          "add r1, r8\n"
          "add r3, r8\n"
          "add r5, r8\n"
          "add r7, r8\n"
          "cmp r11, r12\n"
          "bne 1b\n"
          "add sp, #20\n"
          "pop {r4-r11, pc}\n");
  /* clang-format on */
}

#else

CRIMP_INLINE void multiply_natural(const int8_t *weights, const int8_t *input,
                                   size_t depth, int32_t *sums) {
#ifdef CRIMP_VECTOR
  const size_t whole = depth / 32 * 32;
#else
  const size_t whole = depth;
#endif
#ifdef CRIMP_AVX2
  crimp_lanes a = {0}, b = a, c = a, d = a;
  for (size_t i = 0; i < whole; i += 16) {
    const __m256i x = crimp_load_widened(input + i);
    a = crimp_add_vector_products(a, x, crimp_load_widened(weights + i));
    b = crimp_add_vector_products(b, x,
                                  crimp_load_widened(weights + depth + i));
    c = crimp_add_vector_products(c, x,
                                  crimp_load_widened(weights + 2 * depth + i));
    d = crimp_add_vector_products(d, x,
                                  crimp_load_widened(weights + 3 * depth + i));
  }
  _mm_storeu_si128((__m128i *)(void *)sums, crimp_total_four(a, b, c, d));
#else
  int32_t a = 0, b = 0, c = 0, d = 0;
  for (size_t i = 0; i < whole; ++i) {
    const int16_t x = input[i];
    a += x * (int16_t)weights[i];
    b += x * (int16_t)weights[depth + i];
    c += x * (int16_t)weights[2 * depth + i];
    d += x * (int16_t)weights[3 * depth + i];
  }
  sums[0] = a, sums[1] = b, sums[2] = c, sums[3] = d;
#endif
  for (size_t row = 0; row < 4 && whole != depth; ++row)
    sums[row] += multiply_row(weights + row * depth + whole, input + whole,
                              (uint32_t)(depth - whole));
}

#endif
#endif

void crimp_dense_sums(const int8_t *weights, const int8_t *input,
                      uint32_t depth, uint32_t order, uint32_t count,
                      int32_t *sums) {
  int32_t *const end = sums + count, *const fours_end = sums + count / 4 * 4;
  CRIMP_ROLLED
  for (; sums != fours_end && order == CRIMP_FUSED_ORDER;
       sums += 4, weights += 4 * depth)
    multiply_fused(weights, input, depth, sums);
#ifdef CRIMP_HELIUM
  if (sums != fours_end) {
    int32_t *const bounds[] = {sums, fours_end};
    multiply_fours(weights, input, depth, bounds);
    CRIMP_ASSEMBLY_USES(bounds);
    sums = fours_end, weights += count / 4 * 4 * depth;
  }
#else
  CRIMP_ROLLED
  for (; sums != fours_end; sums += 4, weights += 4 * depth)
    multiply_natural(weights, input, depth, sums);
#endif
  CRIMP_ROLLED
  for (; sums != end; ++sums, weights += depth)
    *sums = multiply_row(weights, input, depth);
}
