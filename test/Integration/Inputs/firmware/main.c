/* Runs the compiled model, and saves the two arrays. Valid as C and as C++. */

#include "by_spec.h"
#include "digits_v2.h"
#include "scale.h"

#include <stdalign.h>
#include <stdio.h>

alignas(CRIMP_ALIGNMENT) static char state[SCALE_STATE_BYTES];
alignas(CRIMP_ALIGNMENT) static char arena[SCALE_ARENA_BYTES];
alignas(CRIMP_ALIGNMENT) static const float input[4] = {1, 10, 100, 1000};
alignas(CRIMP_ALIGNMENT) static float output[4];

static int save(const char *path, const unsigned char *bytes, size_t size) {
  FILE *file = fopen(path, "wb");
  return !file || fwrite(bytes, 1, size, file) != size || fclose(file);
}

int main(void) {
  CrimpLoader *loader;
  if (scale_load(state, &loader, NULL) ||
      scale_main(loader, arena, input, output))
    return 1;
  printf("%g %g %g %g\n", output[0], output[1], output[2], output[3]);
  return save("digits_v2.tflite", digits_v2, digits_v2_len) ||
         save("by_spec.tflite", by_spec, by_spec_len);
}
