/* When a layer takes its turn. */

#include "crimp_kernels.h"

crimp_rows crimp_due(uint32_t tick, uint32_t delay, uint32_t period,
                     uint32_t count) {
  crimp_rows rows = {0, 0};
  if (tick >= delay && (tick - delay) % period == 0 &&
      (tick - delay) / period < count) {
    rows.first = (uint16_t)((tick - delay) / period);
    rows.end = (uint16_t)(rows.first + 1);
  }
  return rows;
}
