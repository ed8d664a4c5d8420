/* Copies a strided block: a slice, a transpose, or a part of a larger tensor.
 */

#include "crimp_processor.h"

CRIMP_INLINE void copy_innermost(const crimp_copy_axis *axis, uint32_t run,
                                 const int8_t *input, int8_t *output) {
  const int32_t from_stride = axis->from_stride, to_stride = axis->to_stride;
  const int32_t size = (int32_t)axis->size;
  if (run == 1) {
    CRIMP_ROLLED
    for (int32_t i = 0; i < size; ++i)
      output[i * to_stride] = input[i * from_stride];
    return;
  }
  CRIMP_ROLLED
  for (int32_t i = 0; i < size; ++i)
    crimp_copy_bytes(output + i * to_stride, input + i * from_stride, run);
}

void crimp_copy(const crimp_copy_layer *layer, const crimp_copy_axis *axes,
                const int8_t *input, int8_t *output, crimp_rows rows) {
  uint32_t blocks = 1;
  CRIMP_ROLLED
  for (uint32_t axis = 1; axis < layer->rank; ++axis)
    blocks *= axes[axis].size;
  for (uint32_t row = rows.first; row < rows.end; ++row) {
    for (uint32_t block = 0; block < blocks; ++block) {
      int32_t from =
          (int32_t)(row % layer->input_ring * layer->input_row + layer->from);
      int32_t to =
          (int32_t)(row % layer->output_ring * layer->output_row + layer->to);
      CRIMP_ROLLED
      for (uint32_t axis = 1, rest = block; axis < layer->rank; ++axis) {
        const int32_t index = (int32_t)(rest % axes[axis].size);
        from += index * axes[axis].from_stride;
        to += index * axes[axis].to_stride;
        rest /= axes[axis].size;
      }
      copy_innermost(axes, layer->run, input + from, output + to);
    }
  }
}
