/* Arithmetic on pairs of floats. */

#include "crimp_binary.h"
#include "crimp_floats.h"

CRIMP_INLINE float combine(uint32_t kind, float x, float y) {
  switch (kind) {
  case CRIMP_ADD:
    return x + y;
  case CRIMP_SUBTRACT:
    return x - y;
  case CRIMP_MULTIPLY:
    return x * y;
  case CRIMP_DIVIDE:
    return x / y;
  case CRIMP_MAXIMUM:
    return x > y ? x : y;
  case CRIMP_MINIMUM:
    return x < y ? x : y;
  case CRIMP_PRELU:
    return x >= 0 ? x : x * y;
  default:
    return (x - y) * (x - y);
  }
}

static void compute_run(const crimp_binary_layer *base, const int8_t *a,
                        const int8_t *b, int8_t *output) {
  const crimp_wide_binary_layer *const layer =
      (const crimp_wide_binary_layer *)base;
  const uint32_t kind = layer->kind, a_step = layer->a_step,
                 b_step = layer->b_step;
  const float min = layer->limits.min.real, max = layer->limits.max.real;
  const crimp_float *x = crimp_floats(a), *y = crimp_floats(b);
  crimp_float *to = (crimp_float *)(void *)output;
  CRIMP_ROLLED
  for (const crimp_float *const end = to + layer->count; to != end;
       x += a_step, y += b_step)
    *to++ = crimp_confine(combine(kind, *x, *y), min, max);
}

void crimp_float_binary(const crimp_wide_binary_layer *layer, const int8_t *a,
                        const int8_t *b, int8_t *output, crimp_rows rows) {
  crimp_for_each_run(&layer->base, a, b, output, rows, compute_run);
}
