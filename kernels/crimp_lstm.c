/* A long short-term memory. For each unit, the scratch holds four sums and then
   four gates; a copy of a vector follows, which may be read in whole words. */

#include "crimp_dense.h"

enum { INPUT_GATE, FORGET_GATE, CELL_GATE, OUTPUT_GATE, GATES };

/* About 65536 / (1 + e^(-i / 24)). TFLM's results depend on these very numbers,
   which are nudged so that the lines between them fit the curve. */
static const uint16_t logistic_points[256] = {
    32768, 33451, 34133, 34813, 35493, 36169, 36843, 37513, 38180, 38841, 39498,
    40149, 40794, 41432, 42064, 42688, 43304, 43912, 44511, 45102, 45683, 46255,
    46817, 47369, 47911, 48443, 48964, 49475, 49975, 50464, 50942, 51409, 51865,
    52311, 52745, 53169, 53581, 53983, 54374, 54755, 55125, 55485, 55834, 56174,
    56503, 56823, 57133, 57433, 57724, 58007, 58280, 58544, 58800, 59048, 59288,
    59519, 59743, 59959, 60168, 60370, 60565, 60753, 60935, 61110, 61279, 61441,
    61599, 61750, 61896, 62036, 62172, 62302, 62428, 62549, 62666, 62778, 62886,
    62990, 63090, 63186, 63279, 63368, 63454, 63536, 63615, 63691, 63765, 63835,
    63903, 63968, 64030, 64090, 64148, 64204, 64257, 64308, 64357, 64405, 64450,
    64494, 64536, 64576, 64614, 64652, 64687, 64721, 64754, 64786, 64816, 64845,
    64873, 64900, 64926, 64950, 64974, 64997, 65019, 65039, 65060, 65079, 65097,
    65115, 65132, 65149, 65164, 65179, 65194, 65208, 65221, 65234, 65246, 65258,
    65269, 65280, 65291, 65301, 65310, 65319, 65328, 65337, 65345, 65352, 65360,
    65367, 65374, 65381, 65387, 65393, 65399, 65404, 65410, 65415, 65420, 65425,
    65429, 65433, 65438, 65442, 65445, 65449, 65453, 65456, 65459, 65462, 65465,
    65468, 65471, 65474, 65476, 65479, 65481, 65483, 65485, 65488, 65489, 65491,
    65493, 65495, 65497, 65498, 65500, 65501, 65503, 65504, 65505, 65507, 65508,
    65509, 65510, 65511, 65512, 65513, 65514, 65515, 65516, 65517, 65517, 65518,
    65519, 65520, 65520, 65521, 65522, 65522, 65523, 65523, 65524, 65524, 65525,
    65525, 65526, 65526, 65526, 65527, 65527, 65528, 65528, 65528, 65529, 65529,
    65529, 65529, 65530, 65530, 65530, 65530, 65531, 65531, 65531, 65531, 65531,
    65532, 65532, 65532, 65532, 65532, 65532, 65533, 65533, 65533, 65533, 65533,
    65533, 65533, 65533, 65534, 65534, 65534, 65534, 65534, 65534, 65534, 65534,
    65534, 65534, 65535};

/* The logistic function of size / (24 << bits), with 16 + bits fraction bits.
 */
CRIMP_INLINE int32_t interpolate(uint32_t size, uint32_t bits, int32_t limit) {
  if (size >> bits >= 255)
    return limit;
  const uint16_t *const point = logistic_points + (size >> bits);
  return (point[0] << bits) +
         (int32_t)(size & ((1U << bits) - 1)) * (point[1] - point[0]);
}

/* From 12 fraction bits to 15. */
CRIMP_INLINE int32_t logistic(int32_t x) {
  const int32_t above =
      interpolate(3 * (uint32_t)(x < 0 ? -x : x), 9, INT16_MAX << 10);
  return ((x < 0 ? (1 << 25) - 1 - above : above) + (1 << 9)) >> 10;
}

/* From units of 2^-12 / 3 to 15 fraction bits: twice the logistic of 2x,
 * less 1. */
CRIMP_INLINE int32_t tanh_of_thirds(int32_t x) {
  const int32_t above =
      interpolate((uint32_t)(x < 0 ? -x : x), 8, UINT16_MAX << 8) - (1 << 23);
  return ((x < 0 ? -1 - above : above) + (1 << 7)) >> 8;
}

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
    const int32_t kept = logistic(gates[FORGET_GATE * units]) * cell[i];
    const int32_t added = logistic(gates[INPUT_GATE * units]) *
                          tanh_of_thirds(3 * gates[CELL_GATE * units]);
    int32_t value = saturate(saturate(crimp_rescale(kept, layer->kept)) +
                             saturate(crimp_rescale(added, layer->added)));
    if (limit >= 0)
      value = crimp_clamp(value, -limit, limit);
    cell[i] = (int16_t)value;
    value = to_thirds >= 0
                ? value * (3 << to_thirds)
                : (3 * value + (1 << (-to_thirds - 1))) >> -to_thirds;
    hidden[i] =
        crimp_finish(crimp_rescale(tanh_of_thirds(value) *
                                       logistic(gates[OUTPUT_GATE * units]),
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
