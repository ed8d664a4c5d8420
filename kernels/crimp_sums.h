/* Sums down the columns of a matrix. */

#ifndef CRIMP_SUMS_H
#define CRIMP_SUMS_H

#include "crimp_processor.h"

#define CRIMP_COLUMNS 4

/* Adds `rows` values, `stride` apart, to each of `count` sums. */
CRIMP_INLINE void crimp_add_columns(int32_t sums[CRIMP_COLUMNS], uint32_t count,
                                    const int8_t *input, uint32_t rows,
                                    uint32_t stride) {
  const uint32_t end = rows * stride;
#ifdef CRIMP_HELIUM
  const mve_pred16_t lanes = vctp32q(count);
  int32x4_t all = vldrwq_s32(sums);
  CRIMP_ROLLED
  for (uint32_t at = 0; at < end; at += stride)
    all = vaddq_s32(all, vldrbq_z_s32(input + at, lanes));
  vstrwq_s32(sums, all);
#else
  if (count == CRIMP_COLUMNS) {
    int32_t a = sums[0], b = sums[1], c = sums[2], d = sums[3];
    for (uint32_t at = 0; at < end; at += stride) {
      const int8_t *const row = input + at;
      a += row[0], b += row[1], c += row[2], d += row[3];
    }
    sums[0] = a, sums[1] = b, sums[2] = c, sums[3] = d;
    return;
  }
  for (uint32_t i = 0; i < count; ++i)
    for (uint32_t at = 0; at < end; at += stride)
      sums[i] += input[at + i];
#endif
}

#endif /* CRIMP_SUMS_H */
