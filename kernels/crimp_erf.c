/* The error function, of which GELU is made. */

#include "crimp_floats.h"

float crimp_erf(float x) {
  if (crimp_size_of(x) > 3.9F)
    return x < 0 ? -1 : 1;
  /* This series has only terms of one sign, so none cancel. */
  float sum = x, term = x;
  CRIMP_ROLLED
  for (int32_t k = 3; crimp_size_of(term) > 0x1p-25F * crimp_size_of(sum);
       k += 2) {
    term *= 2 * x * x / (float)k;
    sum += term;
  }
  return 1.12837917F * crimp_exp(-x * x) * sum;
}
