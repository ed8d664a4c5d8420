/* Any function of one byte, as a table that starts at -128. */

#include "crimp_processor.h"

void crimp_lookup(const crimp_map *layer, const int8_t *table,
                  const int8_t *input, int8_t *output, crimp_rows rows) {
  const uint32_t count = layer->count;
  for (uint32_t row = rows.first; row < rows.end; ++row) {
    const int8_t *from = input + row % layer->input_ring * count;
    int8_t *to = output + row % layer->output_ring * count;
#ifdef CRIMP_HELIUM
    for (int32_t left = (int32_t)count; left > 0;
         left -= 16, from += 16, to += 16) {
      const mve_pred16_t lanes = vctp8q((uint32_t)left);
      const uint8x16_t indices =
          vaddq_n_u8(vreinterpretq_u8_s8(vldrbq_z_s8(from, lanes)), 128);
      vstrbq_p_s8(to, vldrbq_gather_offset_z_s8(table, indices, lanes), lanes);
    }
#else
    const int8_t *const middle = table + 128, *const end = from + count;
    for (; end - from >= 4; from += 4, to += 4) {
      to[0] = middle[from[0]], to[1] = middle[from[1]];
      to[2] = middle[from[2]], to[3] = middle[from[3]];
    }
    while (from != end)
      *to++ = middle[*from++];
#endif
  }
}
