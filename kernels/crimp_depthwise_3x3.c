/* The usual depthwise convolution, in the form that suits Helium. Padding is a
   pixel of the input's zero point in the scratch, so every window is whole. */

#include "crimp_scaling.h"
#include "crimp_window.h"

#define TAPS 9
#define BLOCK 16
/* Of `params`, for one block. */
#define BLOCK_WORDS 36

/* The fields are in the order that the assembly reads them. */
typedef struct {
  const int32_t *params;
  const int8_t *weights;
  uint32_t channels;
  /* From the end of one pixel's last block to the start of the next pixel. */
  int32_t input_gap, output_gap;
  uint32_t pixels;
  int32_t zero;
  const int8_t *taps[TAPS];
} crimp_depthwise_run;

#ifdef CRIMP_HELIUM

/* clang-format off */

/* The products of even channels go to q6, and those of odd ones to q4. */
#define FIRST(tap)                                                             \
  "vldrb.8 q4, [" tap "], #16\n"                                               \
  "vldrb.8 q5, [r12], #16\n"                                                   \
  "vmullb.s8 q6, q4, q5\n"                                                     \
  "vmullt.s8 q4, q4, q5\n"
/* Two products fit 16 bits. */
#define SECOND(tap)                                                            \
  "vldrb.8 q7, [r12], #16\n"                                                   \
  "vldrb.8 q5, [" tap "]\n"                                                    \
  "vmullb.s8 q5, q5, q7\n"                                                     \
  "vadd.i16 q6, q6, q5\n"                                                      \
  "vldrb.8 q5, [" tap "], #16\n"                                               \
  "vmullt.s8 q5, q5, q7\n"                                                     \
  "vadd.i16 q4, q4, q5\n"
/* Channel c is summed in q0 to q3, by c % 4. */
#define ADD(sums, WIDEN, products)                                             \
  WIDEN " q5, " products "\n"                                                  \
  "vadd.i32 " sums ", " sums ", q5\n"
#define ADD_ALL                                                                \
  ADD("q0", "vmovlb.s16", "q6") ADD("q2", "vmovlt.s16", "q6")                  \
  ADD("q1", "vmovlb.s16", "q4") ADD("q3", "vmovlt.s16", "q4")
#define PAIR(first, second) FIRST(first) SECOND(second) ADD_ALL
/* As crimp_narrow_four. A shift is the low byte of a lane of q6. */
#define SCALE(sums)                                                            \
  "vldrw.32 q4, [r0], #16\n"                                                   \
  "vshr.s32 q5, " sums ", #31\n"                                               \
  "vqrdmulh.s32 " sums ", " sums ", q4\n"                                      \
  "vadd.i32 " sums ", " sums ", q5\n"                                          \
  "vrshl.s32 " sums ", " sums ", q6\n"
#define NEXT_SHIFTS "vshr.u32 q6, q6, #8\n"

/* Every tap has a register of its own, which leaves none for a compiler. The
   stack holds the first six fields of `run`. */
CRIMP_NAKED void compute_run(CRIMP_UNNAMED const crimp_depthwise_run *run,
                             CRIMP_UNNAMED int8_t *output) {
  __asm__("push {r4-r11, lr}\n"
          "vpush {d8-d15}\n"
          "ldm r0!, {r2-r7}\n"
          "push {r2-r7}\n"
          "ldm r0, {r2-r11}\n"
          "1: ldm sp, {r0, r12, lr}\n"
          "dlstp.8 lr, lr\n"
          "2:\n"
          ".irp sums, q0, q1, q2, q3\n"
          "vldrw.32 \\sums, [r0], #16\n"
          ".endr\n"
          PAIR("r3", "r4") PAIR("r5", "r6") PAIR("r7", "r8") PAIR("r9", "r10")
          FIRST("r11") ADD_ALL
          "vldrw.32 q6, [r0], #16\n"
          SCALE("q0") NEXT_SHIFTS SCALE("q1") NEXT_SHIFTS
          SCALE("q2") NEXT_SHIFTS SCALE("q3")
          "vqmovnb.s32 q0, q0\n"
          "vqmovnt.s32 q0, q2\n"
          "vqmovnb.s32 q1, q1\n"
          "vqmovnt.s32 q1, q3\n"
          "vqadd.s16 q0, q0, r2\n"
          "vqadd.s16 q1, q1, r2\n"
          "vqmovnb.s16 q0, q0\n"
          "vqmovnt.s16 q0, q1\n"
          "vstrb.8 q0, [r1], #16\n"
          "letp lr, 2b\n"
          "ldrd r0, r12, [sp, #12]\n"
          "add r1, r12\n"
          "cbz r0, 3f\n"
          ".irp tap, r3, r4, r5, r6, r7, r8, r9, r10, r11\n"
          "add \\tap, r0\n"
          ".endr\n"
          "3: ldr r0, [sp, #20]\n"
          "subs r0, #1\n"
          "str r0, [sp, #20]\n"
          "bne 1b\n"
          "add sp, #24\n"
          "vpop {d8-d15}\n"
          "pop {r4-r11, pc}\n");
}

