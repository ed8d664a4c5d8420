/* Sums and means along an axis. */

#include "crimp_scaling.h"
#include "crimp_sums.h"

void crimp_sum(const crimp_sum_layer *layer, const int8_t *input,
               int8_t *output) {
  const int32_t start = -layer->range.input_zero * (int32_t)layer->depth;
  for (uint32_t outer = 0; outer < layer->outer; ++outer) {
    for (uint32_t c = 0; c < layer->inner; c += CRIMP_COLUMNS) {
      const uint32_t count =
          layer->inner - c < CRIMP_COLUMNS ? layer->inner - c : CRIMP_COLUMNS;
      int32_t sums[CRIMP_COLUMNS] = {start, start, start, start};
      crimp_add_columns(sums, count,
                        input + outer * layer->depth * layer->inner + c,
                        layer->depth, layer->inner);
      CRIMP_ROLLED
      for (uint32_t i = 0; i < count; ++i)
        *output++ =
            crimp_finish(crimp_rescale(sums[i], layer->scale), layer->range);
    }
  }
}
