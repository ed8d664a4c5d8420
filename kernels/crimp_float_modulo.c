/* Remainders of floats. */

#include "crimp_binary.h"
#include "crimp_floats.h"

/* Long division, in which every step is exact. */
static float find_remainder(float x, float y) {
  float rest = crimp_size_of(x), part = crimp_size_of(y);
  if (crimp_bits_of(rest) >= CRIMP_INFINITY_BITS || !(part > 0))
    return crimp_from_bits(CRIMP_NO_NUMBER_BITS);
  while (2 * part <= rest)
    part *= 2;
  for (; rest >= crimp_size_of(y); part /= 2)
    rest -= rest >= part ? part : 0;
  rest = x < 0 ? -rest : rest;
  return rest != 0 && (rest < 0) != (y < 0) ? rest + y : rest;
}

static void compute_run(const crimp_binary_layer *base, const int8_t *a,
                        const int8_t *b, int8_t *output) {
  const crimp_wide_binary_layer *const layer =
      (const crimp_wide_binary_layer *)base;
  CRIMP_ROLLED
  for (uint32_t i = 0; i < layer->count; ++i)
    ((crimp_float *)(void *)output)[i] = find_remainder(
        crimp_floats(a)[i * layer->a_step], crimp_floats(b)[i * layer->b_step]);
}

void crimp_float_modulo(const crimp_wide_binary_layer *layer, const int8_t *a,
                        const int8_t *b, int8_t *output, crimp_rows rows) {
  crimp_for_each_run(&layer->base, a, b, output, rows, compute_run);
}
