/* From floats to integers. */

#include "crimp_convert.h"

/* Rounds halves away from zero. What is too large for any type, or no number,
   saturates. */
CRIMP_INLINE int32_t round_to_integer(float value) {
  const int32_t limit = 1L << 24;
  if (!(value > (float)-limit))
    return -limit;
  if (value > (float)limit)
    return limit;
  /* Doubling is exact, which adding a half is not. */
  const int32_t halves = (int32_t)(value + value);
  return (halves + (halves >= 0)) >> 1;
}

void crimp_quantize(const crimp_convert_layer *layer, const int8_t *input,
                    int8_t *output, crimp_rows rows) {
  /* A copy shows a compiler that no output changes it. */
  const crimp_convert_layer fixed = *layer;
  for (uint32_t row = rows.first; row < rows.end; ++row) {
    const uint32_t from = row % fixed.map.input_ring * fixed.map.count;
    const uint32_t to = row % fixed.map.output_ring * fixed.map.count;
    CRIMP_ROLLED
    for (uint32_t i = 0; i < fixed.map.count; ++i) {
      const float value = crimp_floats(input)[from + i];
      crimp_put(output, fixed.output_type, to + i,
                round_to_integer(value / fixed.step), fixed.output_zero);
    }
  }
}
