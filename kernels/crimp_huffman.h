/* Huffman decoding of 8-bit weights. */

#ifndef CRIMP_HUFFMAN_H
#define CRIMP_HUFFMAN_H

#include "crimp_processor.h"

/* From the top, an entry has a flag for a leaf, a count of 4 bits and a value
   of 11. A leaf spends `count` bits, and its value is the weight. Any other
   links to the table that lies `value` entries on, which takes count + 1 bits.
 */
typedef struct {
  /* Read from the top bit of each byte. Three spare bytes follow it. */
  const uint8_t *stream;
  const int16_t *table;
  /* At most 12, so that one look at the stream serves two weights. */
  uint32_t root_width;
  /* In bits. */
  uint32_t position;
} crimp_huffman;

void crimp_decode(crimp_huffman *code, int8_t *weights, uint32_t count);

#endif /* CRIMP_HUFFMAN_H */
