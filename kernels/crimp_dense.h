/* The steps that the forms of a dense layer share. */

#ifndef CRIMP_DENSE_H
#define CRIMP_DENSE_H

#include "crimp_scaling.h"

/* The outputs whose sums are kept at a time. */
#ifdef CRIMP_HELIUM
#define CRIMP_DENSE_CHUNK 64
#else
#define CRIMP_DENSE_CHUNK 16
#endif

/* Sets the sums of `count` rows of `depth` weights, a multiple of 4. */
void crimp_dense_sums(const int8_t *weights, const int8_t *input,
                      uint32_t depth, uint32_t order, uint32_t count,
                      int32_t *sums);

/* As in TFLM, a sum that is too large wraps around. */
CRIMP_INLINE int32_t crimp_wrapping_sum(int32_t a, int32_t b) {
  return (int32_t)((uint32_t)a + (uint32_t)b);
}

/* Makes `count` outputs from their sums, from `first` on. */
void crimp_finish_dense(const crimp_dense_layer *layer, const int32_t *params,
                        const int32_t *sums, uint32_t first, uint32_t count,
                        int8_t *output);

/* Computes the outputs from `first`, a multiple of 4, up to `end`. Their
   weights start at `weights`. */
void crimp_dense_rows(const crimp_dense_layer *layer, const int8_t *weights,
                      const int32_t *params, const int8_t *input,
                      int8_t *output, uint32_t first, uint32_t end);

#endif /* CRIMP_DENSE_H */
