/* Resizing floats between the four nearest pixels. */

#include "crimp_floats.h"

CRIMP_INLINE float blend(float first, float second, int32_t weight_bits) {
  const float weight = crimp_from_bits((uint32_t)weight_bits);
  return first * (1 - weight) + second * weight;
}

void crimp_float_bilinear(const crimp_resize_layer *layer,
                          const int32_t *sources, const int8_t *input,
                          int8_t *output) {
  const int32_t channels = layer->input.channels,
                line = layer->input.width * channels;
  const int32_t *const columns = sources + 3 * layer->output.height;
  const int32_t *const end = columns + 3 * layer->output.width;
  const crimp_float *image = crimp_floats(input);
  crimp_float *to = (crimp_float *)(void *)output;
  for (uint32_t left = layer->batches; left != 0;
       --left, image += layer->input.height * line) {
    for (const int32_t *y = sources; y != columns; y += 3) {
      for (const int32_t *x = columns; x != end; x += 3) {
        const crimp_float *upper = image + y[0] * line + x[0] * channels;
        const int32_t down = (y[1] - y[0]) * line,
                      across = (x[1] - x[0]) * channels;
        CRIMP_ROLLED
        for (int32_t c = 0; c < channels; ++c, ++upper)
          *to++ = blend(blend(upper[0], upper[across], x[2]),
                        blend(upper[down], upper[down + across], x[2]), y[2]);
      }
    }
  }
}
