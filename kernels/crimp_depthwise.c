/* Depthwise convolution. The taps that lie inside the input are listed once for
   all the pixels that have the same ones, so that padding costs nothing. */

#include "crimp_scaling.h"
#include "crimp_window.h"

/* Offsets, of which the scratch holds a pair for each tap. */
typedef struct CRIMP_MAY_ALIAS {
  uint32_t input, weights;
} crimp_tap;

typedef struct {
  const crimp_tap *taps, *taps_end;
  const int8_t *weights;
  crimp_channels channels;
  uint32_t count;
  int32_t offset, rounded_zero;
} crimp_depthwise_work;

CRIMP_APART crimp_tap *list_taps(const crimp_window *window,
                                 const crimp_span *y, const crimp_span *x,
                                 crimp_tap *tap) {
  const uint32_t channels = window->input.channels;
  const uint32_t step = window->x.dilation * channels;
  uint32_t place = y->start;
  for (uint32_t row = y->skipped; row < y->skipped + y->count; ++row) {
    uint32_t input = place * crimp_row_bytes(&window->input);
    uint32_t weights = (row * window->x.size + x->skipped) * channels;
    CRIMP_ROLLED
    for (uint32_t left = x->count; left != 0; --left, ++tap) {
      tap->input = input, tap->weights = weights;
      input += step, weights += channels;
    }
    place = crimp_next_row(window, place);
  }
  return tap;
}

/* Each form computes whole blocks of one pixel's channels, and returns how many
   channels that was. */
#if defined(CRIMP_HELIUM)

/* The even channels are in one vector, and the odd ones in another. */
CRIMP_INLINE int32x4x2_t add_tap(int32x4x2_t sums, const int8_t *input,
                                 const int8_t *weights, int16_t offset) {
  const int16x8_t x = vaddq_n_s16(vldrbq_s16(input), offset);
  const int16x8_t w = vldrbq_s16(weights);
  sums.val[0] = vaddq_s32(sums.val[0], vmullbq_int_s16(x, w));
  sums.val[1] = vaddq_s32(sums.val[1], vmulltq_int_s16(x, w));
  return sums;
}

CRIMP_INLINE void narrow_eight(const crimp_depthwise_work *work,
                               int32x4x2_t sums, uint32_t c, int8_t *output) {
  const int32_t zero = work->rounded_zero >> 1;
  const int32x4x2_t multipliers = vld2q_s32(work->channels.multiplier + c);
  const int16x8_t shifts = vldrbq_s16(work->channels.shift + c);
  int16x8_t both =
      vqmovnbq_s32(shifts, crimp_narrow_four(sums.val[0], multipliers.val[0],
                                             vmovlbq_s16(shifts), zero));
  both = vqmovntq_s32(both, crimp_narrow_four(sums.val[1], multipliers.val[1],
                                              vmovltq_s16(shifts), zero));
  vstrbq_s16(output + c, vreinterpretq_s16_s8(
                             vqmovnbq_s16(vreinterpretq_s8_s16(both), both)));
}

/* Computes one or two runs of 8 channels from `c` on. */
CRIMP_INLINE void compute_block(const crimp_depthwise_work *work,
                                const int8_t *input, int8_t *output, uint32_t c,
                                int is_double) {
  const int16_t offset = (int16_t)work->offset;
  int32x4x2_t low = vld2q_s32(work->channels.bias + c);
  int32x4x2_t high = is_double ? vld2q_s32(work->channels.bias + c + 8) : low;
  const int8_t *const from = input + c, *const by = work->weights + c;
  const crimp_tap *tap = work->taps;
  CRIMP_ROLLED
  for (uint32_t left = (uint32_t)(work->taps_end - tap); left != 0;
       --left, ++tap) {
    low = add_tap(low, from + tap->input, by + tap->weights, offset);
    if (is_double)
      high =
          add_tap(high, from + tap->input + 8, by + tap->weights + 8, offset);
  }
  narrow_eight(work, low, c, output);
  if (is_double)
    narrow_eight(work, high, c + 8, output);
}

