/* Convolution: what all processors share. */

#include "crimp_conv.h"

/* What stays the same for all the pixels of a tile. */
typedef struct {
  crimp_conv_work work;
  /* In bytes: of one line of a window, from one window to the next, from one
     line to the next, and of the input's ring. */
  uint32_t line, step, pitch, ring;
  /* Where windows are put together first, if their lines are not whole words.
   */
  int8_t *windows;
  const int8_t *input;
  /* For the current row: the lines inside the input, and the offset of the
   * first. */
  crimp_span y;
} crimp_tile;

/* Copies `count` bytes of each line of neighbouring windows: from `offset` in
   the input's row, to input `k` of the patch. */
CRIMP_INLINE void copy_lines(const crimp_tile *tile, int in_bytes,
                             uint32_t pixel, uint32_t pixels, uint32_t k,
                             uint32_t offset, uint32_t count) {
  const uint32_t pitch = tile->pitch, ring = tile->ring;
  const ptrdiff_t line =
      in_bytes ? (ptrdiff_t)tile->line
               : (int8_t *)crimp_find_input(&tile->work, 0, tile->line) -
                     (int8_t *)tile->work.patches;
  CRIMP_ROLLED
  for (const uint32_t end = pixel + pixels; pixel != end;
       ++pixel, offset += tile->step) {
    const int8_t *const input = tile->input + offset;
    int8_t *to = in_bytes ? tile->windows + pixel * tile->work.depth + k
                          : (int8_t *)crimp_find_input(&tile->work, pixel, k);
    CRIMP_ROLLED
    for (uint32_t left = tile->y.count, at = tile->y.start;; to += line) {
      if (in_bytes)
        crimp_copy_bytes(to, input + at, count);
      else
        crimp_set_inputs(to, input + at, count);
      if (--left == 0)
        break;
      at += pitch;
      at -= at >= ring ? ring : 0;
    }
  }
}

CRIMP_APART void gather(const crimp_tile *tile, uint32_t pixel, uint32_t pixels,
                        uint32_t k, uint32_t offset, uint32_t count) {
#ifndef CRIMP_HELIUM
  if (tile->windows)
    copy_lines(tile, 1, pixel, pixels, k, offset, count);
  else
#endif
    copy_lines(tile, 0, pixel, pixels, k, offset, count);
}

/* For whole windows inside the input. */
CRIMP_INLINE void gather_whole(const crimp_tile *tile, uint32_t pixel,
                               uint32_t pixels, uint32_t offset) {
#ifdef CRIMP_HELIUM
  if (pixels == CRIMP_PIXELS) {
    const uint32_t count = tile->line;
    CRIMP_ROLLED
    for (uint32_t left = tile->y.count, at = tile->y.start, k = 0;;
         k += count) {
      const int8_t *from = tile->input + offset + at;
      int8_t *to = (int8_t *)crimp_find_input(&tile->work, 0, k);
      crimp_copy_three(to, crimp_round_up(tile->work.depth, 16), from,
                       tile->step, count);
      if (--left == 0)
        break;
      at += tile->pitch;
      at -= at >= tile->ring ? tile->ring : 0;
    }
    return;
  }
#endif
  gather(tile, pixel, pixels, 0, offset, tile->line);
}

/* For any windows that all have the taps `x`. Padding is the input's zero
   point, for which the bias has allowed. */
CRIMP_APART void gather_parts(const crimp_tile *tile,
                              const crimp_window *window, uint32_t pixel,
                              uint32_t pixels, uint32_t column) {
  const crimp_span x = crimp_clip(&window->x, column, window->input.width);
  const uint32_t channels = window->input.channels, depth = tile->work.depth;
  CRIMP_ROLLED
  for (uint32_t own = pixel;
       own != pixel + pixels &&
       x.count * tile->y.count != (uint32_t)window->x.size * window->y.size;
       ++own) {
    if (tile->windows)
      crimp_set_words(tile->windows + own * depth, window->range.input_zero,
                      depth);
    else
      crimp_fill_patch(&tile->work, own);
  }
  const uint32_t taps = window->x.dilation == 1 ? x.count : 1;
  CRIMP_ROLLED
  for (uint32_t tap = 0; tap < x.count && tile->y.count != 0; tap += taps)
    gather(tile, pixel, pixels,
           tile->y.skipped * tile->line + (x.skipped + tap) * channels,
           (x.start + tap * window->x.dilation) * channels, taps * channels);
}

