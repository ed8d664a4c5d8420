/* Turns coded weights back into floats. */

#ifndef CRIMP_FLOAT_READER_H
#define CRIMP_FLOAT_READER_H

#include "crimp_floats.h"
#include "crimp_huffman.h"

typedef struct {
  /* Its stream is the plane, even if that has no Huffman code. */
  crimp_huffman code;
  const uint8_t *rest;
  const crimp_coding *coding;
  /* The number of the next weight. */
  uint32_t next;
} crimp_float_reader;

void crimp_read_floats(crimp_float_reader *reader, void *weights,
                       uint32_t count);

#endif /* CRIMP_FLOAT_READER_H */
