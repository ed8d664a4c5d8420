/* Listens to a stream, one frame at a time. The model remembers the rest. */

#include "board.h"
#include "chime.h"

enum { FRAMES_PER_NOTE = 4, LOUD = 120, HISS = 3 };

static _Alignas(16) char arena[CHIME_ARENA_BYTES];
static _Alignas(16) char state[CHIME_STATE_BYTES];

int main(void) {
  /* The band of each note. Only 6 and then 3 is the chime. */
  static const char tune[] = "..36..66..63..33..63.";
  chime_reset(state);
  for (int frame = 0; tune[frame / FRAMES_PER_NOTE] != '\0'; ++frame) {
    for (int band = 0; band < CHIME_INPUT0_ELEMENTS; ++band)
      chime_input0(arena)[band] =
          tune[frame / FRAMES_PER_NOTE] == '0' + band ? LOUD : HISS;
    if (chime_run(arena, state) != 0)
      return 1;
    const int chance = chime_output0(arena)[0] - CHIME_OUTPUT0_ZERO_POINT;
    if (chance > 200) {
      print("A chime ends at frame ");
      printNumber(frame);
      print("\n");
    }
  }
  return 0;
}
