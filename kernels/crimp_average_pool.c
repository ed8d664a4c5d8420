/* The mean of the part of each window that lies inside the input. */

#include "crimp_sums.h"
#include "crimp_window.h"

void crimp_average_pool(const crimp_window *layer, const int8_t *input,
                        int8_t *output, crimp_rows rows) {
  const uint32_t channels = layer->input.channels;
  for (uint32_t row = rows.first; row < rows.end; ++row) {
    const crimp_span y = crimp_clip_row(layer, row);
    int8_t *to = crimp_output_row(layer, output, row);
    for (uint32_t column = 0; column < layer->output.width; ++column) {
      const crimp_span x = crimp_clip(&layer->x, column, layer->input.width);
      const int32_t taps = (int32_t)(y.count * x.count);
      for (uint32_t c = 0; c < channels; c += CRIMP_COLUMNS) {
        const uint32_t count =
            channels - c < CRIMP_COLUMNS ? channels - c : CRIMP_COLUMNS;
        int32_t sums[CRIMP_COLUMNS] = {0, 0, 0, 0};
        for (uint32_t left = y.count, place = y.start; left != 0; --left) {
          crimp_add_columns(sums, count,
                            input + place * crimp_row_bytes(&layer->input) +
                                x.start * channels + c,
                            x.count, channels);
          place = crimp_next_row(layer, place);
        }
        CRIMP_ROLLED
        for (uint32_t i = 0; i < count; ++i)
          *to++ = (int8_t)crimp_clamp(
              (sums[i] + (sums[i] > 0 ? taps : -taps) / 2) / taps,
              layer->range.min, layer->range.max);
      }
    }
  }
}