CRIMP_APART uint32_t compute_blocks(const crimp_depthwise_work *shared,
                                    const int8_t *input, int8_t *output) {
  /* A copy shows a compiler that no output changes it. */
  const crimp_depthwise_work work = *shared;
  uint32_t c = 0;
  CRIMP_ROLLED
  for (; c + 16 <= work.count; c += 16)
    compute_block(&work, input, output, c, 1);
  if (c + 8 > work.count)
    return c;
  compute_block(&work, input, output, c, 0);
  return c + 8;
}

#elif defined(CRIMP_DSP)

/* clang-format off */

#define TAP                                                                    \
  "ldrd r8, r9, [r12], #8\n"                                                   \
  "ldr r8, [r1, r8]\n"                                                         \
  "ldr r9, [r2, r9]\n"                                                         \
  "sxtab16 r10, r3, r8\n"                                                      \
  "sxtb16 r11, r9\n"                                                           \
  "smlabb r4, r10, r11, r4\n"                                                  \
  "smlatt r6, r10, r11, r6\n"                                                  \
  "sxtab16 r10, r3, r8, ror #8\n"                                              \
  "sxtb16 r11, r9, ror #8\n"                                                   \
  "smlabb r5, r10, r11, r5\n"                                                  \
  "smlatt r7, r10, r11, r7\n"

/* As crimp_narrow, with the shifts in r12 and the rounded zero in lr. */
#define NARROW(sum, multiplier, turn)                                          \
  "lsls " sum ", " sum ", #1\n"                                                \
  "asrs r3, " sum ", #31\n"                                                    \
  "smmlar " sum ", " sum ", " multiplier ", r3\n"                              \
  turn                                                                         \
  "asr " sum ", " sum ", r12\n"                                                \
  "add " sum ", lr\n"                                                          \
  "ssat " sum ", #8, " sum ", asr #1\n"

/* The fields are in the order that the assembly reads them. */
typedef struct {
  uint32_t offsets;
  const crimp_tap *taps, *taps_end;
  const int32_t *bias, *multiplier;
  const int8_t *shift;
  int8_t *output, *output_end;
  int32_t rounded_zero;
  uint32_t odd_taps;
} crimp_cursor;

/* There is at least one block of 4 channels, and one tap. The loop over taps is
   unrolled by three. */
CRIMP_NAKED void compute_fours(CRIMP_UNNAMED crimp_cursor *cursor,
                               CRIMP_UNNAMED const int8_t *input,
                               CRIMP_UNNAMED const int8_t *weights) {
  __asm__(
      "push {r4-r11, lr}\n"
      "1: ldm r0, {r3, r12, lr}\n"
      "ldr r8, [r0, #12]\n"
      "ldm r8!, {r4-r7}\n"
      "str r8, [r0, #12]\n"
      /* The first round has what is left over from threes. */
      "ldr r8, [r0, #36]\n"
      "cmp r8, #1\n"
      "beq 4f\n"
      "bhi 3f\n"
      "2:\n" TAP
      "3:\n" TAP
      "4:\n" TAP
      "cmp r12, lr\n"
      "bne 2b\n"

      "ldrd r3, lr, [r0, #16]\n"
      "ldm r3!, {r8-r11}\n"
      "ldr r12, [lr], #4\n"
      "strd r3, lr, [r0, #16]\n"
      "ldr lr, [r0, #32]\n"
      NARROW("r4", "r8", "")
      NARROW("r5", "r9", "lsr r12, r12, #8\n")
      NARROW("r6", "r10", "lsr r12, r12, #8\n")
      NARROW("r7", "r11", "lsr r12, r12, #8\n")
      "ldrd r8, r9, [r0, #24]\n"
      "strb r5, [r8, #1]\n"
      "strb r6, [r8, #2]\n"
      "strb r7, [r8, #3]\n"
      "strb r4, [r8], #4\n"
      "str r8, [r0, #24]\n"
      "adds r1, #4\n"
      "adds r2, #4\n"
      "cmp r8, r9\n"
      "bne 1b\n"
      "pop {r4-r11, pc}\n");
}

