/* Decodes only the rows of a table of bytes that are asked for. */

#include "crimp_convert.h"
#include "crimp_huffman.h"
#include "crimp_wide_kernels.h"

int crimp_embedding_huffman(const crimp_embedding_layer *layer,
                            const uint8_t *stream, const int16_t *table,
                            const int32_t *starts, const int8_t *indices,
                            int8_t *output) {
  crimp_huffman code = {stream, table, layer->coding.root_width, 0};
  for (uint32_t i = 0; i < layer->count; ++i, output += layer->length) {
    const uint32_t row = (uint32_t)crimp_get(indices, CRIMP_INT32, i);
    if (row >= layer->rows)
      return CRIMP_INDEX_OUT_OF_RANGE;
    code.position = (uint32_t)starts[row / layer->tile];
    for (uint32_t left = row % layer->tile + 1; left != 0; --left)
      crimp_decode(&code, output, layer->length);
  }
  return 0;
}
