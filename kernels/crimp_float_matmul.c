/* Products of computed float matrices. */

#include "crimp_floats.h"
#include "crimp_matmul.h"

static void dot(const crimp_matmul_layer *layer, const int8_t *a, uint32_t row,
                const int8_t *b, uint32_t column, int8_t *output, uint32_t n) {
  float sum = 0;
  CRIMP_ROLLED
  for (uint32_t left = layer->depth; left != 0;
       --left, row += layer->a_strides[1], column += layer->b_strides[1])
    sum += crimp_floats(a)[row] * crimp_floats(b)[column];
  ((crimp_float *)(void *)output)[n] = sum;
}

void crimp_float_matmul(const crimp_matmul_layer *layer, const int8_t *a,
                        const int8_t *b, int8_t *output) {
  crimp_for_each_dot(layer, a, b, output, dot);
}
