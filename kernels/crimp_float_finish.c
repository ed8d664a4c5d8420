/* From sums of floats to a layer's results. */

#include "crimp_floats.h"

void crimp_finish_floats(crimp_float *sums, const int32_t *params,
                         uint32_t channels, uint32_t first, uint32_t count,
                         const crimp_limits *limits, int is_scaled) {
  const crimp_float *const bias = crimp_floats(params) + first;
  const float min = limits->min.real, max = limits->max.real;
  if (is_scaled) {
    CRIMP_ROLLED
    for (uint32_t i = 0; i < count; ++i)
      sums[i] *= bias[channels + i];
  }
  CRIMP_ROLLED
  for (uint32_t i = 0; i < count; ++i)
    sums[i] = crimp_confine(sums[i] + bias[i], min, max);
}
