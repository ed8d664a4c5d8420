/* Comparisons of floats. */

#include "crimp_binary.h"
#include "crimp_floats.h"

static void compute_run(const crimp_binary_layer *base, const int8_t *a,
                        const int8_t *b, int8_t *output) {
  const crimp_wide_binary_layer *const layer =
      (const crimp_wide_binary_layer *)base;
  CRIMP_ROLLED
  for (uint32_t i = 0; i < layer->count; ++i) {
    const float x = crimp_floats(a)[i * layer->a_step],
                y = crimp_floats(b)[i * layer->b_step];
    output[i] = crimp_holds(layer->kind, x < y, x == y);
  }
}

void crimp_float_compare(const crimp_wide_binary_layer *layer, const int8_t *a,
                         const int8_t *b, int8_t *output, crimp_rows rows) {
  crimp_for_each_run(&layer->base, a, b, output, rows, compute_run);
}
