/* A long short-term memory. For each unit, the scratch holds four sums and then
   four gates; a copy of a vector follows, which may be read in whole words. */

#include "crimp_dense.h"
#include "crimp_sigmoids16.h"

enum { INPUT_GATE, FORGET_GATE, CELL_GATE, OUTPUT_GATE, GATES };

CRIMP_INLINE int32_t saturate(int32_t value) {
  return crimp_clamp(value, INT16_MIN, INT16_MAX);
}

/* Adds the scaled products of one matrix to the gates. */
CRIMP_APART void add_to_gates(const crimp_lstm_layer *layer, uint32_t side,
                              const int8_t *weights, const int32_t *bias,
                              const int8_t *vector, void *scratch) {
  const uint32_t units = layer->units,
                 depth = side == 0 ? layer->inputs : units;
  const int32_t *sums = (const int32_t *)scratch;
  crimp_half *gates = (crimp_half *)scratch + 2 * GATES * units;
  int8_t *const copy = (int8_t *)(gates + GATES * units);
  crimp_copy_bytes(copy, vector, depth);
  crimp_dense_sums(weights, copy, crimp_round_up(depth, 4), layer->orders[side],
                   GATES * units, (int32_t *)scratch);
  CRIMP_ROLLED
  for (uint32_t gate = 0; gate < GATES; ++gate) {
    const crimp_scale scale = layer->gates[side][gate];
    CRIMP_ROLLED
    for (uint32_t left = units; left != 0; --left, ++gates) {
      const int32_t value =
          saturate(crimp_rescale(crimp_wrapping_sum(*sums++, *bias++), scale));
      *gates = (int16_t)(side == 0 ? value : saturate(*gates + value));
    }
  }
}

CRIMP_APART void update_units(const crimp_lstm_layer *layer,
                              const crimp_half *gates, int8_t *hidden,
                              crimp_half *cell) {
  const uint32_t units = layer->units;
  const int32_t to_thirds = layer->cell_exponent + 12,
                limit = layer->cell_limit;
  CRIMP_ROLLED
  for (uint32_t i = 0; i < units; ++i, ++gates) {
    const int32_t kept =
        crimp_logistic16(3 * gates[FORGET_GATE * units]) * cell[i];
    const int32_t added = crimp_logistic16(3 * gates[INPUT_GATE * units]) *
                          crimp_tanh16(3 * gates[CELL_GATE * units]);
    int32_t value = saturate(saturate(crimp_rescale(kept, layer->kept)) +
                             saturate(crimp_rescale(added, layer->added)));
    if (limit >= 0)
      value = crimp_clamp(value, -limit, limit);
    cell[i] = (int16_t)value;
    value = to_thirds >= 0
                ? value * (3 << to_thirds)
                : (3 * value + (1 << (-to_thirds - 1))) >> -to_thirds;
    hidden[i] = crimp_finish(
        crimp_rescale(crimp_tanh16(value) *
                          crimp_logistic16(3 * gates[OUTPUT_GATE * units]),
                      layer->shown),
        layer->range);
  }
}

void crimp_lstm(const crimp_lstm_layer *layer, const int8_t *weights,
                const int8_t *recurrent_weights, const int32_t *params,
                int8_t *hidden, int8_t *cell, const int8_t *input,
                int8_t *output, void *scratch) {
  const uint32_t units = layer->units;
  for (uint32_t batch = 0; batch < layer->batches;
       ++batch, hidden += units, cell += 2 * units) {
    for (uint32_t step = 0; step < layer->steps; ++step) {
      const uint32_t row = layer->is_time_major ? step * layer->batches + batch
                                                : batch * layer->steps + step;
      add_to_gates(layer, 0, weights, params, input + row * layer->inputs,
                   scratch);
      add_to_gates(layer, 1, recurrent_weights, params + GATES * units, hidden,
                   scratch);
      update_units(layer, (const crimp_half *)scratch + 2 * GATES * units,
                   hidden, (crimp_half *)(void *)cell);
      crimp_copy_bytes(output + row * units, hidden, units);
    }
  }
}
