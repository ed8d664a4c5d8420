/* Sums and differences, as one linear function of both operands. */

#include "crimp_binary.h"

static void compute_run(const crimp_binary_layer *layer, const int8_t *a,
                        const int8_t *b, int8_t *output) {
  const int32_t a_weight = layer->scales[0].multiplier,
                b_weight = layer->scales[1].multiplier,
                start = layer->scales[2].multiplier;
  const uint32_t count = layer->pairing.run;
  uint32_t i = 0;
#if defined(CRIMP_HELIUM)
  for (; i < count; i += 4) {
    const mve_pred16_t lanes = vctp32q(count - i);
    int32x4_t sums =
        vmlasq_n_s32(vldrbq_z_s32(a + i, lanes), vdupq_n_s32(a_weight), start);
    sums = vshrq_n_s32(vmlaq_n_s32(sums, vldrbq_z_s32(b + i, lanes), b_weight),
                       22);
    vstrbq_p_s32(output + i, crimp_saturate_four(sums), lanes);
  }
#elif defined(CRIMP_DSP)
  for (int8_t *to = output; to != output + count;) {
    int32_t sum = start + *a++ * a_weight + *b++ * b_weight;
    __asm__("ssat %0, #8, %0, asr #22" : "+r"(sum) : : "cc");
    *to++ = (int8_t)sum;
  }
  (void)i;
#else
#ifdef CRIMP_VECTOR
  for (; i + 16 <= count; i += 16) {
    int8_t results[16];
    for (size_t k = 0; k < 16; ++k)
      results[k] = (int8_t)crimp_clamp(
          (start + a[i + k] * a_weight + b[i + k] * b_weight) >> 22, -128, 127);
    memcpy(output + i, results, sizeof results);
  }
#endif
  for (; i < count; ++i)
    output[i] = (int8_t)crimp_clamp(
        (start + a[i] * a_weight + b[i] * b_weight) >> 22, -128, 127);
#endif
  if (crimp_needs_limit(layer->range))
    crimp_limit(output, count, layer->range);
}

void crimp_add_linear(const crimp_binary_layer *layer, const int8_t *a,
                      const int8_t *b, int8_t *output, crimp_rows rows) {
  crimp_for_each_run(layer, a, b, output, rows, compute_run);
}
