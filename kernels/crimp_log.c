/* The natural logarithm. */

#include "crimp_floats.h"

float crimp_log(float x) {
  if (x == 0)
    return -crimp_from_bits(CRIMP_INFINITY_BITS);
  if (crimp_bits_of(x) >= CRIMP_INFINITY_BITS)
    return x > 0 ? x : crimp_from_bits(CRIMP_NO_NUMBER_BITS);
  /* x is 2^n m, with m between the roots of a half and of 2. */
  const int is_tiny = x < 0x1p-126F;
  const uint32_t bits = crimp_bits_of(is_tiny ? x * 0x1p32F : x);
  const int32_t n = ((int32_t)bits - 0x3f3504f3) >> 23;
  const float m = crimp_from_bits(bits - ((uint32_t)n << 23));
  /* The series of 2 artanh z. */
  const float z = (m - 1) / (m + 1), s = z * z;
  const float tail =
      s * (1.0F / 3 + s * (1.0F / 5 + s * (1.0F / 7 + s * (1.0F / 9))));
  return (float)(n - 32 * is_tiny) * 0.693147181F + 2 * (z + z * tail);
}
