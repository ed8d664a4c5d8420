/* Convolution of floats, whose weights are decoded a tile at a time. */

#include "crimp_float_reader.h"

void crimp_float_conv_coded(const crimp_wide_conv_layer *layer,
                            const uint8_t *plane, const int16_t *table,
                            const uint8_t *rest, const int32_t *params,
                            const int8_t *input, int8_t *output, void *scratch,
                            crimp_rows rows) {
  const crimp_window *const w = &layer->window;
  const uint32_t depth = (uint32_t)w->y.size * w->x.size *
                         ((uint32_t)w->input.channels / layer->groups);
  crimp_float_reader reader = {
      {plane, table, layer->coding.root_width, 0}, rest, &layer->coding, 0};
  for (uint32_t first = 0; first < w->output.channels && rows.first != rows.end;
       first += layer->tile) {
    const uint32_t count = crimp_least(w->output.channels - first, layer->tile);
    crimp_read_floats(&reader, scratch, count * depth);
    crimp_float_conv_tile(layer, crimp_floats(scratch), params, input, output,
                          rows, first, count);
  }
}
