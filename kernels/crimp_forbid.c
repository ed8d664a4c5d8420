/* Looks for inputs that the next layer has no result for. */

#include "crimp_convert.h"

int crimp_forbid(uint32_t count, uint32_t type, int32_t low, int32_t high,
                 const int8_t *input) {
  CRIMP_ROLLED
  for (uint32_t i = 0; i < count; ++i) {
    const int32_t value = crimp_get(input, type, i);
    if (value >= low && value <= high)
      return CRIMP_UNDEFINED_RESULT;
  }
  return 0;
}
