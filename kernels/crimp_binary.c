/* Pairs up the elements of two tensors. */

#include "crimp_binary.h"

void crimp_for_each_run(const crimp_binary_layer *layer, const int8_t *a,
                        const int8_t *b, int8_t *output, crimp_rows rows,
                        crimp_run *compute) {
  const crimp_pairing *const p = &layer->pairing;
  for (uint32_t row = rows.first; row < rows.end; ++row) {
    const int8_t *const a_row = a + row % p->a.ring * p->a.row_stride;
    const int8_t *const b_row = b + row % p->b.ring * p->b.row_stride;
    int8_t *to = output + row % p->output_ring * p->outer * p->inner * p->run;
    for (uint32_t outer = 0; outer < p->outer; ++outer) {
      CRIMP_ROLLED
      for (uint32_t inner = 0; inner < p->inner; ++inner, to += p->run)
        compute(layer,
                a_row + outer * p->a.outer_stride + inner * p->a.inner_stride,
                b_row + outer * p->b.outer_stride + inner * p->b.inner_stride,
                to);
    }
  }
}
