/* The place of a block that is known only as the model runs. */

#include "crimp_convert.h"

int32_t crimp_offset(const int32_t *axes, uint32_t rank, const int8_t *starts) {
  int32_t offset = 0;
  CRIMP_ROLLED
  for (uint32_t axis = 0; axis < rank; ++axis, axes += 2)
    offset +=
        crimp_clamp(crimp_get(starts, CRIMP_INT32, axis), 0, axes[0]) * axes[1];
  return offset;
}
