/* Between integers of different sizes, keeping the low bits. */

#include "crimp_convert.h"

void crimp_cast(const crimp_convert_layer *layer, const int8_t *input,
                int8_t *output, crimp_rows rows) {
  const crimp_map map = layer->map;
  /* The low half of an int64 comes first. */
  const uint32_t stride = layer->input_type == CRIMP_INT64 ? 2 : 1;
  for (uint32_t row = rows.first; row < rows.end; ++row) {
    const uint32_t from = row % map.input_ring * map.count;
    const uint32_t to = row % map.output_ring * map.count;
    CRIMP_ROLLED
    for (uint32_t i = 0; i < map.count; ++i)
      crimp_set(output, layer->output_type, to + i,
                crimp_get(input, layer->input_type, (from + i) * stride));
  }
}
