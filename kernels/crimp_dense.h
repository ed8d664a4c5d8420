/* The steps that the forms of a dense layer share. */

#ifndef CRIMP_DENSE_H
#define CRIMP_DENSE_H

#include "crimp_scaling.h"

/* Adds the bias of output `row` to its sum, and narrows that. */
CRIMP_INLINE int8_t crimp_dense_result(const crimp_dense_layer *layer,
                                       const int32_t *params, uint32_t row,
                                       int32_t sum) {
  int32_t multiplier = layer->multiplier, shift = layer->shift;
  sum += layer->form == CRIMP_BIAS_16 ? ((const crimp_half *)params)[row]
                                      : params[row];
  if (layer->form == CRIMP_PER_CHANNEL) {
    const crimp_channels own = crimp_find_channels(params, layer->outputs, row);
    multiplier = *own.multiplier, shift = *own.shift;
  }
  return crimp_narrow(sum, multiplier, shift, crimp_rounded_zero(layer->range));
}

/* Computes the outputs from `first`, a multiple of 4, up to `end`. Their
   weights start at `weights`. */
void crimp_dense_rows(const crimp_dense_layer *layer, const int8_t *weights,
                      const int32_t *params, const int8_t *input,
                      int8_t *output, uint32_t first, uint32_t end);

#endif /* CRIMP_DENSE_H */
