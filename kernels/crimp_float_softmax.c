/* Softmax of floats. */

#include "crimp_floats.h"

void crimp_float_softmax(uint32_t count, uint32_t depth, float beta,
                         const int8_t *input, int8_t *output) {
  const crimp_float *from = crimp_floats(input);
  crimp_float *to = (crimp_float *)(void *)output;
  for (; count != 0; --count, from += depth, to += depth) {
    const float most = crimp_find_largest(from, depth);
    float sum = 0;
    CRIMP_ROLLED
    for (uint32_t i = 0; i < depth; ++i)
      sum += to[i] = crimp_exp((from[i] - most) * beta);
    CRIMP_ROLLED
    for (uint32_t i = 0; i < depth; ++i)
      to[i] /= sum;
  }
}
