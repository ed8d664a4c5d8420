/* Between integers of different sizes. */

#include "crimp_convert.h"
#include "crimp_scaling.h"

void crimp_requantize(const crimp_convert_layer *layer, const int8_t *input,
                      int8_t *output, crimp_rows rows) {
  /* A copy shows a compiler that no output changes it. */
  const crimp_convert_layer fixed = *layer;
  for (uint32_t row = rows.first; row < rows.end; ++row) {
    const uint32_t from = row % fixed.map.input_ring * fixed.map.count;
    const uint32_t to = row % fixed.map.output_ring * fixed.map.count;
    CRIMP_ROLLED
    for (uint32_t i = 0; i < fixed.map.count; ++i) {
      const uint32_t value =
          (uint32_t)crimp_get(input, fixed.input_type, from + i) -
          (uint32_t)fixed.input_zero;
      const int32_t result =
          fixed.rounds_once
              ? (((int32_t)((int64_t)(int32_t)value * fixed.scale.multiplier >>
                            31) >>
                  (-1 - fixed.scale.shift)) +
                 1) >>
                    1
              : crimp_rescale((int32_t)value, fixed.scale);
      crimp_put(output, fixed.output_type, to + i, result, fixed.output_zero);
    }
  }
}
