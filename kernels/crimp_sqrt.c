/* The square root, and its reciprocal. */

#include "crimp_floats.h"

float crimp_sqrt(float x) {
  if (x == 0 || crimp_bits_of(x) >= CRIMP_INFINITY_BITS)
    return x < 0 ? crimp_from_bits(CRIMP_NO_NUMBER_BITS) : x;
  const int is_tiny = x < 0x1p-126F;
  x = is_tiny ? x * 0x1p32F : x;
  /* Halving the exponent is right to 6%, and each of Heron's steps squares
   * that.
   */
  float root = crimp_from_bits((crimp_bits_of(x) + (127U << 23)) / 2);
  CRIMP_ROLLED
  for (int step = 0; step < 3; ++step)
    root = 0.5F * (root + x / root);
  return is_tiny ? root * 0x1p-16F : root;
}

float crimp_rsqrt(float x) { return 1 / crimp_sqrt(x); }
