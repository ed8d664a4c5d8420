/* Convolution of int16 inputs with int8 weights, two channels at a time. */

#include "crimp_sums16.h"
#include "crimp_window.h"

/* So many products still sum within 32 bits. */
enum { CHUNK = 256 };

/* Adds the products of a run of inputs with two rows of weights. */
CRIMP_APART void add_run(int64_t *sums, const crimp_half *from,
                         const int8_t *first, const int8_t *second,
                         uint32_t length) {
  while (length != 0) {
    uint32_t left = crimp_least(length, CHUNK);
    int32_t a = 0, b = 0;
    length -= left;
#if defined(CRIMP_HELIUM)
    for (; left >= 8; left -= 8, from += 8, first += 8, second += 8) {
      const int16x8_t x = vldrhq_s16((const int16_t *)from);
      a = vmladavaq_s16(a, x, vldrbq_s16(first));
      b = vmladavaq_s16(b, x, vldrbq_s16(second));
    }
#elif defined(CRIMP_DSP)
    for (; left >= 4; left -= 4, from += 4, first += 4, second += 4) {
      const int32_t low = crimp_load(from), high = crimp_load(from + 2);
      const int32_t p = crimp_load(first), q = crimp_load(second);
      int32_t even, odd;
      __asm__("pkhbt %0, %1, %2, lsl #16" : "=r"(even) : "r"(low), "r"(high));
      __asm__("pkhtb %0, %2, %1, asr #16" : "=r"(odd) : "r"(low), "r"(high));
      a = crimp_add_products(a, even, crimp_even_bytes(p));
      a = crimp_add_products(a, odd, crimp_odd_bytes(p));
      b = crimp_add_products(b, even, crimp_even_bytes(q));
      b = crimp_add_products(b, odd, crimp_odd_bytes(q));
    }
#elif defined(CRIMP_VECTOR)
    for (; left >= 16; left -= 16, from += 16, first += 16, second += 16)
      for (size_t i = 0; i < 16; ++i)
        a += from[i] * first[i], b += from[i] * second[i];
#endif
    CRIMP_ROLLED
    for (; left != 0; --left, ++from)
      a += *from * *first++, b += *from * *second++;
    sums[0] += a, sums[1] += b;
  }
}

/* The same for one row, whose inputs lie `next` apart. */
CRIMP_INLINE int64_t sum_taps(const crimp_half *from, uint32_t next,
                              const int8_t *weights, uint32_t count) {
  int64_t sum = 0;
  CRIMP_ROLLED
  for (uint32_t tap = 0; tap < count; ++tap)
    sum += (int32_t)(from[tap * next] * weights[tap]);
  return sum;
}

/* The second row of weights lies `apart` after the first. */
CRIMP_INLINE void add_window(int64_t *sums, const crimp_window *w,
                             const crimp_half *input, const int8_t *weights,
                             uint32_t apart, uint32_t depth, crimp_span y,
                             crimp_span x) {
  const uint32_t next = (uint32_t)w->x.dilation * w->input.channels;
  for (uint32_t line = 0, place = y.start; line < y.count;
       ++line, place = crimp_next_row(w, place)) {
    const crimp_half *const from =
        input + (place * w->input.width + x.start) * w->input.channels;
    const int8_t *by =
        weights + ((y.skipped + line) * w->x.size + x.skipped) * depth;
    if (next == depth) {
      add_run(sums, from, by, by + apart, x.count * depth);
    } else if (depth == 1 && apart == 0) {
      sums[0] += sum_taps(from, next, by, x.count);
    } else {
      CRIMP_ROLLED
      for (uint32_t tap = 0; tap < x.count; ++tap, by += depth)
        add_run(sums, from + tap * next, by, by + apart, depth);
    }
  }
}

CRIMP_APART int16_t finish(const crimp_wide_conv_layer *layer, int64_t sum,
                           const int32_t *params) {
  const crimp_scale scale = {params[1], (int8_t)params[2]};
  sum += (int64_t)(params[2] >> 8) * ((int64_t)1 << 32) + (uint32_t)params[0];
  return (int16_t)crimp_clamp(
      layer->has_narrow_sums ? crimp_rescale((int32_t)sum, scale)
                             : crimp_rescale_long(sum, scale),
      layer->limits.min.integer, layer->limits.max.integer);
}

void crimp_conv16_tile(const crimp_wide_conv_layer *layer,
                       const int8_t *weights, const int32_t *params,
                       const int8_t *input, int8_t *output, crimp_rows rows,
                       uint32_t first, uint32_t count) {
  const crimp_window *const w = &layer->window;
  const uint32_t depth = (uint32_t)w->input.channels / layer->groups,
                 group_size = (uint32_t)w->output.channels / layer->groups,
                 length = depth * w->y.size * w->x.size;
  for (uint32_t row = rows.first; row < rows.end; ++row) {
    const crimp_span y = crimp_clip_row(w, row);
    crimp_half *to = (crimp_half *)(void *)output +
                     row % w->output.ring * crimp_row_bytes(&w->output);
    for (uint32_t column = 0; column < w->output.width;
         ++column, to += w->output.channels) {
      const crimp_span x = crimp_clip(&w->x, column, w->input.width);
      for (uint32_t c = first; c < first + count; ++c) {
        const int is_pair = layer->groups == 1 && c + 1 < first + count;
        const uint32_t group = layer->groups == 1 ? 0 : c / group_size;
        int64_t sums[2] = {0, 0};
        add_window(sums, w, crimp_halves(input) + group * depth,
                   weights + (c - first) * length, is_pair ? length : 0, depth,
                   y, x);
        to[c] = finish(layer, sums[0], params + 3 * c);
        if (is_pair) {
          ++c;
          to[c] = finish(layer, sums[1], params + 3 * c);
        }
      }
    }
  }
}

void crimp_conv16(const crimp_wide_conv_layer *layer, const int8_t *weights,
                  const int32_t *params, const int8_t *input, int8_t *output,
                  crimp_rows rows) {
  crimp_conv16_tile(layer, weights, params, input, output, rows, 0,
                    layer->window.output.channels);
}
