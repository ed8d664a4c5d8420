/* Resizing between the four nearest pixels. */

#include "crimp_scaling.h"

CRIMP_INLINE int32_t blend(int32_t first, int32_t second, int32_t weight) {
  return first * 1024 + (second - first) * weight;
}

void crimp_resize_bilinear(const crimp_resize_layer *layer,
                           const int32_t *sources, const int8_t *input,
                           int8_t *output) {
  const int32_t channels = layer->input.channels,
                row_bytes = layer->input.width * channels;
  const int32_t *const columns = sources + 3 * layer->output.height;
  const int32_t *const end = columns + 3 * layer->output.width;
  for (uint32_t image = 0; image < layer->batches;
       ++image, input += layer->input.height * row_bytes) {
    for (const int32_t *y = sources; y != columns; y += 3) {
      const int8_t *const upper = input + y[0] * row_bytes, *const lower =
                                                                input +
                                                                y[1] *
                                                                    row_bytes;
      for (const int32_t *x = columns; x != end; x += 3) {
        const int32_t left = x[0] * channels, right = x[1] * channels;
        CRIMP_ROLLED
        for (int32_t c = 0; c < channels; ++c) {
          const int32_t above = blend(upper[left + c], upper[right + c], x[2]);
          const int32_t below = blend(lower[left + c], lower[right + c], x[2]);
          *output++ = (int8_t)crimp_shift_right(blend(above, below, y[2]), 20);
        }
      }
    }
  }
}
