/* Products of computed int8 matrices. */

#include "crimp_matmul.h"
#include "crimp_scaling.h"

static void dot(const crimp_matmul_layer *layer, const int8_t *a, uint32_t row,
                const int8_t *b, uint32_t column, int8_t *output, uint32_t n) {
  uint32_t sum = 0;
  CRIMP_ROLLED
  for (uint32_t left = layer->depth; left != 0;
       --left, row += layer->a_strides[1], column += layer->b_strides[1])
    sum += (uint32_t)((a[row] - layer->range.input_zero) *
                      (b[column] - layer->b_zero));
  output[n] =
      crimp_finish(crimp_rescale((int32_t)sum, layer->scale), layer->range);
}

void crimp_matmul(const crimp_matmul_layer *layer, const int8_t *a,
                  const int8_t *b, int8_t *output) {
  crimp_for_each_dot(layer, a, b, output, dot);
}
