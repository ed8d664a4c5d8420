/* Each element from one of two tensors. */

#include "crimp_processor.h"

void crimp_select(uint32_t count, uint32_t size, const int8_t *conditions,
                  const int8_t *a, const int8_t *b, int8_t *output) {
  CRIMP_ROLLED
  for (uint32_t i = 0; i < count; ++i) {
    const int8_t *const from = conditions[i] != 0 ? a : b;
    CRIMP_ROLLED
    for (uint32_t byte = i * size; byte < (i + 1) * size; ++byte)
      output[byte] = from[byte];
  }
}
