/* Activations that are made of the exponential function. */

#include "crimp_floats.h"

/* e^x - 1. Near 0, the subtraction would leave few right digits. */
CRIMP_APART float find_growth(float x) {
  if (!(crimp_size_of(x) < 0.25F))
    return crimp_exp(x) - 1;
  return x + x * x *
                 (0.5F +
                  x * (1.0F / 6 +
                       x * (1.0F / 24 + x * (1.0F / 120 + x * (1.0F / 720)))));
}

float crimp_logistic(float x) { return 1 / (1 + crimp_exp(-x)); }

float crimp_tanh(float x) {
  const float growth = find_growth(-2 * crimp_size_of(x));
  return (x < 0 ? growth : -growth) / (growth + 2);
}

float crimp_elu(float x) { return x < 0 ? find_growth(x) : x; }
