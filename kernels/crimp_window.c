/* Where a sliding window meets its input. */

#include "crimp_window.h"

crimp_span crimp_clip_at_edge(const crimp_axis *axis, int32_t start,
                              int32_t size) {
  int32_t first = 0, end = axis->size;
  crimp_span span;
  while (first < end && start + first * axis->dilation < 0)
    ++first;
  while (first < end && start + (end - 1) * axis->dilation >= size)
    --end;
  span.skipped = (uint32_t)first;
  span.count = (uint32_t)(end - first);
  span.start = first < end ? (uint32_t)(start + first * axis->dilation) : 0;
  return span;
}

crimp_span crimp_clip_row(const crimp_window *window, uint32_t row) {
  const uint32_t image = row / window->output.height;
  crimp_span span = crimp_clip(&window->y, row - image * window->output.height,
                               window->input.height);
  span.start = (image * window->input.height + span.start) % window->input.ring;
  return span;
}
