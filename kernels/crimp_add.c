/* Sums and differences, step by step as TFLM has them. */

#include "crimp_binary.h"

static void compute_run(const crimp_binary_layer *layer, const int8_t *a,
                        const int8_t *b, int8_t *output) {
  const crimp_range range = layer->range;
  const crimp_scale *const scales = layer->scales;
  const int32_t a_sign = scales[0].multiplier < 0 ? -1 : 1,
                b_sign = scales[1].multiplier < 0 ? -1 : 1;
  const crimp_scale a_scale = {a_sign * scales[0].multiplier, scales[0].shift};
  const crimp_scale b_scale = {b_sign * scales[1].multiplier, scales[1].shift};
  const crimp_scale scale = scales[2];
  CRIMP_ROLLED
  for (uint32_t i = 0; i < layer->pairing.run; ++i) {
    const int32_t x =
        crimp_rescale((a[i] - range.input_zero) * 0x100000, a_scale);
    const int32_t y = crimp_rescale((b[i] - layer->b_zero) * 0x100000, b_scale);
    output[i] =
        crimp_finish(crimp_rescale(a_sign * x + b_sign * y, scale), range);
  }
}

void crimp_add(const crimp_binary_layer *layer, const int8_t *a,
               const int8_t *b, int8_t *output, crimp_rows rows) {
  crimp_for_each_run(layer, a, b, output, rows, compute_run);
}
