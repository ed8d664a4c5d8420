/* A checksum of bytes. */

#include "crimp_processor.h"

uint32_t crimp_hash(uint32_t hash, const int8_t *bytes, uint32_t count) {
  CRIMP_ROLLED
  for (uint32_t i = 0; i < count; ++i)
    hash = (hash ^ (uint8_t)bytes[i]) * 16777619U;
  return hash;
}
