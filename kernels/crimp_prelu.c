/* A ReLU whose negative side has a slope from another tensor. */

#include "crimp_binary.h"

static void compute_run(const crimp_binary_layer *layer, const int8_t *a,
                        const int8_t *b, int8_t *output) {
  const crimp_range range = layer->range;
  CRIMP_ROLLED
  for (uint32_t i = 0; i < layer->pairing.run; ++i) {
    const int32_t x = a[i] - range.input_zero;
    output[i] =
        crimp_finish(crimp_rescale(x >= 0 ? x : x * (b[i] - layer->b_zero),
                                   layer->scales[x < 0]),
                     range);
  }
}

void crimp_prelu(const crimp_binary_layer *layer, const int8_t *a,
                 const int8_t *b, int8_t *output, crimp_rows rows) {
  crimp_for_each_run(layer, a, b, output, rows, compute_run);
}
