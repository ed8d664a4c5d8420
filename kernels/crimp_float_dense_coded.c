/* A dense layer of floats, whose weights are decoded as they are needed. */

#include "crimp_float_reader.h"

/* The inputs whose weights the scratch holds, for one block of outputs. */
enum { CHUNK = 32 };

void crimp_float_dense_coded(const crimp_float_dense_layer *layer,
                             const uint8_t *plane, const int16_t *table,
                             const uint8_t *rest, const int32_t *params,
                             const int8_t *input, int8_t *output,
                             void *scratch) {
  crimp_float *const sums = (crimp_float *)(void *)output;
  crimp_float_reader reader = {
      {plane, table, layer->coding.root_width, 0}, rest, &layer->coding, 0};
  crimp_set_words(output, 0, 4 * layer->outputs);
  for (uint32_t first = 0; first < layer->outputs; first += 4) {
    const uint32_t lanes = crimp_least(layer->outputs - first, 4);
    for (uint32_t done = 0; done < layer->inputs; done += CHUNK) {
      const uint32_t depth = crimp_least(layer->inputs - done, CHUNK);
      crimp_read_floats(&reader, scratch, lanes * depth);
      crimp_add_to_block(sums + first, lanes, crimp_floats(input) + done,
                         crimp_floats(scratch), depth);
    }
  }
  crimp_finish_floats(sums, params, layer->outputs, 0, layer->outputs,
                      &layer->limits, layer->coding.form == CRIMP_BYTES_FORM);
}