/* clang-format on */

CRIMP_INLINE uint32_t compute_blocks(const crimp_depthwise_work *work,
                                     const int8_t *input, int8_t *output) {
  const uint32_t end = work->count / 4 * 4;
  const uint32_t taps = (uint32_t)(work->taps_end - work->taps);
  crimp_cursor cursor = {(uint16_t)work->offset * 0x10001U,
                         work->taps,
                         work->taps_end,
                         work->channels.bias,
                         work->channels.multiplier,
                         work->channels.shift,
                         output,
                         output + end,
                         work->rounded_zero,
                         taps % 3};
  if (end == 0 || taps == 0)
    return 0;
  compute_fours(&cursor, input, work->weights);
  CRIMP_ASSEMBLY_USES(&cursor);
  return end;
}

#elif defined(CRIMP_AVX2)

/* Computes 16 channels from `c` on, or else 8. */
CRIMP_INLINE void compute_block(const crimp_depthwise_work *work,
                                const int8_t *input, int8_t *output, size_t c,
                                int is_double) {
  const __m256i offset = _mm256_set1_epi16((int16_t)work->offset);
  const size_t bytes = is_double ? 16 : 8;
  crimp_lanes low = {0}, high = {0};
  for (const crimp_tap *tap = work->taps; tap != work->taps_end; ++tap) {
    const __m128i *const x = (const __m128i *)(const void *)(input + c +
                                                             tap->input),
                         *const w =
                             (const __m128i *)(const void *)(work->weights + c +
                                                             tap->weights);
    /* A product fits 16 bits. */
    const __m256i products = _mm256_mullo_epi16(
        _mm256_add_epi16(_mm256_cvtepi8_epi16(is_double ? _mm_loadu_si128(x)
                                                        : _mm_loadl_epi64(x)),
                         offset),
        _mm256_cvtepi8_epi16(is_double ? _mm_loadu_si128(w)
                                       : _mm_loadl_epi64(w)));
    low += (crimp_lanes)_mm256_cvtepi16_epi32(_mm256_castsi256_si128(products));
    high += (crimp_lanes)_mm256_cvtepi16_epi32(
        _mm256_extracti128_si256(products, 1));
  }
  for (size_t i = c; i < c + bytes; i += 8, low = high)
    crimp_narrow_eight(
        _mm256_add_epi32((__m256i)low,
                         crimp_load_vector(work->channels.bias + i)),
        crimp_load_vector(work->channels.multiplier + i),
        work->channels.shift + i, work->rounded_zero, output + i);
}

CRIMP_INLINE uint32_t compute_blocks(const crimp_depthwise_work *work,
                                     const int8_t *input, int8_t *output) {
  uint32_t c = 0;
  for (; c + 16 <= work->count; c += 16)
    compute_block(work, input, output, c, 1);
  for (; c + 8 <= work->count; c += 8)
    compute_block(work, input, output, c, 0);
  return c;
}

#elif defined(CRIMP_VECTOR)

CRIMP_INLINE void compute_block(const crimp_depthwise_work *work,
                                const int8_t *input, int8_t *output,
                                uint32_t first, uint32_t count) {
  const int16_t offset = (int16_t)work->offset;
  int32_t sums[32];
  for (size_t i = 0; i < count; ++i)
    sums[i] = 0;
  for (const crimp_tap *tap = work->taps; tap != work->taps_end; ++tap) {
    const int8_t *const from = input + first + tap->input, *const by =
                                                               work->weights +
                                                               first +
                                                               tap->weights;
    /* A product fits 16 bits. */
    for (size_t i = 0; i < count; ++i)
      sums[i] += (int16_t)((int16_t)(from[i] + offset) * by[i]);
  }
  crimp_narrow_all(sums, &work->channels, first, count, work->rounded_zero,
                   output + first);
}

