/* The largest float of each window, or the mean. */

#include "crimp_floats.h"
#include "crimp_window.h"

#include <float.h>

void crimp_float_pool(const crimp_wide_pool_layer *layer, const int8_t *input,
                      int8_t *output, crimp_rows rows) {
  const crimp_window *const w = &layer->window;
  const uint32_t channels = w->input.channels, is_average = layer->is_average;
  for (uint32_t row = rows.first; row < rows.end; ++row) {
    const crimp_span y = crimp_clip_row(w, row);
    crimp_float *to = (crimp_float *)(void *)output +
                      row % w->output.ring * crimp_row_bytes(&w->output);
    for (uint32_t column = 0; column < w->output.width; ++column) {
      const crimp_span x = crimp_clip(&w->x, column, w->input.width);
      for (uint32_t c = 0; c < channels; ++c) {
        float result = is_average ? 0 : -FLT_MAX;
        for (uint32_t left = y.count, place = y.start; left != 0;
             --left, place = crimp_next_row(w, place)) {
          const crimp_float *const from =
              crimp_floats(input) +
              (place * w->input.width + x.start) * channels + c;
          CRIMP_ROLLED
          for (uint32_t i = 0; i < x.count * channels; i += channels) {
            if (is_average)
              result += from[i];
            else if (from[i] > result)
              result = from[i];
          }
        }
        if (is_average)
          result /= (float)(y.count * x.count);
        *to++ = crimp_confine(result, layer->limits.min.real,
                              layer->limits.max.real);
      }
    }
  }
}
