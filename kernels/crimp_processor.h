/* Which instructions the kernels may use, and the steps that differ by them.
   Every path gives the same bits. Define CRIMP_PORTABLE for plain C alone. */

#ifndef CRIMP_PROCESSOR_H
#define CRIMP_PROCESSOR_H

#include "crimp_kernels.h"

#include <limits.h>
#include <string.h>

#if INT_MAX < INT32_MAX
#error "crimp's kernels need an int of 32 bits"
#endif

#if defined(__BYTE_ORDER__) && __BYTE_ORDER__ != __ORDER_LITTLE_ENDIAN__
#error "crimp's kernels need a little-endian processor"
#endif

#if defined(__GNUC__) && !defined(CRIMP_PORTABLE)
#if defined(__ARM_FEATURE_DSP) && defined(__ARM_FEATURE_UNALIGNED) &&          \
    defined(__thumb2__)
#define CRIMP_DSP
#endif
#if defined(CRIMP_DSP) && defined(__ARM_FEATURE_MVE)
#define CRIMP_HELIUM
#include <arm_mve.h>
#endif
#if !defined(CRIMP_DSP) && (defined(__SSE2__) || defined(__ARM_NEON))
/* Loops then have fixed lengths, which a compiler vectorizes even at -O2. */
#define CRIMP_VECTOR
#ifdef __AVX2__
/* For the few steps that compilers vectorize poorly. */
#define CRIMP_AVX2
#endif
#endif
#endif

#ifdef __GNUC__
#define CRIMP_INLINE static inline __attribute__((always_inline))
/* For a loop that needs all the registers to itself. */
#define CRIMP_APART static __attribute__((noinline))
#define CRIMP_MAY_ALIAS __attribute__((may_alias))
#else
#define CRIMP_INLINE static inline
#define CRIMP_APART static
#define CRIMP_MAY_ALIAS
#endif

/* Before a loop that unrolling would only make larger. */
#ifdef __clang__
#define CRIMP_ROLLED _Pragma("nounroll")
#else
#define CRIMP_ROLLED
#endif

/* Layers reuse the arena's bytes under different types. */
typedef int16_t CRIMP_MAY_ALIAS crimp_half;
typedef int32_t CRIMP_MAY_ALIAS crimp_word;

CRIMP_INLINE uint32_t crimp_round_up(uint32_t count, uint32_t multiple) {
  return (count + multiple - 1) / multiple * multiple;
}

CRIMP_INLINE uint32_t crimp_least(uint32_t a, uint32_t b) {
  return a < b ? a : b;
}

/* Takes 0, 1, 2, 3 to 0, 2, 1, 3, and so on for every four. */
CRIMP_INLINE uint32_t crimp_swap_middles(uint32_t k) {
  return (k & ~3U) | (k & 1) << 1 | (k & 2) >> 1;
}

/* The first or the second of two channels' weights. */
CRIMP_INLINE int32_t crimp_weight_of_pair(const int8_t *pair, uint32_t which,
                                          uint32_t order) {
  return pair[which] +
         (which != 0 && order == CRIMP_FUSED_ORDER && pair[0] < 0);
}

CRIMP_INLINE int32_t crimp_clamp(int32_t value, int32_t min, int32_t max) {
  value = value < min ? min : value;
  return value > max ? max : value;
}

/* These two take any address. */
CRIMP_INLINE int32_t crimp_load(const void *bytes) {
#if defined(__ARM_FEATURE_UNALIGNED) || defined(__i386__) || defined(__x86_64__)
  int32_t word;
  memcpy(&word, bytes, sizeof word);
  return word;
#else
  const uint8_t *byte = (const uint8_t *)bytes;
  return (int32_t)(byte[0] | (uint32_t)byte[1] << 8 | (uint32_t)byte[2] << 16 |
                   (uint32_t)byte[3] << 24);
#endif
}

CRIMP_INLINE void crimp_store(void *bytes, int32_t word) {
  memcpy(bytes, &word, sizeof word);
}

#ifdef CRIMP_DSP

/* For a function that is all assembly, and its parameters. */
#define CRIMP_NAKED __attribute__((naked, noinline)) static
#define CRIMP_UNNAMED __attribute__((unused))
/* After a call of one, since a compiler cannot see what it reads and writes. */
#define CRIMP_ASSEMBLY_USES(address)                                           \
  __asm__ volatile("" : : "r"(address) : "memory")

/* Bytes 0 and 2, or 1 and 3, as a pair of 16-bit numbers. */
CRIMP_INLINE int32_t crimp_even_bytes(int32_t word) {
  int32_t pair;
  __asm__("sxtb16 %0, %1" : "=r"(pair) : "r"(word));
  return pair;
}

CRIMP_INLINE int32_t crimp_odd_bytes(int32_t word) {
  int32_t pair;
  __asm__("sxtb16 %0, %1, ror #8" : "=r"(pair) : "r"(word));
  return pair;
}

/* Adds the products of the low halves and of the high halves to `sum`. */
CRIMP_INLINE int32_t crimp_add_products(int32_t sum, int32_t a, int32_t b) {
  __asm__("smlad %0, %1, %2, %0" : "+r"(sum) : "r"(a), "r"(b));
  return sum;
}

#else

CRIMP_INLINE int32_t crimp_add_products(int32_t sum, int32_t a, int32_t b) {
  return sum + (int16_t)a * (int16_t)b + (a >> 16) * (b >> 16);
}

#endif

/* Copies `count` bytes that do not overlap. A library's memcpy would be slow
   on the short runs that layers have. */
CRIMP_INLINE void crimp_copy_bytes(int8_t *to, const int8_t *from,
                                   uint32_t count) {
#if defined(CRIMP_HELIUM)
  for (int32_t left = (int32_t)count; left > 0;
       left -= 16, to += 16, from += 16) {
    const mve_pred16_t lanes = vctp8q((uint32_t)left);
    vstrbq_p_s8(to, vldrbq_z_s8(from, lanes), lanes);
  }
#else
  const int8_t *const end = from + count;
#if defined(CRIMP_VECTOR)
  if (count >= 16) {
    for (; end - from > 16; to += 16, from += 16)
      memcpy(to, from, 16);
    memcpy(to + (end - from) - 16, end - 16, 16);
    return;
  }
#endif
#if defined(CRIMP_DSP) || defined(CRIMP_VECTOR)
  if (count >= 4) {
    /* The last word overlaps the one before it. */
    const int8_t *const last = end - 4;
    crimp_store(to + count - 4, crimp_load(last));
    for (; from < last; to += 4, from += 4)
      crimp_store(to, crimp_load(from));
    return;
  }
#endif
  while (from != end)
    *to++ = *from++;
#endif
}

/* Sets `count` bytes, rounded up to 4, from an aligned address on. */
CRIMP_INLINE void crimp_set_words(void *to, int8_t value, uint32_t count) {
  const int32_t word = (int32_t)((uint8_t)value * 0x01010101U);
  /* A small library's memset takes a byte at a time. */
  volatile crimp_word *const words = (volatile crimp_word *)to;
  CRIMP_ROLLED
  for (uint32_t i = 0; 4 * i < count; ++i)
    words[i] = word;
}

#endif /* CRIMP_PROCESSOR_H */
