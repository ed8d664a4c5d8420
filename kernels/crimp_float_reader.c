/* Turns coded weights back into floats. */

#include "crimp_float_reader.h"

/* The compiler has checked that it is finite. */
CRIMP_INLINE float widen_half(uint32_t high, uint32_t low) {
  const uint32_t size = (high & 0x7f) << 8 | low;
  const uint32_t bits = size < 0x400 ? crimp_bits_of((float)size * 0x1p-24F)
                                     : (size << 13) + (112U << 23);
  return crimp_from_bits(bits | high >> 7 << 31);
}

CRIMP_INLINE float join_single(uint32_t exponent, const uint8_t *rest,
                               uint32_t rest_bytes) {
  uint32_t bits = (uint32_t)rest[0] << 16;
  if (rest_bytes > 1)
    bits |= (uint32_t)rest[1] << 8;
  if (rest_bytes > 2)
    bits |= rest[2];
  return crimp_from_bits(bits >> 23 << 31 | exponent << 23 | (bits & 0x7fffff));
}

void crimp_read_floats(crimp_float_reader *reader, void *weights,
                       uint32_t count) {
  const uint32_t form = reader->coding->form,
                 rest_bytes = reader->coding->rest_bytes, first = reader->next;
  const uint8_t *const rest = reader->rest;
  crimp_float *const to = (crimp_float *)weights;
  /* Decoded bytes fill the last quarter, which the floats reach only once those
     have been read. */
  const uint8_t *const plane = reader->code.root_width != 0
                                   ? (const uint8_t *)weights + 3 * count
                                   : reader->code.stream + first;
  if (reader->code.root_width != 0)
    crimp_decode(&reader->code, (int8_t *)weights + 3 * count, count);
  reader->next += count;
  if (form == CRIMP_BYTES_FORM) {
    CRIMP_ROLLED
    for (uint32_t i = 0; i < count; ++i)
      to[i] = (int8_t)plane[i];
  } else if (form == CRIMP_TABLE_FORM) {
    CRIMP_ROLLED
    for (uint32_t i = 0; i < count; ++i)
      to[i] = crimp_floats(rest)[plane[i]];
  } else if (form == CRIMP_HALF_FORM) {
    CRIMP_ROLLED
    for (uint32_t i = 0; i < count; ++i)
      to[i] = widen_half(plane[i], rest[first + i]);
  } else {
    CRIMP_ROLLED
    for (uint32_t i = 0; i < count; ++i)
      to[i] =
          join_single(plane[i], rest + (first + i) * rest_bytes, rest_bytes);
  }
}
