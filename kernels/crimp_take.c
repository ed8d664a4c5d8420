/* Copies the rows of a table that indices name. */

#include "crimp_convert.h"

int crimp_take(const crimp_take_layer *layer, const int32_t *extents,
               const int8_t *table, const int8_t *indices, int8_t *output) {
  for (uint32_t part = 0; part < layer->batches * layer->outer; ++part) {
    uint32_t next = part / layer->outer * layer->count * layer->rank;
    for (uint32_t i = 0; i < layer->count; ++i, output += layer->row_bytes) {
      uint32_t row = part;
      CRIMP_ROLLED
      for (uint32_t axis = 0; axis < layer->rank; ++axis) {
        const int32_t index = crimp_get(indices, CRIMP_INT32, next++);
        if (index < 0 || index >= extents[axis])
          return CRIMP_INDEX_OUT_OF_RANGE;
        row = row * (uint32_t)extents[axis] + (uint32_t)index;
      }
      crimp_copy_bytes(output, table + row * layer->row_bytes,
                       layer->row_bytes);
    }
  }
  return 0;
}
