/* Resizing to the nearest pixel. */

#include "crimp_processor.h"

void crimp_resize_nearest(const crimp_resize_layer *layer,
                          const int32_t *sources, const int8_t *input,
                          int8_t *output) {
  const uint32_t channels = layer->input.channels;
  const int32_t *const columns = sources + layer->output.height;
  for (uint32_t image = 0; image < layer->batches; ++image) {
    for (uint32_t y = 0; y < layer->output.height; ++y) {
      const int8_t *const row =
          input + (image * layer->input.height + (uint32_t)sources[y]) *
                      layer->input.width * channels;
      CRIMP_ROLLED
      for (uint32_t x = 0; x < layer->output.width; ++x, output += channels)
        crimp_copy_bytes(output, row + (uint32_t)columns[x] * channels,
                         channels);
    }
  }
}