static void prepare(crimp_tile *tile, const crimp_conv_layer *layer,
                    void *scratch, uint32_t count) {
  const crimp_window *const window = &layer->window;
  crimp_conv_work *const work = &tile->work;
  work->depth = crimp_conv_depth(window);
  work->patches = scratch;
  work->sums = (crimp_word *)scratch + 2 * crimp_round_up(work->depth, 16);
  work->stride = window->output.channels;
  work->order = layer->order;
  work->range = window->range;
  crimp_clear_patches(work);

  tile->line = (uint32_t)window->x.size * window->input.channels;
  tile->step = (uint32_t)window->x.stride * window->input.channels;
  tile->pitch = window->y.dilation * crimp_row_bytes(&window->input);
  tile->ring = window->input.ring * crimp_row_bytes(&window->input);
  tile->windows = NULL;
#ifdef CRIMP_HELIUM
  (void)count;
#else
  if (window->input.channels % 4 != 0)
    tile->windows =
        (int8_t *)(work->sums +
                   4 * crimp_least(crimp_round_up(count, 4), CRIMP_CHUNK));
#endif
}

void crimp_conv_tile(const crimp_conv_layer *layer, const int8_t *weights,
                     const int32_t *params, const int8_t *input, int8_t *output,
                     void *scratch, crimp_rows rows, uint32_t first,
                     uint32_t count) {
  const crimp_window *const window = &layer->window;
  const crimp_channels channels =
      crimp_find_channels(params, window->output.channels, first);
  const uint32_t width = window->output.width;
  crimp_tile tile;
  prepare(&tile, layer, scratch, count);
  tile.input = input;
  const crimp_span whole =
      crimp_find_whole(&window->x, width, window->input.width);

  /* Several rows at once are those of a whole tensor, so they are adjacent. */
  output = crimp_output_row(window, output, rows.first) + first;
  uint32_t pixels = 0;
  for (uint32_t row = rows.first; row < rows.end; ++row) {
    tile.y = crimp_clip_row(window, row);
    tile.y.start *= crimp_row_bytes(&window->input);
    const int is_plain =
        tile.y.count == window->y.size && window->x.dilation == 1;
    for (uint32_t column = 0; column < width;) {
      uint32_t taken = 1;
      const int is_whole = column - whole.skipped < whole.count;
      if (is_whole)
        taken = crimp_least(CRIMP_PIXELS - pixels,
                            whole.skipped + whole.count - column);
      if (is_whole && is_plain)
        gather_whole(&tile, pixels, taken,
                     (column * window->x.stride - window->x.padding) *
                         window->input.channels);
      else
        gather_parts(&tile, window, pixels, taken, column);
      column += taken, pixels += taken;
      const int is_last = column == width && row + 1 == rows.end;
      if (pixels != CRIMP_PIXELS && !is_last)
        continue;

      if (tile.windows) {
        CRIMP_ROLLED
        for (uint32_t pixel = 0; pixel < pixels; ++pixel)
          crimp_set_inputs(crimp_find_input(&tile.work, pixel, 0),
                           tile.windows + pixel * tile.work.depth,
                           tile.work.depth);
      }
      crimp_multiply_patches(&tile.work, weights, &channels, count, pixels,
                             output);
      if (crimp_needs_limit(window->range)) {
        CRIMP_ROLLED
        for (uint32_t pixel = 0; pixel < pixels; ++pixel)
          crimp_limit(output + pixel * tile.work.stride, count, window->range);
      }
      if (is_last)
        return;
      output += CRIMP_PIXELS * tile.work.stride;
      pixels = 0;
    }
  }
}

void crimp_conv(const crimp_conv_layer *layer, const int8_t *weights,
                const int32_t *params, const int8_t *input, int8_t *output,
                void *scratch, crimp_rows rows) {
  if (rows.first != rows.end)
    crimp_conv_tile(layer, weights, params, input, output, scratch, rows, 0,
                    layer->window.output.channels);
}
