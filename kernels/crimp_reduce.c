/* Sums and extremes of integers along an axis. */

#include "crimp_convert.h"
#include "crimp_scaling.h"
#include "crimp_wide_kernels.h"

void crimp_reduce(const crimp_reduce_layer *layer, const int8_t *input,
                  int8_t *output) {
  const uint32_t kind = layer->kind, type = layer->type, inner = layer->inner;
  const int seeks_largest =
      kind == CRIMP_LARGEST || kind == CRIMP_PLACE_OF_LARGEST;
  for (uint32_t n = 0; n < layer->outer * inner; ++n) {
    const uint32_t first = n / inner * layer->depth * inner + n % inner;
    int32_t result = crimp_get(input, type, first);
    uint32_t place = 0;
    CRIMP_ROLLED
    for (uint32_t i = 1; i < layer->depth; ++i) {
      const int32_t value = crimp_get(input, type, first + i * inner);
      if (kind == CRIMP_SUM)
        result = (int32_t)((uint32_t)result + (uint32_t)value);
      else if (seeks_largest ? value > result : value < result)
        result = value, place = i;
    }
    if (kind >= CRIMP_PLACE_OF_LARGEST)
      crimp_set(output, CRIMP_INT32, n, (int32_t)place);
    else
      crimp_put(output, type, n,
                type == CRIMP_INT16 && kind == CRIMP_SUM
                    ? crimp_rescale(result, layer->scale)
                    : result,
                0);
  }
}
