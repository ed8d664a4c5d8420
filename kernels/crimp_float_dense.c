/* A dense layer of floats, four outputs at a time. */

#include "crimp_floats.h"

void crimp_add_to_block(crimp_float *sums, uint32_t lanes,
                        const crimp_float *input, const crimp_float *weights,
                        uint32_t depth) {
  if (lanes == 4) {
    crimp_four four = crimp_load_four(sums);
    CRIMP_ROLLED
    for (const crimp_float *const end = input + depth; input != end;
         ++input, weights += 4)
      four = crimp_add_scaled(four, *input, crimp_load_four(weights));
    crimp_store_four(sums, four);
    return;
  }
  CRIMP_ROLLED
  for (uint32_t lane = 0; lane < lanes; ++lane) {
    float sum = sums[lane];
    CRIMP_ROLLED
    for (uint32_t i = 0; i < depth; ++i)
      sum += input[i] * weights[i * lanes + lane];
    sums[lane] = sum;
  }
}

void crimp_float_dense(const crimp_float_dense_layer *layer,
                       const int8_t *weights, const int32_t *params,
                       const int8_t *input, int8_t *output) {
  crimp_float *const sums = (crimp_float *)(void *)output;
  crimp_set_words(output, 0, 4 * layer->outputs);
  CRIMP_ROLLED
  for (uint32_t first = 0; first < layer->outputs; first += 4)
    crimp_add_to_block(sums + first, crimp_least(layer->outputs - first, 4),
                       crimp_floats(input),
                       crimp_floats(weights) + first * layer->inputs,
                       layer->inputs);
  crimp_finish_floats(sums, params, layer->outputs, 0, layer->outputs,
                      &layer->limits, 0);
}
