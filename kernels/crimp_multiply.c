/* Products. */

#include "crimp_binary.h"

static void compute_run(const crimp_binary_layer *layer, const int8_t *a,
                        const int8_t *b, int8_t *output) {
  const crimp_range range = layer->range;
  const crimp_scale scale = layer->scales[0];
  const int32_t b_zero = layer->b_zero;
  const uint32_t count = layer->pairing.run;
  if (scale.shift >= 0) {
    CRIMP_ROLLED
    for (uint32_t i = 0; i < count; ++i)
      output[i] = crimp_finish(
          crimp_rescale((a[i] - range.input_zero) * (b[i] - b_zero), scale),
          range);
    return;
  }
#ifdef CRIMP_HELIUM
  for (uint32_t i = 0; i < count; i += 4) {
    const mve_pred16_t lanes = vctp32q(count - i);
    const int32x4_t products =
        vmulq_s32(vsubq_n_s32(vldrbq_z_s32(a + i, lanes), range.input_zero),
                  vsubq_n_s32(vldrbq_z_s32(b + i, lanes), b_zero));
    vstrbq_p_s32(output + i,
                 crimp_saturate_four(crimp_narrow_four(
                     products, vdupq_n_s32(scale.multiplier),
                     vdupq_n_s32(-scale.shift - 1), range.output_zero)),
                 lanes);
  }
#else
  for (uint32_t i = 0; i < count; ++i)
    output[i] = crimp_narrow((a[i] - range.input_zero) * (b[i] - b_zero),
                             scale.multiplier, -scale.shift - 1,
                             crimp_rounded_zero(range));
#endif
  if (crimp_needs_limit(range))
    crimp_limit(output, count, range);
}

void crimp_multiply(const crimp_binary_layer *layer, const int8_t *a,
                    const int8_t *b, int8_t *output, crimp_rows rows) {
  crimp_for_each_run(layer, a, b, output, rows, compute_run);
}
