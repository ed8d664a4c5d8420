/* Arithmetic on pairs of quantized integers, step by step as TFLM has it. */

#include "crimp_binary.h"
#include "crimp_convert.h"
#include "crimp_wide_kernels.h"

/* A negative multiplier negates the rounded result. */
CRIMP_APART int32_t rescale(int32_t value, const crimp_scale *scale) {
  const int32_t sign = scale->multiplier < 0 ? -1 : 1;
  const crimp_scale size = {sign * scale->multiplier, scale->shift};
  return sign * crimp_rescale(value, size);
}

CRIMP_INLINE int32_t combine(const crimp_wide_binary_layer *layer, int32_t x,
                             int32_t y) {
  const crimp_scale *const scales = layer->base.scales;
  if (layer->kind == CRIMP_MULTIPLY)
    return rescale(x * y, scales);
  if (layer->kind == CRIMP_PRELU)
    return x >= 0 ? rescale(x, scales) : rescale(x * y, scales + 1);
  /* The terms get as many more bits as there is room for. */
  if (layer->kind == CRIMP_ADD)
    return rescale(rescale(x * 0x8000, scales) +
                       rescale(y * 0x8000, scales + 1),
                   scales + 2);
  const int32_t unit = layer->a_type == CRIMP_INT8 ? 128 : 1;
  const int32_t difference =
      rescale(x * unit, scales) - rescale(y * unit, scales + 1);
  return rescale(difference * difference, scales + 2);
}

static void compute_run(const crimp_binary_layer *base, const int8_t *a,
                        const int8_t *b, int8_t *output) {
  const crimp_wide_binary_layer *const layer =
      (const crimp_wide_binary_layer *)base;
  const int8_t zero = base->range.output_zero;
  CRIMP_ROLLED
  for (uint32_t i = 0; i < layer->count; ++i) {
    const int32_t value = combine(
        layer,
        crimp_get(a, layer->a_type, i * layer->a_step) - base->range.input_zero,
        crimp_get(b, layer->b_type, i * layer->b_step) - base->b_zero);
    crimp_set(output, layer->a_type, i,
              crimp_clamp(value, layer->limits.min.integer - zero,
                          layer->limits.max.integer - zero) +
                  zero);
  }
}

void crimp_scaled_binary(const crimp_wide_binary_layer *layer, const int8_t *a,
                         const int8_t *b, int8_t *output, crimp_rows rows) {
  crimp_for_each_run(&layer->base, a, b, output, rows, compute_run);
}
