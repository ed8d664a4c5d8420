/* Runs the C that crimp generates from digits.tflite, on a drawing of a 7. */

#include "digits.h"

#include <stdio.h>

/* Each character stands for 3 x 3 pixels. */
static const char drawing[8][9] = {
    "  ##### ", "     ## ", "     #  ", "  ##### ",
    "    ##  ", "    #   ", "   ##   ", "   #    ",
};

static char arena[DIGITS_ARENA_BYTES] __attribute__((aligned(16)));

int main(void) {
  digits_reset(NULL);
  int8_t *pixel = digits_input0(arena);
  for (int y = 0; y < DIGITS_INPUT0_DIM1; ++y)
    for (int x = 0; x < DIGITS_INPUT0_DIM2; ++x)
      *pixel++ = drawing[y / 3][x / 3] == '#' ? INT8_MAX : INT8_MIN;

  if (digits_run(arena, NULL) != 0)
    return 1;

  const int8_t *scores = digits_output0(arena);
  int best = 0;
  for (int digit = 1; digit < DIGITS_OUTPUT0_ELEMENTS; ++digit)
    if (scores[digit] > scores[best])
      best = digit;
  const float probability =
      (float)(scores[best] - DIGITS_OUTPUT0_ZERO_POINT) * DIGITS_OUTPUT0_SCALE;
  printf("The drawing is a %d, with probability %.2f\n", best, probability);
  return 0;
}
