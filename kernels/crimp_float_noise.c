/* Float inputs for a model's test of itself. */

#include "crimp_convert.h"

uint32_t crimp_float_noise(uint32_t seed, int8_t *bytes, uint32_t count,
                           int32_t zero, float step) {
  CRIMP_ROLLED
  for (uint32_t i = 0; i < count; ++i) {
    int8_t level;
    seed = crimp_noise(seed, &level, 1, 0xff);
    ((crimp_float *)(void *)bytes)[i] = step * (float)(level - zero);
  }
  return seed;
}
