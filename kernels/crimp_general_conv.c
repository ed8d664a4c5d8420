/* Any convolution, one product at a time. */

#include "crimp_scaling.h"
#include "crimp_window.h"

/* The sum wraps around, as it does in TFLM. */
static uint32_t sum_window(const crimp_window *window, const int8_t *weights,
                           uint32_t depth, const int8_t *input, crimp_span y,
                           crimp_span x) {
  const int32_t zero = window->range.input_zero;
  uint32_t sum = 0, place = y.start;
  for (uint32_t row = 0; row < y.count; ++row) {
    for (uint32_t column = 0; column < x.count; ++column) {
      const int8_t *const from =
          input + place * crimp_row_bytes(&window->input) +
          (x.start + column * window->x.dilation) * window->input.channels;
      const int8_t *const by =
          weights +
          ((y.skipped + row) * window->x.size + x.skipped + column) * depth;
      for (uint32_t i = 0; i < depth; ++i)
        sum += (uint32_t)((from[i] - zero) * by[i]);
    }
    place = crimp_next_row(window, place);
  }
  return sum;
}

void crimp_general_conv(const crimp_general_conv_layer *layer,
                        const int8_t *weights, const int32_t *params,
                        const int8_t *input, int8_t *output, crimp_rows rows) {
  const crimp_window *const window = &layer->window;
  const uint32_t depth = (uint32_t)window->input.channels / layer->groups;
  const uint32_t group_size = (uint32_t)window->output.channels / layer->groups;
  for (uint32_t row = rows.first; row < rows.end; ++row) {
    const crimp_span y = crimp_clip_row(window, row);
    int8_t *to = crimp_output_row(window, output, row);
    for (uint32_t column = 0; column < window->output.width; ++column) {
      const crimp_span x = crimp_clip(&window->x, column, window->input.width);
      for (uint32_t channel = 0; channel < window->output.channels; ++channel) {
        const int32_t *const own = params + 3 * channel;
        const crimp_scale scale = {own[1], own[2]};
        const uint32_t sum = sum_window(
            window, weights + channel * window->y.size * window->x.size * depth,
            depth, input + channel / group_size * depth, y, x);
        *to++ = crimp_finish(
            crimp_rescale((int32_t)(sum + (uint32_t)own[0]), scale),
            window->range);
      }
    }
  }
}
