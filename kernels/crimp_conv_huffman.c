/* Convolution whose weights are decoded a tile of channels at a time. */

#include "crimp_conv.h"
#include "crimp_huffman.h"

/* The tile comes first in the scratch, so that a vector loop which reads past
   its end stays inside. */
void crimp_conv_huffman(const crimp_conv_layer *layer, const uint8_t *stream,
                        const int16_t *table, const int32_t *params,
                        const int8_t *input, int8_t *output, void *scratch,
                        crimp_rows rows) {
  const uint32_t channels = layer->window.output.channels;
  const uint32_t depth = crimp_conv_depth(&layer->window);
  int8_t *const weights = (int8_t *)scratch;
  crimp_huffman code = {stream, table, layer->root_width, 0};
  for (uint32_t first = 0; first < channels && rows.first != rows.end;
       first += layer->tile) {
    const uint32_t count =
        channels - first < layer->tile ? channels - first : layer->tile;
    crimp_decode(&code, weights, crimp_round_up(count, 2) * depth);
    crimp_conv_tile(layer, weights, params, input, output,
                    weights + layer->tile * depth, rows, first, count);
  }
}
