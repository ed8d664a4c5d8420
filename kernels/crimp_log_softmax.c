/* The logarithm of softmax, to 8 bits whose range is -16 to 0. */

#include "crimp_exponentials.h"

/* With 31 fraction bits; ROOT4 is the fourth root of 2. */
enum {
  LOG_2 = 1488522236,
  OVER_ROOT4 = 1805811301,
  OVER_ROOT2 = 1518500250,
  ROOT4_BY_11_240THS = 117049297,
  ROOT4_BY_20TH = 127690142,
  ROOT4_BY_QUARTER = 638450708,
  TWO_OVER_ROOT4_LESS_ROOT4 = 1057819769
};

/* From 19 fraction bits to 26, for x of at least 1. It splits x into a power of
   two and a rest near 1 / ROOT4, and takes a ratio of polynomials of that. */
static int32_t logarithm(int32_t x) {
  const int32_t quarter = 0x800000;
  const int32_t zeros = crimp_leading_zeros(x);
  const int32_t turned_zeros =
      crimp_leading_zeros(crimp_times(x, OVER_ROOT2)) - 1;
  const int32_t low = crimp_saturating_shift(
      crimp_times(crimp_saturating_shift(x, zeros - 1), OVER_ROOT2), 1);
  const int32_t high = crimp_saturating_shift(x, turned_zeros);
  const int32_t rest = low < high ? low : high;
  const int32_t first_power = (12 - zeros) * 4 * quarter + quarter;
  const int32_t second_power = (12 - turned_zeros) * 4 * quarter - quarter;
  const int32_t power = first_power > second_power ? first_power : second_power;

  const int32_t middle = (int32_t)(((uint32_t)rest + OVER_ROOT4 + 1) / 2);
  const int32_t offset = 2 * (rest - OVER_ROOT4);
  const int32_t square = crimp_times(offset, offset);
  const int32_t above =
      crimp_times(offset, rest) +
      crimp_times(crimp_times(offset, square), ROOT4_BY_11_240THS);
  const int32_t below =
      crimp_times(middle, TWO_OVER_ROOT4_LESS_ROOT4 + offset +
                              crimp_times(ROOT4_BY_20TH, square)) +
      crimp_times(ROOT4_BY_QUARTER, offset);
  return crimp_saturating_shift(crimp_times(power, LOG_2) +
                                    crimp_times(crimp_shift_right(above, 6),
                                                crimp_invert_one_plus(below)),
                                1);
}

void crimp_log_softmax(const crimp_softmax_layer *layer, const int32_t *table,
                       const int8_t *input, int8_t *output) {
  for (uint32_t start = 0; start < layer->count * layer->depth;
       start += layer->depth) {
    int32_t largest;
    const int32_t log_sum = logarithm(
        crimp_sum_exponentials(layer, table, input + start, &largest));
    /* From here on, the difference below would overflow. */
    const int32_t too_far = crimp_rescale(
        (int32_t)((uint32_t)log_sum + 0x80000000U), layer->backward);
    CRIMP_ROLLED
    for (uint32_t i = start; i < start + layer->depth; ++i) {
      const int32_t difference = input[i] - largest;
      int32_t result = -128;
      if (difference > too_far && -difference < layer->table_length)
        result =
            crimp_shift_right(
                (int32_t)((uint32_t)crimp_rescale(difference, layer->forward) -
                          (uint32_t)log_sum),
                22) +
            127;
      output[i] = (int8_t)crimp_clamp(result, -128, 127);
    }
  }
}
