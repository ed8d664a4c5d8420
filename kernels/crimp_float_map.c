/* Any function of one float. */

#include "crimp_floats.h"

void crimp_float_map(const crimp_map *layer, float (*function)(float),
                     const int8_t *input, int8_t *output, crimp_rows rows) {
  const uint32_t count = layer->count;
  for (uint32_t row = rows.first; row < rows.end; ++row) {
    const crimp_float *const from =
        crimp_floats(input) + row % layer->input_ring * count;
    crimp_float *const to =
        (crimp_float *)(void *)output + row % layer->output_ring * count;
    CRIMP_ROLLED
    for (uint32_t i = 0; i < count; ++i)
      to[i] = function(from[i]);
  }
}
