/* Convolution's inner loops for the DSP instructions of Cortex-M4, M7 and M33.
 */

#include "crimp_conv.h"

#if defined(CRIMP_DSP) && !defined(CRIMP_HELIUM)

void crimp_clear_patches(const crimp_conv_work *work) { (void)work; }

/* The fields are in the order that the assembly reads them. */
typedef struct {
  const void *patches, *patches_end;
  crimp_word *sums, *sums_end;
} crimp_bounds;

typedef struct {
  const crimp_word *sums;
  const int32_t *bias, *multiplier;
  const int8_t *shift;
  int8_t *output;
  uint32_t stride;
  int32_t rounded_zero;
} crimp_cursor;

/* clang-format off */

/* Two weights of each channel by two inputs of each pixel: 16 products in 13
   instructions of 4 bytes, or 12 if fused. FIRST makes the sums, and NEXT adds
   to them. */
#define FIRST(sum, x, w) "smuad " sum ", " x ", " w "\n"
#define NEXT(sum, x, w) "smlad " sum ", " x ", " w ", " sum "\n"
#define STEP(MULTIPLY, WIDEN)                                                  \
  "ldr lr, [r0], #4\n"                                                         \
  "sxtb16 r12, lr\n"                                                           \
  WIDEN                                                                        \
  "ldrd r2, r3, [r1], #8\n"                                                    \
  MULTIPLY("r4", "r2", "r12") MULTIPLY("r8", "r2", "lr")                       \
  MULTIPLY("r5", "r3", "r12") MULTIPLY("r9", "r3", "lr")                       \
  "ldrd r2, r3, [r1], #8\n"                                                    \
  MULTIPLY("r6", "r2", "r12") MULTIPLY("r10", "r2", "lr")                      \
  MULTIPLY("r7", "r3", "r12") MULTIPLY("r11", "r3", "lr")

/* Fills the sums, four for each channel. This takes all 14 registers, which no
   compiler manages. The loop is unrolled for GROUPS of 4 weights, and is entered
   where the rest come out even. The stack holds the bounds, and then that entry. */
#define MULTIPLY_PAIRS(GROUPS, GROUP_BYTES, WIDEN, FINISH)                     \
  ".p2align 2\n" /* An assembler takes that for granted in "adr". */           \
  "push {r4-r11, lr}\n"                                                        \
  "ldm r1, {r4-r7}\n"                                                          \
  /* r2 = the groups, but for the first */                                     \
  "sub r2, r5, r4\n"                                                           \
  "lsrs r2, r2, #5\n"                                                          \
  "subs r2, r2, #1\n"                                                          \
  "adr.w r8, 3f\n"                                                             \
  "beq 0f\n"                                                                   \
  "negs r2, r2\n"                                                              \
  "and r2, r2, #" GROUPS " - 1\n"                                              \
  "movs r3, #" GROUP_BYTES "\n"                                                \
  "adr.w r8, 2f\n"                                                             \
  "mla r8, r2, r3, r8\n"                                                       \
  "0: orr r8, r8, #1\n"                                                        \
  "push {r4-r8}\n"                                                             \
  "1: ldr r1, [sp]\n"                                                          \
  STEP(FIRST, WIDEN) STEP(NEXT, WIDEN)                                         \
  "ldr pc, [sp, #16]\n"                                                        \
  "2:\n"                                                                       \
  ".rept 2 * " GROUPS "\n" STEP(NEXT, WIDEN) ".endr\n"                         \
  "ldr r2, [sp, #4]\n"                                                         \
  "cmp r1, r2\n"                                                               \
  "bne 2b\n"                                                                   \
  "3:\n" FINISH                                                                \
  "ldrd r2, r3, [sp, #8]\n"                                                    \
  "stm r2!, {r4-r11}\n"                                                        \
  "str r2, [sp, #8]\n"                                                         \
  "cmp r2, r3\n"                                                               \
  "bne 1b\n"                                                                   \
  "add sp, #20\n"                                                              \
  "pop {r4-r11, pc}\n"

CRIMP_NAKED void multiply_pairs(CRIMP_UNNAMED const int8_t *weights,
                                CRIMP_UNNAMED const crimp_bounds *bounds) {
  __asm__(MULTIPLY_PAIRS("2", "104", "sxtb16 lr, lr, ror #8\n", ""));
}

/* The second sum of a pair is 256 times its own, plus the first. */
#define UNFUSE(second, first)                                                  \
  "sub " second ", " first "\n"                                                \
  "asr " second ", " second ", #8\n"

CRIMP_NAKED void multiply_fused(CRIMP_UNNAMED const int8_t *weights,
                                CRIMP_UNNAMED const crimp_bounds *bounds) {
  __asm__(MULTIPLY_PAIRS("4", "96", "", UNFUSE("r8", "r4") UNFUSE("r9", "r5")
                                        UNFUSE("r10", "r6") UNFUSE("r11", "r7")));
}

