/* Arithmetic on integers that stand for themselves, such as counters. */

#include "crimp_binary.h"
#include "crimp_convert.h"
#include "crimp_wide_kernels.h"

/* No divisor is 0. */
static uint32_t combine(uint32_t kind, int32_t x, int32_t y) {
  const uint32_t difference = (uint32_t)x - (uint32_t)y;
  switch (kind) {
  case CRIMP_ADD:
    return (uint32_t)x + (uint32_t)y;
  case CRIMP_SUBTRACT:
    return difference;
  case CRIMP_MULTIPLY:
    return (uint32_t)x * (uint32_t)y;
  case CRIMP_DIVIDE:
    return y == -1 ? 0 - (uint32_t)x : (uint32_t)(x / y);
  case CRIMP_MAXIMUM:
    return (uint32_t)(x > y ? x : y);
  case CRIMP_MINIMUM:
    return (uint32_t)(x < y ? x : y);
  default:
    return difference * difference;
  }
}

static void compute_run(const crimp_binary_layer *base, const int8_t *a,
                        const int8_t *b, int8_t *output) {
  const crimp_wide_binary_layer *const layer =
      (const crimp_wide_binary_layer *)base;
  CRIMP_ROLLED
  for (uint32_t i = 0; i < layer->count; ++i) {
    const int32_t x = crimp_get(a, layer->a_type, i * layer->a_step),
                  y = crimp_get(b, layer->b_type, i * layer->b_step);
    if (layer->kind >= CRIMP_EQUAL)
      output[i] = crimp_holds(layer->kind, x < y, x == y);
    else
      crimp_set(output, layer->a_type, i,
                crimp_clamp((int32_t)combine(layer->kind, x, y),
                            layer->limits.min.integer,
                            layer->limits.max.integer));
  }
}

void crimp_integer_binary(const crimp_wide_binary_layer *layer, const int8_t *a,
                          const int8_t *b, int8_t *output, crimp_rows rows) {
  crimp_for_each_run(&layer->base, a, b, output, rows, compute_run);
}
