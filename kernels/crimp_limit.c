/* Fused activations that cut into the 8 bits. */

#include "crimp_scaling.h"

void crimp_limit(int8_t *values, uint32_t count, crimp_range range) {
  uint32_t i = 0;
#if defined(CRIMP_HELIUM)
  for (; i < count; i += 16) {
    const mve_pred16_t lanes = vctp8q(count - i);
    const int8x16_t low =
        vmaxq_s8(vldrbq_z_s8(values + i, lanes), vdupq_n_s8(range.min));
    vstrbq_p_s8(values + i, vminq_s8(low, vdupq_n_s8(range.max)), lanes);
  }
#elif defined(CRIMP_DSP)
  const uint32_t min = (uint8_t)range.min * 0x01010101U;
  const uint32_t max = (uint8_t)range.max * 0x01010101U;
  for (; i + 4 <= count; i += 4) {
    int32_t word = crimp_load(values + i), unused;
    __asm__(
        "ssub8 %1, %0, %2\n sel %0, %0, %2\n ssub8 %1, %3, %0\n sel %0, %0, %3"
        : "+&r"(word), "=&r"(unused)
        : "r"(min), "r"(max)
        : "cc");
    crimp_store(values + i, word);
  }
#endif
  for (; i < count; ++i)
    values[i] = (int8_t)crimp_clamp(values[i], range.min, range.max);
}