/* As crimp_narrow, with twice the bias in r8, the multiplier in r9 and the shift
   in r10. Where a ReLU follows, it does not matter how negative sums round. */
#define WITH_SIGN(sum)                                                         \
  "asr lr, " sum ", #31\n"                                                     \
  "smmlar " sum ", " sum ", r9, lr\n"
#define WITHOUT_SIGN(sum) "smmulr " sum ", " sum ", r9\n"
#define NARROW(sum, MULTIPLY)                                                  \
  "add " sum ", r8, " sum ", lsl #1\n"                                         \
  MULTIPLY(sum)                                                                \
  "asr " sum ", " sum ", r10\n"                                                \
  "add " sum ", r6\n"                                                          \
  "ssat " sum ", #8, " sum ", asr #1\n"
#define NARROW_CHANNELS(MULTIPLY)                                              \
  "1: ldr r8, [r1], #4\n"                                                      \
  "ldr r9, [r2], #4\n"                                                         \
  "ldrb r10, [r3], #1\n"                                                       \
  "lsl r8, r8, #1\n"                                                           \
  "ldrd r11, r12, [r0, #8]\n"                                                  \
  NARROW("r11", MULTIPLY) NARROW("r12", MULTIPLY)                              \
  "add lr, r4, r5\n"                                                           \
  "strb r11, [r4, r5, lsl #1]\n"                                               \
  "strb r12, [lr, r5, lsl #1]\n"                                               \
  "ldrd r11, r12, [r0], #16\n"                                                 \
  NARROW("r11", MULTIPLY) NARROW("r12", MULTIPLY)                              \
  "strb r12, [r4, r5]\n"                                                       \
  "strb r11, [r4], #1\n"                                                       \
  "subs r7, #1\n"                                                              \
  "bne 1b\n"                                                                   \
  "pop {r4-r11, pc}\n"

CRIMP_NAKED void narrow_four_pixels(CRIMP_UNNAMED const crimp_cursor *cursor,
                                    CRIMP_UNNAMED uint32_t count) {
  __asm__("push {r4-r11, lr}\n"
          "mov r7, r1\n"
          "ldm r0, {r0-r6}\n"
          "cmn r6, #255\n"
          "beq 2f\n"
          NARROW_CHANNELS(WITH_SIGN)
          "2:\n"
          NARROW_CHANNELS(WITHOUT_SIGN));
}

/* clang-format on */

/* Pairs the inputs as 0 with 1 and 2 with 3. */
static void restore_order(const crimp_bounds *bounds) {
  CRIMP_ROLLED
  for (crimp_half *four = (crimp_half *)bounds->patches;
       four != bounds->patches_end; four += 16) {
    for (crimp_half *pair = four; pair != four + 8; pair += 2) {
      const int16_t third = pair[1];
      pair[1] = pair[8];
      pair[8] = third;
    }
  }
}

CRIMP_APART void narrow_few_pixels(const crimp_cursor *at, uint32_t count,
                                   uint32_t pixels) {
  CRIMP_ROLLED
  for (uint32_t pixel = 0; pixel < pixels; ++pixel) {
    const crimp_cursor own = *at;
    int8_t *const output = own.output + pixel * own.stride;
    CRIMP_ROLLED
    for (uint32_t c = 0; c < count; ++c)
      output[c] =
          crimp_narrow(own.sums[CRIMP_PIXELS * c + pixel] + own.bias[c],
                       own.multiplier[c], own.shift[c], own.rounded_zero);
  }
}

void crimp_multiply_patches(const crimp_conv_work *work, const int8_t *weights,
                            const crimp_channels *channels, uint32_t count,
                            uint32_t pixels, int8_t *output) {
  crimp_bounds bounds = {work->patches, crimp_find_input(work, 0, work->depth),
                         work->sums, NULL};
  crimp_cursor cursor = {work->sums,
                         channels->bias,
                         channels->multiplier,
                         channels->shift,
                         output,
                         work->stride,
                         crimp_rounded_zero(work->range)};
  if (work->order == CRIMP_NATURAL_ORDER)
    restore_order(&bounds);
  for (;; count -= CRIMP_CHUNK, weights += CRIMP_CHUNK * work->depth) {
    const uint32_t chunk = crimp_least(count, CRIMP_CHUNK);
    bounds.sums_end = bounds.sums + CRIMP_PIXELS * crimp_round_up(chunk, 2);
    (work->order == CRIMP_FUSED_ORDER ? multiply_fused
                                      : multiply_pairs)(weights, &bounds);
    CRIMP_ASSEMBLY_USES(&bounds);
    if (pixels == CRIMP_PIXELS)
      narrow_four_pixels(&cursor, chunk);
    else
      narrow_few_pixels(&cursor, chunk, pixels);
    CRIMP_ASSEMBLY_USES(&cursor);
    if (count == chunk)
      return;
    cursor.bias += CRIMP_CHUNK, cursor.multiplier += CRIMP_CHUNK;
    cursor.shift += CRIMP_CHUNK, cursor.output += CRIMP_CHUNK;
  }
}

#endif
