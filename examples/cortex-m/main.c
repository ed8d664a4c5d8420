/* Reads a handwritten digit with the example model. */

#include "board.h"
#include "model.h"

enum { SIDE = 8, ZOOM = 3, DIGITS = 10 };

static const char *const picture[SIDE] = {
    "..####..", //
    ".##..##.", //
    ".....##.", //
    "...###..", //
    "....###.", //
    ".....##.", //
    ".##..##.", //
    "..####..",
};

/* All the memory that the model needs, apart from the stack. */
static _Alignas(CRIMP_ALIGNMENT) char state[MODEL_STATE_BYTES];
static _Alignas(CRIMP_ALIGNMENT) char arena[MODEL_ARENA_BYTES];

static int8_t image[SIDE * ZOOM][SIDE * ZOOM];

int main(void) {
  for (int y = 0; y < SIDE * ZOOM; ++y)
    for (int x = 0; x < SIDE * ZOOM; ++x)
      image[y][x] = picture[y / ZOOM][x / ZOOM] == '#' ? INT8_MAX : INT8_MIN;

  CrimpLoader *loader;
  int8_t scores[DIGITS];
  CrimpStatus status = model_load(state, &loader, NULL);
  if (status == CrimpOk)
    status = model_main(loader, arena, &image[0][0], scores);
  if (status != CrimpOk) {
    print(crimpStatusMessage(status));
    print("\n");
    return 1;
  }

  int best = 0;
  print("scores:");
  for (int digit = 0; digit < DIGITS; ++digit) {
    print(" ");
    printNumber(scores[digit]);
    if (scores[digit] > scores[best])
      best = digit;
  }
  print("\ndigit: ");
  printNumber(best);
  print("\n");
  return 0;
}
