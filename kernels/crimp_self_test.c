/* Inputs for a model's test of itself. */

#include "crimp_processor.h"

static uint32_t advance(uint32_t seed) { return seed * 1664525U + 1013904223U; }

uint32_t crimp_noise(uint32_t seed, int8_t *bytes, uint32_t count,
                     uint32_t mask) {
  CRIMP_ROLLED
  for (uint32_t i = 0; i < count; ++i) {
    seed = advance(seed);
    bytes[i] = (int8_t)(seed >> 24 & mask >> i % 4 * 8);
  }
  return seed;
}
