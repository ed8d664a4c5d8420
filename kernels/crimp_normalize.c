/* Divides int8 vectors by their length. */

#include "crimp_exponentials.h"

/* 1 / sqrt(value), by five steps of Newton's method with 28 fraction bits. */
static crimp_scale invert_root(int32_t value) {
  crimp_scale scale = {INT32_MAX, 0};
  if (value <= 1)
    return scale;
  for (scale.shift = -11; value >= 1L << 29; value /= 4)
    --scale.shift;
  for (; value < 1L << 27; value *= 4)
    ++scale.shift;
  const int32_t half = crimp_shift_right(value >> 1, 1);
  int32_t x = 1L << 28;
  CRIMP_ROLLED
  for (int step = 0; step < 5; ++step) {
    const int32_t cube =
        crimp_saturating_shift(crimp_times(crimp_times(x, x), x), 6);
    x = crimp_saturating_shift(
        crimp_times(3L << 27, x) - crimp_times(half, cube), 3);
  }
  /* That is the root of a half. */
  scale.multiplier = crimp_times(x, 1518500250);
  for (; scale.shift > 0; --scale.shift)
    scale.multiplier *= 2;
  return scale;
}

void crimp_normalize(uint32_t count, uint32_t depth, int32_t zero,
                     const int8_t *input, int8_t *output) {
  for (; count != 0; --count, input += depth, output += depth) {
    int32_t sum = 0;
    CRIMP_ROLLED
    for (uint32_t i = 0; i < depth; ++i)
      sum += (input[i] - zero) * (input[i] - zero);
    crimp_scale scale = invert_root(sum);
    scale.shift += 7;
    CRIMP_ROLLED
    for (uint32_t i = 0; i < depth; ++i)
      output[i] =
          (int8_t)crimp_clamp(crimp_rescale(input[i] - zero, scale), -128, 127);
  }
}
