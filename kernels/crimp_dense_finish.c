/* From the sums of a dense layer to its outputs. */

#include "crimp_dense.h"

/* `form` is a constant in each call. */
CRIMP_INLINE void narrow(const crimp_dense_layer *layer, uint32_t form,
                         const int32_t *params, const int32_t *sums,
                         uint32_t first, uint32_t count, int8_t *output) {
  const crimp_half *const halves = (const crimp_half *)params + first;
  const crimp_channels own = crimp_find_channels(
      params, form == CRIMP_PER_CHANNEL ? layer->outputs : 0,
      form == CRIMP_BIAS_16 ? 0 : first);
  const int32_t multiplier = layer->multiplier, shift = layer->shift;
#ifdef CRIMP_HELIUM
  const int32_t zero = layer->range.output_zero;
  for (uint32_t i = 0; i < count; i += 4) {
    const mve_pred16_t lanes = vctp32q(count - i);
    const int32x4_t bias = form == CRIMP_BIAS_16
                               ? vldrhq_z_s32(halves + i, lanes)
                               : vldrwq_z_s32(own.bias + i, lanes);
    const int32x4_t values = crimp_narrow_four(
        vaddq_s32(vldrwq_z_s32(sums + i, lanes), bias),
        form == CRIMP_PER_CHANNEL ? vldrwq_z_s32(own.multiplier + i, lanes)
                                  : vdupq_n_s32(multiplier),
        form == CRIMP_PER_CHANNEL ? vldrbq_z_s32(own.shift + i, lanes)
                                  : vdupq_n_s32(shift),
        zero);
    vstrbq_p_s32(output + i, crimp_saturate_four(values), lanes);
  }
#else
  const int32_t zero = crimp_rounded_zero(layer->range);
  CRIMP_ROLLED
  for (uint32_t i = 0; i < count; ++i)
    output[i] = crimp_narrow(
        sums[i] + (form == CRIMP_BIAS_16 ? halves[i] : own.bias[i]),
        form == CRIMP_PER_CHANNEL ? own.multiplier[i] : multiplier,
        form == CRIMP_PER_CHANNEL ? own.shift[i] : shift, zero);
#endif
}

void crimp_finish_dense(const crimp_dense_layer *layer, const int32_t *params,
                        const int32_t *sums, uint32_t first, uint32_t count,
                        int8_t *output) {
  output += first;
  if (layer->form == CRIMP_PER_CHANNEL)
    narrow(layer, CRIMP_PER_CHANNEL, params, sums, first, count, output);
  else if (layer->form == CRIMP_BIAS_32)
    narrow(layer, CRIMP_BIAS_32, params, sums, first, count, output);
  else
    narrow(layer, CRIMP_BIAS_16, params, sums, first, count, output);
  if (crimp_needs_limit(layer->range))
    crimp_limit(output, count, layer->range);
}
