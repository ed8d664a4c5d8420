/* Sums, means and extremes of floats along an axis. */

#include "crimp_floats.h"

void crimp_float_reduce(const crimp_reduce_layer *layer, const int8_t *input,
                        int8_t *output) {
  const uint32_t kind = layer->kind, inner = layer->inner;
  const int seeks_largest =
      kind == CRIMP_LARGEST || kind == CRIMP_PLACE_OF_LARGEST;
  for (uint32_t n = 0; n < layer->outer * inner; ++n) {
    const crimp_float *const from =
        crimp_floats(input) + n / inner * layer->depth * inner + n % inner;
    float result = from[0];
    uint32_t place = 0;
    CRIMP_ROLLED
    for (uint32_t i = 1; i < layer->depth; ++i) {
      const float value = from[i * inner];
      if (kind <= CRIMP_MEAN)
        result += value;
      else if (seeks_largest ? value > result : value < result)
        result = value, place = i;
    }
    if (kind == CRIMP_MEAN)
      result /= (float)layer->depth;
    crimp_set(output, CRIMP_INT32, n,
              (int32_t)(kind >= CRIMP_PLACE_OF_LARGEST
                            ? place
                            : crimp_bits_of(result)));
  }
}
