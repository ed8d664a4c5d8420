/* Softmax, to 8 or 16 bits whose range is 0 to 1. */

#include "crimp_exponentials.h"

void crimp_softmax(const crimp_softmax_layer *layer, const int32_t *table,
                   const int8_t *input, int8_t *output) {
  const int32_t bits = layer->has_wide_output ? 16 : 8;
  const int32_t half_range = (int32_t)1 << (bits - 1);
  for (uint32_t start = 0; start < layer->count * layer->depth;
       start += layer->depth) {
    int32_t largest;
    const int32_t sum =
        crimp_sum_exponentials(layer, table, input + start, &largest);
    const int32_t zeros = crimp_leading_zeros(sum);
    const int32_t inverse =
        crimp_invert_one_plus((int32_t)((uint32_t)sum << zeros & INT32_MAX));
    const int32_t shift = 12 - zeros + 31 - bits;
    CRIMP_ROLLED
    for (uint32_t i = start; i < start + layer->depth; ++i) {
      const int32_t distance = largest - input[i];
      int32_t share = 0;
      if (distance < layer->table_length && shift < 32)
        share = crimp_shift_right(crimp_times(inverse, table[distance]), shift);
      share = crimp_clamp(share - half_range, -half_range, half_range - 1);
      if (layer->has_wide_output)
        ((crimp_half *)(void *)output)[i] = (int16_t)share;
      else
        output[i] = (int8_t)share;
    }
  }
}
