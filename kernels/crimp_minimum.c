/* The smaller of two elements. */

#include "crimp_binary.h"

static void compute_run(const crimp_binary_layer *layer, const int8_t *a,
                        const int8_t *b, int8_t *output) {
  const uint32_t count = layer->pairing.run;
#ifdef CRIMP_HELIUM
  for (uint32_t i = 0; i < count; i += 16) {
    const mve_pred16_t lanes = vctp8q(count - i);
    vstrbq_p_s8(output + i,
                vminq_s8(vldrbq_z_s8(a + i, lanes), vldrbq_z_s8(b + i, lanes)),
                lanes);
  }
#else
  for (uint32_t i = 0; i < count; ++i)
    output[i] = (int8_t)(a[i] < b[i] ? a[i] : b[i]);
#endif
}

void crimp_minimum(const crimp_binary_layer *layer, const int8_t *a,
                   const int8_t *b, int8_t *output, crimp_rows rows) {
  crimp_for_each_run(layer, a, b, output, rows, compute_run);
}
