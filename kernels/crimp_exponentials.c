/* The fixed-point steps that softmax and its logarithm share. */

#include "crimp_exponentials.h"

int32_t crimp_sum_exponentials(const crimp_softmax_layer *layer,
                               const int32_t *table, const int8_t *input,
                               int32_t *largest) {
  int32_t most = -128;
  uint32_t sum = 0;
  CRIMP_ROLLED
  for (uint32_t i = 0; i < layer->depth; ++i)
    most = input[i] > most ? input[i] : most;
  CRIMP_ROLLED
  for (uint32_t i = 0; i < layer->depth; ++i) {
    if (most - input[i] < layer->table_length)
      sum += ((uint32_t)table[most - input[i]] + 2048) >> 12;
    /* Only 4,096 inputs that are all near the largest can get this far. */
    sum = sum > INT32_MAX ? INT32_MAX : sum;
  }
  *largest = most;
  return (int32_t)sum;
}

#ifdef __GNUC__
__attribute__((noinline))
#endif
int32_t crimp_times(int32_t a, int32_t b) {
  return crimp_high_product(a, b);
}

int32_t crimp_saturating_shift(int32_t value, int32_t shift) {
  const int32_t most = INT32_MAX >> shift;
  if (value > most || value < -most)
    return value > 0 ? INT32_MAX : INT32_MIN;
  return (int32_t)((uint32_t)value << shift);
}

int32_t crimp_leading_zeros(int32_t value) {
  int32_t zeros = 1;
  for (; value < 0x40000000; value *= 2)
    ++zeros;
  return zeros;
}

/* Three steps of Newton's method on half the divisor, with 29 fraction bits.
   The first guess is 48/17 - 32/17 of it. */
int32_t crimp_invert_one_plus(int32_t x) {
  const int32_t half = (int32_t)(((uint32_t)x + 0x80000000U) / 2);
  int32_t guess = 1515870810 + crimp_times(half, -1010580540);
  CRIMP_ROLLED
  for (int step = 0; step < 3; ++step)
    guess += crimp_saturating_shift(
        crimp_times(guess, 0x20000000 - crimp_times(half, guess)), 2);
  return crimp_saturating_shift(guess, 1);
}
