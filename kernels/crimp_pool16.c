/* The largest int16 of each window, or the mean. */

#include "crimp_sums16.h"
#include "crimp_window.h"

void crimp_pool16(const crimp_wide_pool_layer *layer, const int8_t *input,
                  int8_t *output, crimp_rows rows) {
  const crimp_window *const w = &layer->window;
  const uint32_t channels = w->input.channels;
  for (uint32_t row = rows.first; row < rows.end; ++row) {
    const crimp_span y = crimp_clip_row(w, row);
    crimp_half *to = (crimp_half *)(void *)output +
                     row % w->output.ring * crimp_row_bytes(&w->output);
    for (uint32_t column = 0; column < w->output.width; ++column) {
      const crimp_span x = crimp_clip(&w->x, column, w->input.width);
      const int32_t taps = (int32_t)(y.count * x.count);
      for (uint32_t c = 0; c < channels; ++c) {
        int32_t sum = 0, most = INT16_MIN;
        for (uint32_t left = y.count, place = y.start; left != 0;
             --left, place = crimp_next_row(w, place)) {
          const crimp_half *const from =
              crimp_halves(input) +
              (place * w->input.width + x.start) * channels + c;
          CRIMP_ROLLED
          for (uint32_t i = 0; i < x.count * channels; i += channels) {
            sum += from[i];
            most = from[i] > most ? from[i] : most;
          }
        }
        *to++ = (int16_t)crimp_clamp(
            layer->is_average ? (sum + (sum > 0 ? taps : -taps) / 2) / taps
                              : most,
            layer->limits.min.integer, layer->limits.max.integer);
      }
    }
  }
}
