/* Functions of a float that are made of simple pieces. */

#include "crimp_floats.h"

float crimp_floor(float x) {
  /* Larger floats have no fraction. */
  if (!(crimp_size_of(x) < 0x1p23F))
    return x;
  const float whole = (float)(int32_t)x;
  return whole > x ? whole - 1 : whole;
}

float crimp_ceil(float x) { return -crimp_floor(-x); }

float crimp_round(float x) {
  const float below = crimp_floor(x);
  const int goes_up =
      x - below > 0.5F || (x - below == 0.5F && ((int32_t)below & 1) != 0);
  return goes_up ? below + 1 : below;
}

float crimp_hard_swish(float x) { return x * crimp_confine(x + 3, 0, 6) / 6; }
