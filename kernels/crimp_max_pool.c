/* The largest value in each window. */

#include "crimp_scaling.h"
#include "crimp_window.h"

/* Raises each of `count` values to the largest among `taps` pixels. */
CRIMP_INLINE void lift(int8_t *values, const int8_t *input, uint32_t count,
                       uint32_t taps) {
  uint32_t c = 0;
#if defined(CRIMP_HELIUM)
  for (; c < count; c += 16) {
    const mve_pred16_t lanes = vctp8q(count - c);
    int8x16_t most = vldrbq_z_s8(values + c, lanes);
    CRIMP_ROLLED
    for (uint32_t tap = 0; tap < taps; ++tap)
      most = vmaxq_s8(most, vldrbq_z_s8(input + tap * count + c, lanes));
    vstrbq_p_s8(values + c, most, lanes);
  }
#elif defined(CRIMP_DSP)
  for (; c + 4 <= count; c += 4) {
    int32_t most = crimp_load(values + c), unused;
    for (uint32_t at = c; at < taps * count; at += count)
      __asm__("ssub8 %1, %0, %2\n sel %0, %0, %2"
              : "+&r"(most), "=&r"(unused)
              : "r"(crimp_load(input + at))
              : "cc");
    crimp_store(values + c, most);
  }
#elif defined(CRIMP_VECTOR)
  for (; c + 16 <= count; c += 16) {
    int8_t most[16];
    memcpy(most, values + c, sizeof most);
    for (size_t at = c; at < taps * count; at += count)
      for (size_t i = 0; i < sizeof most; ++i)
        most[i] = (int8_t)(input[at + i] > most[i] ? input[at + i] : most[i]);
    memcpy(values + c, most, sizeof most);
  }
#endif
  for (; c < count; ++c) {
    int8_t most = values[c];
    for (uint32_t at = c; at < taps * count; at += count)
      most = (int8_t)(input[at] > most ? input[at] : most);
    values[c] = most;
  }
}

void crimp_max_pool(const crimp_window *layer, const int8_t *input,
                    int8_t *output, crimp_rows rows) {
  const uint32_t channels = layer->input.channels;
  for (uint32_t row = rows.first; row < rows.end; ++row) {
    const crimp_span y = crimp_clip_row(layer, row);
    int8_t *const line = crimp_output_row(layer, output, row);
    memset(line, layer->range.min, crimp_row_bytes(&layer->output));
    for (uint32_t column = 0; column < layer->output.width; ++column) {
      const crimp_span x = crimp_clip(&layer->x, column, layer->input.width);
      for (uint32_t left = y.count, place = y.start; left != 0; --left) {
        lift(line + column * channels,
             input + place * crimp_row_bytes(&layer->input) +
                 x.start * channels,
             channels, x.count);
        place = crimp_next_row(layer, place);
      }
    }
    if (layer->range.max != 127)
      crimp_limit(line, crimp_row_bytes(&layer->output), layer->range);
  }
}