/* clang-format on */

#else

static void compute_run(const crimp_depthwise_run *run, int8_t *output) {
  const ptrdiff_t step =
      (ptrdiff_t)crimp_round_up(run->channels, BLOCK) + run->input_gap;
  for (ptrdiff_t pixel = 0; pixel < (ptrdiff_t)run->pixels; ++pixel) {
    for (ptrdiff_t c = 0; c < (ptrdiff_t)run->channels; ++c) {
      const int32_t *const params = run->params + c / BLOCK * BLOCK_WORDS;
      const int8_t *const weights =
          run->weights + c / BLOCK * TAPS * BLOCK + c % BLOCK;
      const int8_t *const shifts = (const int8_t *)(params + BLOCK);
      const ptrdiff_t own = c % 4 * 4 + c % BLOCK / 4;
      int32_t sum = params[own];
      for (ptrdiff_t tap = 0; tap < TAPS; ++tap)
        sum += run->taps[tap][pixel * step + c] * weights[tap * BLOCK];
      *output++ = crimp_narrow(sum, params[BLOCK + 4 + own],
                               -shifts[c % BLOCK] - 1, 2 * run->zero + 1);
    }
  }
}

#endif

void crimp_depthwise_3x3(const crimp_window *layer, const int8_t *weights,
                         const int32_t *params, const int8_t *input,
                         int8_t *output, void *scratch, crimp_rows rows) {
  if (rows.first == rows.end)
    return;
  const uint32_t channels = layer->input.channels;
  const int8_t *const padding = (const int8_t *)scratch;
  crimp_set_words(scratch, layer->range.input_zero, channels);
  crimp_depthwise_run run;
  run.params = params;
  run.weights = weights;
  /* Where a block holds several pixels, so do the weights. */
  const uint32_t merged =
      layer->x.stride == 1 && BLOCK % channels == 0 ? BLOCK / channels : 1;
  const int32_t blocks_end = (int32_t)crimp_round_up(channels, BLOCK);
  run.input_gap = (int32_t)(layer->x.stride * merged * channels) - blocks_end;
  run.output_gap = (int32_t)(merged * channels) - blocks_end;
  run.zero = layer->range.output_zero;
  const crimp_span whole =
      crimp_find_whole(&layer->x, layer->output.width, layer->input.width);

  for (uint32_t row = rows.first; row < rows.end; ++row) {
    const crimp_span y = crimp_clip_row(layer, row);
    int8_t *const to = crimp_output_row(layer, output, row);
    const int8_t *lines[3] = {NULL, NULL, NULL};
    CRIMP_ROLLED
    for (uint32_t line = 0, place = y.start; line < y.count;
         ++line, place = crimp_next_row(layer, place))
      lines[y.skipped + line] = input + place * crimp_row_bytes(&layer->input);
    for (uint32_t column = 0, taken = 0; column < layer->output.width;
         column += taken) {
      const int is_run =
          y.count == 3 && column == whole.skipped && whole.count >= merged;
      run.pixels = is_run ? whole.count / merged : 1;
      run.channels = is_run ? merged * channels : channels;
      taken = is_run ? run.pixels * merged : 1;
      for (uint32_t tap = 0; tap < 3; ++tap) {
        const uint32_t x = column * layer->x.stride + tap - layer->x.padding;
        for (uint32_t line = 0; line < 3; ++line)
          run.taps[3 * line + tap] = x < layer->input.width && lines[line]
                                         ? lines[line] + x * channels
                                         : padding;
      }
      compute_run(&run, to + column * channels);
#ifdef CRIMP_HELIUM
      CRIMP_ASSEMBLY_USES(&run);
#endif
    }
    if (crimp_needs_limit(layer->range))
      crimp_limit(to, crimp_row_bytes(&layer->output), layer->range);
  }
}
