/* Huffman decoding of 8-bit weights. */

#include "crimp_huffman.h"

/* At least 25 bits, in the top of the word. */
CRIMP_INLINE uint32_t peek(const uint8_t *stream, uint32_t position) {
  const uint8_t *const bytes = stream + position / 8;
#if defined(CRIMP_DSP) || defined(CRIMP_VECTOR)
  const uint32_t word = __builtin_bswap32((uint32_t)crimp_load(bytes));
#else
  const uint32_t word = (uint32_t)bytes[0] << 24 | (uint32_t)bytes[1] << 16 |
                        (uint32_t)bytes[2] << 8 | bytes[3];
#endif
  return word << position % 8;
}

CRIMP_INLINE uint32_t count_of(int32_t entry) {
  return (uint32_t)entry >> 11 & 15;
}

void crimp_decode(crimp_huffman *code, int8_t *weights, uint32_t count) {
  const uint8_t *const stream = code->stream;
  const int16_t *const table = code->table;
  const uint32_t unused = 32 - code->root_width;
  int8_t *const last = weights + count - 1;
  uint32_t position = code->position;
  while (weights <= last) {
    /* Most words are in the root table, and two of those go at once. */
    while (weights < last) {
      const uint32_t bits = peek(stream, position);
      const int32_t first = table[bits >> unused];
      const int32_t second = table[bits << count_of(first) >> unused];
      if ((first & second) >= 0)
        break;
      position += count_of(first) + count_of(second);
      weights[0] = (int8_t)first;
      weights[1] = (int8_t)second;
      weights += 2;
    }
    /* Else these two go one at a time. */
    for (int left = 2; left != 0 && weights <= last; --left) {
      const int16_t *entry = table + (peek(stream, position) >> unused);
      for (uint32_t width = 32 - unused; *entry >= 0;) {
        position += width;
        width = count_of(*entry) + 1;
        entry += (uint32_t)(*entry & 0x7ff) +
                 (peek(stream, position) >> (32 - width));
      }
      position += count_of(*entry);
      *weights++ = (int8_t)*entry;
    }
  }
  code->position = position;
}
