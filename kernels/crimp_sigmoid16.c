/* The logistic function or tanh, of int16. */

#include "crimp_sigmoids16.h"
#include "crimp_sums16.h"

void crimp_sigmoid16(const crimp_sigmoid16_layer *layer, const int8_t *input,
                     int8_t *output, crimp_rows rows) {
  /* A copy shows a compiler that no output changes it. */
  const crimp_sigmoid16_layer fixed = *layer;
  const int32_t half = (int32_t)((uint32_t)1 << fixed.shift >> 1);
  for (uint32_t row = rows.first; row < rows.end; ++row) {
    const crimp_half *const from =
        crimp_halves(input) + row % fixed.map.input_ring * fixed.map.count;
    crimp_half *const to = (crimp_half *)(void *)output +
                           row % fixed.map.output_ring * fixed.map.count;
    CRIMP_ROLLED
    for (uint32_t i = 0; i < fixed.map.count; ++i) {
      const int32_t x = (from[i] * fixed.multiplier + half) >> fixed.shift;
      to[i] = (int16_t)(fixed.is_tanh ? crimp_tanh16(x) : crimp_logistic16(x));
    }
  }
}
