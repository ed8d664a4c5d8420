/* From floats to integers, towards zero. */

#include "crimp_convert.h"

void crimp_truncate(const crimp_convert_layer *layer, const int8_t *input,
                    int8_t *output, crimp_rows rows) {
  const crimp_map map = layer->map;
  for (uint32_t row = rows.first; row < rows.end; ++row) {
    const crimp_float *const from =
        crimp_floats(input) + row % map.input_ring * map.count;
    const uint32_t to = row % map.output_ring * map.count;
    /* C leaves open what is beyond 32 bits. This is what x86 gives. */
    CRIMP_ROLLED
    for (uint32_t i = 0; i < map.count; ++i)
      crimp_set(output, layer->output_type, to + i,
                from[i] > -0x1p31F && from[i] < 0x1p31F ? (int32_t)from[i]
                                                        : INT32_MIN);
  }
}
