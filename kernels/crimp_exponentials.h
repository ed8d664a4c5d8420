/* The fixed-point steps that softmax and its logarithm share. */

#ifndef CRIMP_EXPONENTIALS_H
#define CRIMP_EXPONENTIALS_H

#include "crimp_scaling.h"

/* Sets `largest`, and returns the sum with 19 fraction bits. */
int32_t crimp_sum_exponentials(const crimp_softmax_layer *layer,
                               const int32_t *table, const int8_t *input,
                               int32_t *largest);

/* 1 / (1 + x) for x from 0 to 1, both with 31 fraction bits. */
int32_t crimp_invert_one_plus(int32_t x);

/* crimp_high_product, as a call. */
int32_t crimp_times(int32_t a, int32_t b);
int32_t crimp_saturating_shift(int32_t value, int32_t shift);
/* `value` must be positive. */
int32_t crimp_leading_zeros(int32_t value);

#endif /* CRIMP_EXPONENTIALS_H */
