/* From integers to floats. */

#include "crimp_convert.h"

void crimp_dequantize(const crimp_convert_layer *layer, const int8_t *input,
                      int8_t *output, crimp_rows rows) {
  /* A copy shows a compiler that no output changes it. */
  const crimp_convert_layer fixed = *layer;
  for (uint32_t row = rows.first; row < rows.end; ++row) {
    const uint32_t from = row % fixed.map.input_ring * fixed.map.count;
    const uint32_t to = row % fixed.map.output_ring * fixed.map.count;
    CRIMP_ROLLED
    for (uint32_t i = 0; i < fixed.map.count; ++i) {
      const int32_t value =
          crimp_get(input, fixed.input_type, from + i) - fixed.input_zero;
      ((crimp_float *)(void *)output)[to + i] = fixed.step * (float)value;
    }
  }
}
