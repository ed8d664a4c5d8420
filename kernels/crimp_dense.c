/* A dense layer with plain weights. */

#include "crimp_dense.h"

void crimp_dense_rows(const crimp_dense_layer *layer, const int8_t *weights,
                      const int32_t *params, const int8_t *input,
                      int8_t *output, uint32_t first, uint32_t end) {
  const uint32_t depth = crimp_round_up(layer->inputs, 4);
  int32_t sums[CRIMP_DENSE_CHUNK];
  CRIMP_ROLLED
  for (uint32_t row = first; row < end; row += CRIMP_DENSE_CHUNK) {
    const uint32_t count = crimp_least(end - row, CRIMP_DENSE_CHUNK);
    crimp_dense_sums(weights + (row - first) * depth, input, depth,
                     layer->order, count, sums);
    crimp_finish_dense(layer, params, sums, row, count, output);
  }
}

void crimp_dense(const crimp_dense_layer *layer, const int8_t *weights,
                 const int32_t *params, const int8_t *input, int8_t *output) {
  crimp_dense_rows(layer, weights, params, input, output, 0, layer->outputs);
}
