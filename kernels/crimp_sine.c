/* Sine and cosine. */

#include "crimp_floats.h"

/* The bits of 1 / (2 pi), after a word of zeros. */
static const uint32_t turns_per_radian[] = {
    0, 0x28be60db, 0x9391054a, 0x7f09d5f4, 0x7d4d3770, 0x36d8a566, 0x4f10e410};

static uint32_t get_word(uint32_t bit) {
  const uint32_t *const words = turns_per_radian + bit / 32;
  return words[0] << bit % 32 | words[1] >> 1 >> (31 - bit % 32);
}

/* The sine of x and so many quarters of a turn, for an x that is not negative.
 */
static float find_sine(float x, uint32_t quarters) {
  const uint32_t bits = crimp_bits_of(x);
  if (bits >= CRIMP_INFINITY_BITS)
    return crimp_from_bits(CRIMP_NO_NUMBER_BITS);
  if (x > 0.78F) {
    /* Higher bits of the table give whole turns, so this is right for any x. */
    const uint32_t first = (bits >> 23) - 118,
                   fraction = (bits & 0x7fffff) | 0x800000;
    const uint64_t turn =
        fraction * ((uint64_t)get_word(first) << 32 | get_word(first + 32));
    quarters += (uint32_t)((turn + ((uint64_t)1 << 61)) >> 62);
    x = (float)(int32_t)(turn >> 30) * (1.57079633F * 0x1p-32F);
  }
  /* Taylor's series of the one or the other. */
  const uint32_t is_sine = ~quarters & 1;
  float sum = 1;
  CRIMP_ROLLED
  for (uint32_t k = 10 + is_sine; k > 1; k -= 2)
    sum = 1 - sum * x * x / (float)(k * (k - 1));
  sum *= is_sine ? x : 1;
  return quarters & 2 ? -sum : sum;
}

float crimp_sin(float x) { return find_sine(crimp_size_of(x), x < 0 ? 2 : 0); }

float crimp_cos(float x) { return find_sine(crimp_size_of(x), 1); }
