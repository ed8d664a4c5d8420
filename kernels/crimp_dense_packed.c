/* A dense layer that multiplies straight from fixed-width fields.

   A row's header has its base, its width and its number of exceptions, and then
   two bytes for each of those: the distance from the last, and the weight's
   bits above the field. A weight is the base, its field and those bits.

   Fields come in blocks of 32, which take as many words as a field has bits.
   Each half of a word is a lane of its own, so one mask gives a pair of fields.
   The scratch holds the inputs in the same pairs, 0 with 2 and 1 with 3. */

#include "crimp_dense.h"

#define BLOCK 32
#define BOTH_LANES(bits) ((uint32_t)(bits) * 0x10001U)

/* A field that crosses into the next word has its low bits there. */
CRIMP_INLINE int32_t get_pair(const uint32_t *words, uint32_t pair,
                              uint32_t width, uint32_t mask) {
  const uint32_t word = pair * width / 16, start = pair * width % 16;
  if (start + width <= 16)
    return (int32_t)(words[word] >> start & mask);
  const uint32_t high = words[word] & BOTH_LANES(0xffffU >> start << start);
  const uint32_t low =
      words[word + 1] & BOTH_LANES((1U << (start + width - 16)) - 1);
  return (int32_t)(high >> (16 - width) | low);
}

#ifdef CRIMP_DSP

CRIMP_INLINE int32_t add_two_pairs(int32_t sum, const crimp_word *inputs,
                                   int32_t first, int32_t second) {
  /* Left to itself, a compiler loads them one by one. */
  int32_t a, b;
  __asm__("ldrd %0, %1, %2"
          : "=r"(a), "=r"(b)
          : "m"(*(const int32_t (*)[2])inputs));
  return crimp_add_products(crimp_add_products(sum, a, first), b, second);
}

#define TWO_PAIRS(pair)                                                        \
  sum =                                                                        \
      add_two_pairs(sum, inputs + (pair), get_pair(words, pair, width, mask),  \
                    get_pair(words, (pair) + 1, width, mask))

CRIMP_INLINE int32_t multiply_row(const uint32_t *words, uint32_t width,
                                  const crimp_word *inputs,
                                  const crimp_word *end) {
  uint32_t mask = BOTH_LANES((1U << width) - 1);
  /* From a register, the mask can share an instruction with the shift. */
  __asm__("" : "+r"(mask));
  int32_t sum = 0;
  CRIMP_ROLLED
  do {
    TWO_PAIRS(0), TWO_PAIRS(2), TWO_PAIRS(4), TWO_PAIRS(6);
    TWO_PAIRS(8), TWO_PAIRS(10), TWO_PAIRS(12), TWO_PAIRS(14);
    words += width, inputs += BLOCK / 2;
  } while (inputs != end);
  return sum;
}

#endif

CRIMP_INLINE int32_t multiply_any_row(const uint32_t *words, uint32_t width,
                                      const crimp_word *inputs,
                                      const crimp_word *end) {
#ifdef CRIMP_DSP
  switch (width) {
  case 2:
    return multiply_row(words, 2, inputs, end);
  case 3:
    return multiply_row(words, 3, inputs, end);
  case 4:
    return multiply_row(words, 4, inputs, end);
  case 5:
    return multiply_row(words, 5, inputs, end);
  case 6:
    return multiply_row(words, 6, inputs, end);
  case 7:
    return multiply_row(words, 7, inputs, end);
  default:
    return multiply_row(words, 8, inputs, end);
  }
#else
  int32_t sum = 0;
  for (; inputs != end; words += width)
    for (uint32_t pair = 0; pair < BLOCK / 2; ++pair)
      sum = crimp_add_products(
          sum, *inputs++,
          get_pair(words, pair, width, BOTH_LANES((1U << width) - 1)));
  return sum;
#endif
}

/* Returns the sum of the inputs. */
static int32_t pair_up(const int8_t *input, uint32_t count, crimp_half *pairs) {
  const uint32_t padded = crimp_round_up(count, BLOCK);
  int32_t total = 0;
  crimp_set_words(pairs + padded - BLOCK, 0, BLOCK * sizeof *pairs);
  CRIMP_ROLLED
  for (uint32_t i = 0; i < count; ++i) {
    total += input[i];
    pairs[crimp_swap_middles(i)] = input[i];
  }
  return total;
}

void crimp_dense_packed(const crimp_dense_layer *layer, const uint32_t *fields,
                        const uint8_t *headers, const int32_t *params,
                        const int8_t *input, int8_t *output, void *scratch) {
  const uint32_t blocks = crimp_round_up(layer->inputs, BLOCK) / BLOCK;
  const crimp_word *const pairs = (const crimp_word *)scratch;
  const int32_t total = pair_up(input, layer->inputs, (crimp_half *)scratch);
  int32_t sums[CRIMP_DENSE_CHUNK];
  for (uint32_t row = 0; row < layer->outputs; ++row) {
    const uint32_t width = headers[1];
    const uint8_t *const end = headers + 3 + 2 * headers[2];
    const int32_t base = (int8_t)headers[0];
    int32_t above = 0;
    uint32_t index = 0;
    CRIMP_ROLLED
    for (headers += 3; headers != end; headers += 2) {
      index += headers[0];
      above += (int8_t)headers[1] * input[index];
    }
    const uint32_t place = row % CRIMP_DENSE_CHUNK;
    sums[place] =
        base * total + above * (1 << width) +
        multiply_any_row(fields, width, pairs, pairs + blocks * (BLOCK / 2));
    fields += blocks * width;
    if (place + 1 == CRIMP_DENSE_CHUNK || row + 1 == layer->outputs)
      crimp_finish_dense(layer, params, sums, row - place, place + 1, output);
  }
}
