/* Convolution of int16, whose weights are decoded a tile at a time. */

#include "crimp_huffman.h"
#include "crimp_sums16.h"

void crimp_conv16_huffman(const crimp_wide_conv_layer *layer,
                          const uint8_t *stream, const int16_t *table,
                          const int32_t *params, const int8_t *input,
                          int8_t *output, void *scratch, crimp_rows rows) {
  const crimp_window *const w = &layer->window;
  const uint32_t depth = (uint32_t)w->y.size * w->x.size *
                         ((uint32_t)w->input.channels / layer->groups);
  crimp_huffman code = {stream, table, layer->coding.root_width, 0};
  for (uint32_t first = 0; first < w->output.channels && rows.first != rows.end;
       first += layer->tile) {
    const uint32_t count = crimp_least(w->output.channels - first, layer->tile);
    crimp_decode(&code, (int8_t *)scratch, count * depth);
    crimp_conv16_tile(layer, (const int8_t *)scratch, params, input, output,
                      rows, first, count);
  }
}
