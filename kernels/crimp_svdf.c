/* Filters that each remember their last results. The scratch holds their sums,
   and then a copy of the input that may be read in whole words. */

#include "crimp_dense.h"

/* Moves one filter's memory on by `value`, and weighs it. */
CRIMP_INLINE int32_t remember(int8_t *memory, const int8_t *times,
                              uint32_t length, int32_t value, int32_t zero,
                              int is_wide) {
  const int32_t most = is_wide ? INT16_MAX : INT8_MAX;
  /* TFLM adds the zero point last, and lets that wrap around. */
  value = crimp_clamp(value, -most - 1, most) + zero;
  value = is_wide ? (int16_t)value : (int8_t)value;
  uint32_t sum = 0;
  CRIMP_ROLLED
  for (uint32_t i = length; i-- != 0;) {
    const int32_t older =
        is_wide ? ((crimp_half *)(void *)memory)[i] : memory[i];
    if (is_wide)
      ((crimp_half *)(void *)memory)[i] = (int16_t)value;
    else
      memory[i] = (int8_t)value;
    sum += (uint32_t)(is_wide ? ((const crimp_half *)(const void *)times)[i]
                              : times[i]) *
           (uint32_t)(value - zero);
    value = older;
  }
  return (int32_t)sum;
}

void crimp_svdf(const crimp_svdf_layer *layer, const int8_t *features,
                const int8_t *times, const int32_t *params, int8_t *memory,
                const int8_t *input, int8_t *output, void *scratch) {
  /* A copy shows a compiler that no output changes it. */
  const crimp_svdf_layer fixed = *layer;
  const uint32_t row_bytes = fixed.length << fixed.is_wide;
  int32_t *const sums = (int32_t *)scratch;
  int8_t *const copy = (int8_t *)(sums + fixed.filters);
  for (uint32_t batch = 0; batch < fixed.batches; ++batch) {
    crimp_copy_bytes(copy, input + batch * fixed.inputs, fixed.inputs);
    crimp_dense_sums(features, copy, crimp_round_up(fixed.inputs, 4),
                     fixed.order, fixed.filters, sums);
    const int32_t *bias = params + fixed.filters;
    for (uint32_t filter = 0; filter < fixed.filters;) {
      int32_t total = *bias++;
      CRIMP_ROLLED
      for (uint32_t left = fixed.rank; left != 0;
           --left, ++filter, memory += row_bytes) {
        const int32_t value = crimp_rescale(
            crimp_wrapping_sum(sums[filter], params[filter]), fixed.to_memory);
        const int8_t *const row = times + filter * row_bytes;
        total = crimp_wrapping_sum(
            total, fixed.is_wide ? remember(memory, row, fixed.length, value,
                                            fixed.memory_zero, 1)
                                 : remember(memory, row, fixed.length, value,
                                            fixed.memory_zero, 0));
      }
      *output++ =
          crimp_finish(crimp_rescale(total, fixed.to_output), fixed.range);
    }
  }
}
