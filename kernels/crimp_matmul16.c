/* Products of computed int16 matrices. */

#include "crimp_matmul.h"
#include "crimp_sums16.h"

static void dot(const crimp_matmul_layer *layer, const int8_t *a, uint32_t row,
                const int8_t *b, uint32_t column, int8_t *output, uint32_t n) {
  int64_t sum = 0;
  CRIMP_ROLLED
  for (uint32_t left = layer->depth; left != 0;
       --left, row += layer->a_strides[1], column += layer->b_strides[1])
    sum += (int32_t)(crimp_halves(a)[row] * crimp_halves(b)[column]);
  ((crimp_half *)(void *)output)[n] = (int16_t)crimp_clamp(
      crimp_rescale_long(sum, layer->scale), INT16_MIN, INT16_MAX);
}

void crimp_matmul16(const crimp_matmul_layer *layer, const int8_t *a,
                    const int8_t *b, int8_t *output) {
  crimp_for_each_dot(layer, a, b, output, dot);
}
