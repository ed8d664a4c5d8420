/* Decodes only the rows of a table of floats that are asked for. */

#include "crimp_float_reader.h"

int crimp_float_embedding_coded(const crimp_embedding_layer *layer,
                                const uint8_t *plane, const int16_t *table,
                                const uint8_t *rest, const int32_t *starts,
                                const int8_t *indices, int8_t *output) {
  crimp_float_reader reader = {
      {plane, table, layer->coding.root_width, 0}, rest, &layer->coding, 0};
  for (uint32_t i = 0; i < layer->count; ++i, output += 4 * layer->length) {
    const uint32_t row = (uint32_t)crimp_get(indices, CRIMP_INT32, i);
    if (row >= layer->rows)
      return CRIMP_INDEX_OUT_OF_RANGE;
    if (layer->coding.root_width != 0) {
      reader.code.position = (uint32_t)starts[row / layer->tile];
      for (uint32_t left = row % layer->tile; left != 0; --left)
        crimp_decode(&reader.code, output, layer->length);
    }
    reader.next = row * layer->length;
    crimp_read_floats(&reader, output, layer->length);
  }
  return 0;
}
