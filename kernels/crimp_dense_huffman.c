/* A dense layer whose weights are decoded four rows at a time. */

#include "crimp_dense.h"
#include "crimp_huffman.h"

void crimp_dense_huffman(const crimp_dense_layer *layer, const uint8_t *stream,
                         const int16_t *table, const int32_t *params,
                         const int8_t *input, int8_t *output, void *scratch) {
  crimp_huffman code = {stream, table, layer->root_width, 0};
  for (uint32_t first = 0; first < layer->outputs; first += 4) {
    const uint32_t count =
        layer->outputs - first < 4 ? layer->outputs - first : 4;
    crimp_decode(&code, (int8_t *)scratch,
                 count * crimp_round_up(layer->inputs, 4));
    crimp_dense_rows(layer, (const int8_t *)scratch, params, input, output,
                     first, first + count);
  }
}