CRIMP_INLINE uint32_t compute_blocks(const crimp_depthwise_work *work,
                                     const int8_t *input, int8_t *output) {
  uint32_t c = 0;
  for (; c + 32 <= work->count; c += 32)
    compute_block(work, input, output, c, 32);
  for (; c + 16 <= work->count; c += 16)
    compute_block(work, input, output, c, 16);
  for (; c + 8 <= work->count; c += 8)
    compute_block(work, input, output, c, 8);
  return c;
}

#else

CRIMP_INLINE uint32_t compute_blocks(const crimp_depthwise_work *work,
                                     const int8_t *input, int8_t *output) {
  const uint32_t end = work->count / 4 * 4;
  const int32_t offset = work->offset;
  for (uint32_t c = 0; c < end; c += 4) {
    int32_t sums[4] = {0, 0, 0, 0};
    for (const crimp_tap *tap = work->taps; tap != work->taps_end; ++tap) {
      const int8_t *const from = input + c + tap->input, *const by =
                                                             work->weights + c +
                                                             tap->weights;
      sums[0] += (from[0] + offset) * by[0];
      sums[1] += (from[1] + offset) * by[1];
      sums[2] += (from[2] + offset) * by[2];
      sums[3] += (from[3] + offset) * by[3];
    }
    for (uint32_t i = c; i < c + 4; ++i)
      output[i] = crimp_narrow(sums[i - c] + work->channels.bias[i],
                               work->channels.multiplier[i],
                               work->channels.shift[i], work->rounded_zero);
  }
  return end;
}

#endif

CRIMP_APART void compute_rest(const crimp_depthwise_work *work,
                              const int8_t *input, int8_t *output,
                              uint32_t first) {
  CRIMP_ROLLED
  for (uint32_t c = first; c < work->count; ++c) {
    int32_t sum = work->channels.bias[c];
    CRIMP_ROLLED
    for (const crimp_tap *tap = work->taps; tap != work->taps_end; ++tap)
      sum += (input[tap->input + c] + work->offset) *
             work->weights[tap->weights + c];
    output[c] = crimp_narrow(sum, work->channels.multiplier[c],
                             work->channels.shift[c], work->rounded_zero);
  }
}

void crimp_depthwise(const crimp_window *layer, const int8_t *weights,
                     const int32_t *params, const int8_t *input, int8_t *output,
                     void *scratch, crimp_rows rows) {
  if (rows.first == rows.end)
    return;
  crimp_depthwise_work work;
  work.taps = work.taps_end = (crimp_tap *)scratch;
  work.weights = weights;
  work.count = layer->output.channels;
  work.channels = crimp_find_channels(params, work.count, 0);
  work.offset = -layer->range.input_zero;
  work.rounded_zero = crimp_rounded_zero(layer->range);

  for (uint32_t row = rows.first; row < rows.end; ++row) {
    const crimp_span y = crimp_clip_row(layer, row);
    int8_t *const line = crimp_output_row(layer, output, row);
    int is_whole = 0;
    for (uint32_t column = 0; column < layer->output.width; ++column) {
      const crimp_span x = crimp_clip(&layer->x, column, layer->input.width);
      if (!is_whole || x.count != layer->x.size) {
        work.taps_end = list_taps(layer, &y, &x, (crimp_tap *)scratch);
        is_whole = x.count == layer->x.size;
      }
      const int8_t *const from = input + x.start * work.count;
      int8_t *const to = line + column * work.count;
      const uint32_t done = compute_blocks(&work, from, to);
      if (done != work.count)
        compute_rest(&work, from, to, done);
    }
    if (crimp_needs_limit(layer->range))
      crimp_limit(line, crimp_row_bytes(&layer->output), layer->range);
  }
}
