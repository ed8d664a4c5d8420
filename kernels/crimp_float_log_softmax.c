/* The logarithm of softmax, of floats. */

#include "crimp_floats.h"

void crimp_float_log_softmax(uint32_t count, uint32_t depth,
                             const int8_t *input, int8_t *output) {
  const crimp_float *from = crimp_floats(input);
  crimp_float *to = (crimp_float *)(void *)output;
  for (; count != 0; --count, from += depth, to += depth) {
    const float most = crimp_find_largest(from, depth);
    float sum = 0;
    CRIMP_ROLLED
    for (uint32_t i = 0; i < depth; ++i)
      sum += crimp_exp(from[i] - most);
    const float logarithm = crimp_log(sum);
    CRIMP_ROLLED
    for (uint32_t i = 0; i < depth; ++i)
      to[i] = from[i] - most - logarithm;
  }
}
