/* Convolution: what all processors share. */

#include "crimp_conv.h"

/* Copies one pixel's window. Padding is the input's zero point, for which the
   bias has allowed. */
CRIMP_APART void gather(const crimp_window *window, const int8_t *input,
                        const crimp_span *y, uint32_t column, int8_t *to) {
  const crimp_span x = crimp_clip(&window->x, column, window->input.width);
  const uint32_t channels = window->input.channels;
  const uint32_t row_bytes = crimp_row_bytes(&window->input);
  const uint32_t line = window->x.size * channels;
  if (x.count != window->x.size || y->count != window->y.size)
    memset(to, window->range.input_zero, window->y.size * line);

  to += y->skipped * line + x.skipped * channels;
  input += x.start * channels;
  uint32_t place = y->start;
  if (window->x.dilation == 1) {
    const uint32_t run = x.count * channels;
    for (uint32_t left = y->count; left != 0; --left, to += line) {
      crimp_copy_bytes(to, input + place * row_bytes, run);
      place = crimp_next_row(window, place);
    }
    return;
  }
  for (uint32_t left = y->count; left != 0; --left, to += line) {
    for (uint32_t tap = 0; tap < x.count; ++tap)
      memcpy(to + tap * channels,
             input + place * row_bytes + tap * window->x.dilation * channels,
             channels);
    place = crimp_next_row(window, place);
  }
}

static void swap_middles(int8_t *inputs, uint32_t depth) {
  for (uint32_t i = 0; i < depth; i += 4) {
    const int8_t second = inputs[i + 1];
    inputs[i + 1] = inputs[i + 2];
    inputs[i + 2] = second;
  }
}

/* What stays the same for all the pixels of a tile. */
typedef struct {
  crimp_conv_work work;
  const int8_t *weights;
  crimp_channels channels;
  uint32_t count;
} crimp_tile;

CRIMP_APART void compute_pixels(const crimp_tile *tile, uint32_t pixels,
                                int8_t *output) {
  crimp_channels channels = tile->channels;
  for (uint32_t done = 0;; done += CRIMP_CHUNK) {
    const uint32_t left = tile->count - done;
    crimp_multiply_patches(&tile->work, tile->weights + done * tile->work.depth,
                           &channels, left < CRIMP_CHUNK ? left : CRIMP_CHUNK,
                           pixels, output + done);
    if (left <= CRIMP_CHUNK)
      break;
    channels.bias += CRIMP_CHUNK;
    channels.multiplier += CRIMP_CHUNK;
    channels.shift += CRIMP_CHUNK;
  }
  if (crimp_needs_limit(tile->work.range))
    for (uint32_t pixel = 0; pixel < pixels; ++pixel)
      crimp_limit(output + pixel * tile->work.stride, tile->count,
                  tile->work.range);
}

void crimp_conv_tile(const crimp_conv_layer *layer, const int8_t *weights,
                     const int32_t *params, const int8_t *input, int8_t *output,
                     void *scratch, crimp_rows rows, uint32_t first,
                     uint32_t count) {
  const crimp_window *const window = &layer->window;
  crimp_tile tile;
  tile.work.depth = crimp_conv_depth(window);
  tile.work.patches = scratch;
  tile.work.gathered =
      (int8_t *)scratch + 8 * crimp_round_up(tile.work.depth, 16);
  tile.work.sums = (crimp_word *)(void *)(tile.work.gathered +
                                          crimp_round_up(tile.work.depth, 16));
  tile.work.stride = window->output.channels;
  tile.work.range = window->range;
  tile.weights = weights;
  tile.channels = crimp_find_channels(params, window->output.channels, first);
  tile.count = count;
  crimp_clear_patches(&tile.work);

  /* The window of a 1x1 convolution needs no copy. */
  const int is_direct =
      window->y.size * window->x.size == 1 &&
      tile.work.depth == window->input.channels &&
      layer->order == CRIMP_OWN_ORDER && window->x.padding == 0 &&
      (window->output.width - 1) * window->x.stride < window->input.width;
  const uint32_t step = (uint32_t)window->x.stride * window->input.channels;
  uint32_t pixels = 0;
  /* Several rows at once are those of a whole tensor, so they are adjacent. */
  output = crimp_output_row(window, output, rows.first) + first;
  for (uint32_t row = rows.first; row < rows.end; ++row) {
    const crimp_span y = crimp_clip_row(window, row);
    const int8_t *const line =
        is_direct && y.count != 0
            ? input + y.start * crimp_row_bytes(&window->input)
            : NULL;
    for (uint32_t column = 0; column < window->output.width; ++column) {
      if (line) {
        crimp_set_patch(&tile.work, pixels, line + column * step);
      } else {
        gather(window, input, &y, column, tile.work.gathered);
        if (layer->order != CRIMP_OWN_ORDER)
          swap_middles(tile.work.gathered, tile.work.depth);
        crimp_set_patch(&tile.work, pixels, tile.work.gathered);
      }
      if (++pixels == CRIMP_PIXELS) {
        compute_pixels(&tile, pixels, output);
        if (row + 1 < rows.end || column + 1 < window->output.width)
          output += pixels * tile.work.stride;
        pixels = 0;
      }
    }
  }
  if (pixels != 0)
    compute_pixels(&tile, pixels, output);
}

void crimp_conv(const crimp_conv_layer *layer, const int8_t *weights,
                const int32_t *params, const int8_t *input, int8_t *output,
                void *scratch, crimp_rows rows) {
  if (rows.first != rows.end)
    crimp_conv_tile(layer, weights, params, input, output, scratch, rows, 0,
                    layer->window.output.channels);
}
