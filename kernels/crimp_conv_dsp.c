/* Convolution's inner loops for the DSP instructions of Cortex-M4, M7 and M33.
   The four patches alternate in pairs of 16-bit numbers. */

#include "crimp_conv.h"

#if defined(CRIMP_DSP) && !defined(CRIMP_HELIUM)

void crimp_clear_patches(const crimp_conv_work *work) { (void)work; }

void crimp_set_patch(const crimp_conv_work *work, uint32_t pixel,
                     const int8_t *inputs) {
  crimp_word *patch = (crimp_word *)work->patches + pixel;
  const int8_t *const end = inputs + work->depth;
  if (work->depth % 8 != 0) {
    const int32_t word = crimp_load(inputs);
    patch[0] = crimp_even_bytes(word), patch[4] = crimp_odd_bytes(word);
    inputs += 4, patch += 8;
  }
  for (; inputs != end; inputs += 8, patch += 16) {
    const int32_t first = crimp_load(inputs), second = crimp_load(inputs + 4);
    patch[0] = crimp_even_bytes(first), patch[4] = crimp_odd_bytes(first);
    patch[8] = crimp_even_bytes(second), patch[12] = crimp_odd_bytes(second);
  }
}

/* clang-format off */

/* Two weights of each channel by two inputs of each pixel: 16 products in 13
   instructions of 4 bytes. FIRST makes the sums, and NEXT adds to them. */
#define FIRST(sum, x, w) "smuad " sum ", " x ", " w "\n"
#define NEXT(sum, x, w) "smlad " sum ", " x ", " w ", " sum "\n"
#define STEP(MULTIPLY)                                                         \
  "ldr lr, [r0], #4\n"                                                         \
  "sxtb16 r12, lr\n"                                                           \
  "sxtb16 lr, lr, ror #8\n"                                                    \
  "ldrd r2, r3, [r1], #8\n"                                                    \
  MULTIPLY("r4", "r2", "r12") MULTIPLY("r8", "r2", "lr")                       \
  MULTIPLY("r5", "r3", "r12") MULTIPLY("r9", "r3", "lr")                       \
  "ldrd r2, r3, [r1], #8\n"                                                    \
  MULTIPLY("r6", "r2", "r12") MULTIPLY("r10", "r2", "lr")                      \
  MULTIPLY("r7", "r3", "r12") MULTIPLY("r11", "r3", "lr")

typedef struct {
  const void *patches, *patches_end;
  crimp_word *sums, *sums_end;
} crimp_bounds;

/* Fills the sums, four for each channel. This takes all 14 registers, which no
   compiler manages. The loop is unrolled for 16 weights, and is entered where
   the rest come out even. The stack holds `bounds`, and then that entry. */
__attribute__((naked, noinline)) static void
multiply_pairs(__attribute__((unused)) const int8_t *weights,
               __attribute__((unused)) const crimp_bounds *bounds) {
  __asm__(
      "push {r4-r11, lr}\n"
      "ldm r1, {r4-r7}\n"
      /* r2 = the groups of 4 weights, but for the first */
      "sub r2, r5, r4\n"
      "lsrs r2, r2, #5\n"
      "subs r2, r2, #1\n"
      "adr.w r8, 3f\n"
      "beq 0f\n"
      "negs r2, r2\n"
      "and r2, r2, #3\n"
      "movs r3, #104\n"
      "adr.w r8, 2f\n"
      "mla r8, r2, r3, r8\n"
      "0: orr r8, r8, #1\n"
      "push {r4-r8}\n"

      "1: ldr r1, [sp]\n"
      STEP(FIRST) STEP(NEXT)
      "ldr r2, [sp, #16]\n"
      "bx r2\n"
      "2:\n"
      ".rept 8\n" STEP(NEXT) ".endr\n"
      "ldr r2, [sp, #4]\n"
      "cmp r1, r2\n"
      "bne 2b\n"
      "3: ldrd r2, r3, [sp, #8]\n"
      "stm r2!, {r4-r11}\n"
      "str r2, [sp, #8]\n"
      "cmp r2, r3\n"
      "bne 1b\n"

      "add sp, #20\n"
      "pop {r4-r11, pc}\n");
}

/* clang-format on */

CRIMP_APART void narrow_four_pixels(const crimp_conv_work *work,
                                    const crimp_channels *channels,
                                    uint32_t count, int8_t *output) {
  const crimp_word *sums = work->sums;
  const int32_t *biases = channels->bias, *multipliers = channels->multiplier;
  const int8_t *shifts = channels->shift;
  const int8_t *const end = shifts + count;
  const int32_t zero = crimp_rounded_zero(work->range);
  const uint32_t stride = work->stride;
  do {
    const int32_t bias = *biases++, multiplier = *multipliers++,
                  shift = *shifts++;
    output[stride] = crimp_narrow(sums[1] + bias, multiplier, shift, zero);
    output[2 * stride] = crimp_narrow(sums[2] + bias, multiplier, shift, zero);
    output[3 * stride] = crimp_narrow(sums[3] + bias, multiplier, shift, zero);
    *output++ = crimp_narrow(sums[0] + bias, multiplier, shift, zero);
    sums += 4;
  } while (shifts != end);
}

void crimp_multiply_patches(const crimp_conv_work *work, const int8_t *weights,
                            const crimp_channels *channels, uint32_t count,
                            uint32_t pixels, int8_t *output) {
  crimp_bounds bounds;
  bounds.patches = work->patches;
  bounds.patches_end =
      (const crimp_half *)work->patches + CRIMP_PIXELS * work->depth;
  bounds.sums = work->sums;
  bounds.sums_end = work->sums + CRIMP_PIXELS * crimp_round_up(count, 2);
  multiply_pairs(weights, &bounds);
  /* A compiler cannot see into the assembly. */
  __asm__ volatile("" : : "r"(&bounds) : "memory");

  if (pixels == CRIMP_PIXELS) {
    narrow_four_pixels(work, channels, count, output);
    return;
  }
  const int32_t zero = crimp_rounded_zero(work->range);
  for (uint32_t pixel = 0; pixel < pixels;
       ++pixel, output += pixel < pixels ? work->stride : 0)
    for (uint32_t channel = 0; channel < count; ++channel)
      output[channel] = crimp_narrow(
          work->sums[CRIMP_PIXELS * channel + pixel] + channels->bias[channel],
          channels->multiplier[channel], channels->shift[channel], zero);
}

#endif
