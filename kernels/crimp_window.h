/* Where a sliding window meets its input. */

#ifndef CRIMP_WINDOW_H
#define CRIMP_WINDOW_H

#include "crimp_processor.h"

/* The taps of a window along one axis that lie inside the input. */
typedef struct {
  /* Those before them, and their number. */
  uint32_t skipped, count;
  /* The input position of the first; 0 if there is none. */
  uint32_t start;
} crimp_span;

crimp_span crimp_clip_at_edge(const crimp_axis *axis, int32_t start,
                              int32_t size);

CRIMP_INLINE crimp_span crimp_clip(const crimp_axis *axis, uint32_t position,
                                   int32_t size) {
  const int32_t start = (int32_t)position * axis->stride - axis->padding;
  crimp_span span;
  if (start < 0 || start + (axis->size - 1) * axis->dilation >= size)
    return crimp_clip_at_edge(axis, start, size);
  span.skipped = 0;
  span.count = axis->size;
  span.start = (uint32_t)start;
  return span;
}

/* Of the `outputs` windows along an axis: those before the ones that lie wholly
   inside the input, and the number of these. */
CRIMP_INLINE crimp_span crimp_find_whole(const crimp_axis *axis,
                                         uint32_t outputs, uint32_t size) {
  const uint32_t reach = (uint32_t)(axis->size - 1) * axis->dilation,
                 room = size + axis->padding;
  const uint32_t end =
      room > reach ? crimp_least((room - reach - 1) / axis->stride + 1, outputs)
                   : 0;
  crimp_span span;
  span.skipped = span.start = crimp_least(
      ((uint32_t)axis->padding + axis->stride - 1) / axis->stride, end);
  span.count = end - span.skipped;
  return span;
}

/* The input rows for one row of the output. `start` is a place in the ring. */
crimp_span crimp_clip_row(const crimp_window *window, uint32_t row);

/* The place in the ring of the input row for the next tap down. */
CRIMP_INLINE uint32_t crimp_next_row(const crimp_window *window,
                                     uint32_t place) {
  place += window->y.dilation;
  return place >= window->input.ring ? place - window->input.ring : place;
}

CRIMP_INLINE uint32_t crimp_row_bytes(const crimp_image *image) {
  return (uint32_t)image->width * image->channels;
}

CRIMP_INLINE int8_t *crimp_output_row(const crimp_window *window,
                                      int8_t *output, uint32_t row) {
  return output + row % window->output.ring * crimp_row_bytes(&window->output);
}

#endif /* CRIMP_WINDOW_H */
