/* Sets rows to one value, as padding. */

#include "crimp_processor.h"

void crimp_fill(const crimp_map *layer, int value, int8_t *output,
                crimp_rows rows) {
  for (uint32_t row = rows.first; row < rows.end; ++row)
    memset(output + row % layer->output_ring * layer->count, value,
           layer->count);
}
