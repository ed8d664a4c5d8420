/* Softmax of int16. */

#include "crimp_exponentials.h"
#include "crimp_sums16.h"

/* Between the two nearest of 513 points, which span the range of an int16. */
static int32_t interpolate(const int16_t *points, int32_t x) {
  const uint32_t place =
      (uint32_t)(crimp_clamp(x, INT16_MIN, INT16_MAX) + 32768);
  points += place / 128;
  return points[0] +
         (((points[1] - points[0]) * (int32_t)(place % 128) + 64) >> 7);
}

void crimp_softmax16(const crimp_softmax_layer *layer, const int16_t *tables,
                     const int8_t *input, int8_t *output) {
  const uint32_t depth = layer->depth;
  const crimp_half *from = crimp_halves(input);
  crimp_half *to = (crimp_half *)(void *)output;
  for (uint32_t n = 0; n < layer->count; ++n, from += depth, to += depth) {
    int32_t most = INT16_MIN, sum = 0;
    CRIMP_ROLLED
    for (uint32_t i = 0; i < depth; ++i)
      most = from[i] > most ? from[i] : most;
    CRIMP_ROLLED
    for (uint32_t i = 0; i < depth; ++i)
      sum += to[i] = (int16_t)interpolate(
          tables, crimp_rescale(from[i] - most, layer->forward) + INT16_MAX);
    /* The sum becomes 1 + x, with 16 fraction bits. */
    const int32_t zeros = crimp_leading_zeros(sum);
    const int32_t one_plus = ((sum << (zeros - 1) >> 13) + 1) >> 1;
    const int32_t inverse = interpolate(tables + 513, one_plus - 3 * 32768);
    CRIMP_ROLLED
    for (uint32_t i = 0; i < depth; ++i)
      to[i] = (int16_t)crimp_clamp(((to[i] * inverse >> (30 - zeros)) + 1) >> 1,
                                   0, INT16_MAX);
  }
}
