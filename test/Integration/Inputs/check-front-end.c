/* Compares the compiled layer of examples/front-end with plain arithmetic. */

#include "layer.h"

#include <stdio.h>

enum { Inputs = 64, Outputs = 32 };

static _Alignas(CRIMP_ALIGNMENT) char state[LAYER_STATE_BYTES];
static _Alignas(CRIMP_ALIGNMENT) char arena[LAYER_ARENA_BYTES];
static _Alignas(CRIMP_ALIGNMENT) int8_t input[Inputs];
static _Alignas(CRIMP_ALIGNMENT) int32_t output[Outputs];

int main(void) {
  for (int row = 0; row < Inputs; ++row)
    input[row] = (int8_t)(row * 3 - 100);
  CrimpLoader *loader;
  if (layer_load(state, &loader, NULL) ||
      layer_main(loader, arena, input, output))
    return 1;

  for (int column = 0; column < Outputs; ++column) {
    int expected = 0;
    for (int row = 0; row < Inputs; ++row) {
      int i = row * Outputs + column;
      expected += input[row] * (i * i % 7 - 2);
    }
    if (output[column] != expected) {
      printf("output %d is %d, not %d\n", column, output[column], expected);
      return 1;
    }
  }
  return 0;
}
