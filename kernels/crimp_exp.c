/* The exponential function. */

#include "crimp_floats.h"

CRIMP_INLINE float power_of_two(int32_t exponent) {
  return crimp_from_bits((uint32_t)(exponent + 127) << 23);
}

float crimp_exp(float x) {
  if (!(x < 89))
    return x + crimp_from_bits(CRIMP_INFINITY_BITS);
  if (x < -104)
    return 0;
  /* x is n ln 2 and a small rest. The first part of ln 2 has so few bits that
     its multiples are exact. */
  const int32_t n = (int32_t)(x * 1.44269504F + 200.5F) - 200;
  const float r = x - (float)n * 0.693359375F + (float)n * 2.12194440e-4F;
  /* Taylor's series. */
  const float tail =
      1.0F / 24 + r * (1.0F / 120 + r * (1.0F / 720 + r * (1.0F / 5040)));
  const float power = 1 + r * (1 + r * (0.5F + r * (1.0F / 6 + r * tail)));
  /* 2^n itself may be beyond a float. */
  return power * power_of_two(n / 2) * power_of_two(n - n / 2);
}
