/* Pairs up the elements of two tensors. */

#ifndef CRIMP_BINARY_H
#define CRIMP_BINARY_H

#include "crimp_scaling.h"

/* Computes a run of adjacent elements, from the first on. The output may be
   where an operand is, or before it. */
typedef void crimp_run(const crimp_binary_layer *layer, const int8_t *a,
                       const int8_t *b, int8_t *output);

void crimp_for_each_run(const crimp_binary_layer *layer, const int8_t *a,
                        const int8_t *b, int8_t *output, crimp_rows rows,
                        crimp_run *compute);

#endif /* CRIMP_BINARY_H */
