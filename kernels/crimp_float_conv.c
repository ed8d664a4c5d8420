/* Convolution of floats, four pixels by four channels at a time. */

#include "crimp_floats.h"
#include "crimp_window.h"

/* The taps of one output pixel that lie inside the input. */
typedef struct {
  const crimp_window *window;
  const crimp_float *input;
  crimp_span y, x;
} patch;

CRIMP_INLINE const crimp_float *find_line(const patch *p, uint32_t place) {
  return p->input + (place * p->window->input.width + p->x.start) *
                        p->window->input.channels;
}

/* The number of a line's first tap within the window. */
CRIMP_INLINE uint32_t find_tap(const patch *p, uint32_t line) {
  return (p->y.skipped + line) * p->window->x.size + p->x.skipped;
}

/* For one pixel, or for four whose windows are cut alike. */
CRIMP_INLINE void sum_block(const patch *p, const crimp_float *weights,
                            crimp_float *to, int has_four) {
  const crimp_window *const w = p->window;
  const uint32_t depth = w->input.channels, next = w->x.stride * depth,
                 channels = w->output.channels;
  /* Without dilation, a line's taps are one run. */
  const uint32_t runs = w->x.dilation == 1 ? 1 : p->x.count,
                 run = (w->x.dilation == 1 ? p->x.count : 1) * depth;
  crimp_four s0 = {0, 0, 0, 0}, s1 = s0, s2 = s0, s3 = s0;
  for (uint32_t line = 0, place = p->y.start; line < p->y.count;
       ++line, place = crimp_next_row(w, place)) {
    const crimp_float *by = weights + 4 * find_tap(p, line) * depth;
    for (uint32_t r = 0; r < runs; ++r) {
      const crimp_float *from = find_line(p, place) + r * w->x.dilation * depth;
      CRIMP_ROLLED
      for (const crimp_float *const end = from + run; from != end;
           ++from, by += 4) {
        const crimp_four four = crimp_load_four(by);
        s0 = crimp_add_scaled(s0, from[0], four);
        if (has_four) {
          s1 = crimp_add_scaled(s1, from[next], four);
          s2 = crimp_add_scaled(s2, from[2 * next], four);
          s3 = crimp_add_scaled(s3, from[3 * next], four);
        }
      }
    }
  }
  crimp_store_four(to, s0);
  if (has_four) {
    crimp_store_four(to + channels, s1);
    crimp_store_four(to + 2 * channels, s2);
    crimp_store_four(to + 3 * channels, s3);
  }
}

CRIMP_APART void sum_four_pixels(const patch *p, const crimp_float *weights,
                                 crimp_float *to) {
  sum_block(p, weights, to, 1);
}

CRIMP_APART void sum_pixel(const patch *p, const crimp_float *weights,
                           crimp_float *to) {
  sum_block(p, weights, to, 0);
}

CRIMP_APART void sum_depthwise(const patch *p, const crimp_float *weights,
                               uint32_t channel, crimp_float *to) {
  const uint32_t next =
      (uint32_t)p->window->x.dilation * p->window->input.channels;
  crimp_four sums = {0, 0, 0, 0};
  for (uint32_t line = 0, place = p->y.start; line < p->y.count;
       ++line, place = crimp_next_row(p->window, place)) {
    const crimp_float *const from = find_line(p, place) + channel;
    const crimp_float *by = weights + 4 * find_tap(p, line);
    CRIMP_ROLLED
    for (uint32_t tap = 0; tap < p->x.count; ++tap, by += 4) {
      const crimp_four x = crimp_load_four(from + tap * next);
      sums.a += x.a * by[0], sums.b += x.b * by[1];
      sums.c += x.c * by[2], sums.d += x.d * by[3];
    }
  }
  crimp_store_four(to, sums);
}

/* One channel of a block of `lanes`, which reads `depth` inputs from `first`.
 */
CRIMP_APART float sum_lane(const patch *p, const crimp_float *weights,
                           uint32_t lanes, uint32_t first, uint32_t depth) {
  const uint32_t next =
      (uint32_t)p->window->x.dilation * p->window->input.channels;
  float sum = 0;
  for (uint32_t line = 0, place = p->y.start; line < p->y.count;
       ++line, place = crimp_next_row(p->window, place)) {
    uint32_t by = find_tap(p, line) * depth * lanes;
    for (uint32_t tap = 0; tap < p->x.count; ++tap) {
      const crimp_float *const from = find_line(p, place) + first + tap * next;
      CRIMP_ROLLED
      for (uint32_t i = 0; i < depth; ++i, by += lanes)
        sum += from[i] * weights[by];
    }
  }
  return sum;
}

/* The channels that the loops above do not take four at a time. */
static void sum_lanes(const patch *p, uint32_t groups,
                      const crimp_float *weights, uint32_t first,
                      uint32_t lanes, crimp_float *to) {
  const uint32_t depth = p->window->input.channels / groups,
                 group_size = p->window->output.channels / groups;
  CRIMP_ROLLED
  for (uint32_t lane = 0; lane < lanes; ++lane)
    to[lane] = sum_lane(p, weights + lane, lanes,
                        (first + lane) / group_size * depth, depth);
}

void crimp_float_conv_tile(const crimp_wide_conv_layer *layer,
                           const crimp_float *weights, const int32_t *params,
                           const int8_t *input, int8_t *output, crimp_rows rows,
                           uint32_t first, uint32_t count) {
  const crimp_window *const w = &layer->window;
  const uint32_t channels = w->output.channels, groups = layer->groups;
  const uint32_t depth =
      (uint32_t)w->y.size * w->x.size * (w->input.channels / groups);
  const int is_depthwise = groups == channels && groups == w->input.channels;
  const crimp_span whole =
      crimp_find_whole(&w->x, w->output.width, w->input.width);
  patch p;
  p.window = w;
  p.input = crimp_floats(input);
  for (uint32_t row = rows.first; row < rows.end; ++row) {
    crimp_float *to = (crimp_float *)(void *)output +
                      row % w->output.ring * crimp_row_bytes(&w->output) +
                      first;
    p.y = crimp_clip_row(w, row);
    for (uint32_t column = 0; column < w->output.width;) {
      const int has_four = groups == 1 && column >= whole.start &&
                           column + 4 <= whole.start + whole.count;
      uint32_t done = 0;
      p.x = crimp_clip(&w->x, column, w->input.width);
      CRIMP_ROLLED
      for (; done + 4 <= count && (groups == 1 || is_depthwise); done += 4) {
        if (has_four)
          sum_four_pixels(&p, weights + done * depth, to + done);
        else if (groups == 1)
          sum_pixel(&p, weights + done * depth, to + done);
        else
          sum_depthwise(&p, weights + done * depth, first + done, to + done);
      }
      CRIMP_ROLLED
      for (uint32_t left = has_four ? 4 : 1; left != 0;
           --left, ++column, to += channels, p.x.start += w->x.stride) {
        CRIMP_ROLLED
        for (uint32_t c = done; c < count; c += 4)
          sum_lanes(&p, groups, weights + c * depth, first + c,
                    crimp_least(count - c, 4), to + c);
        crimp_finish_floats(to, params, channels, first, count, &layer->limits,
                            layer->coding.form == CRIMP_BYTES_FORM);
      }
    }
  }
}

void crimp_float_conv(const crimp_wide_conv_layer *layer, const int8_t *weights,
                      const int32_t *params, const int8_t *input,
                      int8_t *output, crimp_rows rows) {
  crimp_float_conv_tile(layer, crimp_floats(weights), params, input, output,
                        rows, 0, layer->window.output.channels);
}
