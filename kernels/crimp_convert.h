/* Integers of any of the types that a tensor may have. */

#ifndef CRIMP_CONVERT_H
#define CRIMP_CONVERT_H

#include "crimp_processor.h"

typedef float CRIMP_MAY_ALIAS crimp_float;

CRIMP_INLINE const crimp_float *crimp_floats(const void *tensor) {
  return (const crimp_float *)tensor;
}

CRIMP_INLINE int32_t crimp_get(const int8_t *tensor, uint32_t type,
                               uint32_t index) {
  if (type == CRIMP_INT8)
    return tensor[index];
  if (type == CRIMP_UINT8)
    return (uint8_t)tensor[index];
  return type == CRIMP_INT16
             ? ((const crimp_half *)(const void *)tensor)[index]
             : ((const crimp_word *)(const void *)tensor)[index];
}

/* Keeps the low bits of `value`. */
CRIMP_INLINE void crimp_set(int8_t *tensor, uint32_t type, uint32_t index,
                            int32_t value) {
  if (type == CRIMP_INT16)
    ((crimp_half *)(void *)tensor)[index] = (int16_t)value;
  else if (type == CRIMP_INT32)
    ((crimp_word *)(void *)tensor)[index] = value;
  else
    tensor[index] = (int8_t)value;
}

/* Limits `value` + `zero` to the type. */
CRIMP_INLINE void crimp_put(int8_t *tensor, uint32_t type, uint32_t index,
                            int32_t value, int32_t zero) {
  if (type == CRIMP_INT8)
    tensor[index] =
        (int8_t)(crimp_clamp(value, -128 - zero, 127 - zero) + zero);
  else if (type == CRIMP_UINT8)
    tensor[index] = (int8_t)(crimp_clamp(value, -zero, 255 - zero) + zero);
  else if (type == CRIMP_INT16)
    ((crimp_half *)(void *)tensor)[index] =
        (int16_t)(crimp_clamp(value, -32768 - zero, 32767 - zero) + zero);
  else
    ((crimp_word *)(void *)tensor)[index] =
        (int32_t)((uint32_t)value + (uint32_t)zero);
}

#endif /* CRIMP_CONVERT_H */
