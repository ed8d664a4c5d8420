/* Walks the results of a product of matrices. */

#ifndef CRIMP_MATMUL_H
#define CRIMP_MATMUL_H

#include "crimp_processor.h"
#include "crimp_wide_kernels.h"

/* Sets result `n` from the row of `a` and the column of `b` that start at these
   elements. */
typedef void crimp_dot(const crimp_matmul_layer *layer, const int8_t *a,
                       uint32_t row, const int8_t *b, uint32_t column,
                       int8_t *output, uint32_t n);

CRIMP_INLINE void crimp_for_each_dot(const crimp_matmul_layer *layer,
                                     const int8_t *a, const int8_t *b,
                                     int8_t *output, crimp_dot *dot) {
  for (uint32_t batch = 0, n = 0; batch < layer->batches; ++batch) {
    for (uint32_t row = 0; row < layer->rows; ++row) {
      CRIMP_ROLLED
      for (uint32_t column = 0; column < layer->columns; ++column)
        dot(layer, a,
            batch * layer->rows * layer->depth + row * layer->a_strides[0], b,
            batch * layer->columns * layer->depth +
                column * layer->b_strides[0],
            output, n++);
    }
  }
}

#endif /* CRIMP_MATMUL_H */
