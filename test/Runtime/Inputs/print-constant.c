// Prints the sum of a float constant: print-constant FILE NAME.

#include "crimp/Runtime/Runtime.h"

#include <stdio.h>

static _Alignas(CRIMP_ALIGNMENT) char weights[1 << 16];
static _Alignas(CRIMP_ALIGNMENT) char state[CRIMP_LOADER_STATE_BYTES(8, 4, 11)];
static float scratch[32];

int main(int argc, char **argv) {
  FILE *file = argc == 3 ? fopen(argv[1], "rb") : NULL;
  if (!file)
    return 2;
  size_t size = fread(weights, 1, sizeof(weights), file);

  CrimpLoader *loader;
  CrimpStatus status =
      crimpLoaderOpen(state, sizeof(state), weights, size, &loader, NULL);
  const CrimpConstant *constant = crimpLoaderFindConstant(loader, argv[2]);
  const void *elements;
  if (status == CrimpOk)
    status = crimpConstantFetch(constant, scratch, sizeof(scratch), &elements);
  if (status != CrimpOk) {
    puts(crimpStatusMessage(status));
    return 1;
  }

  CrimpConstantInfo info;
  crimpConstantInfo(constant, &info);
  float sum = 0;
  for (size_t i = 0; i < info.shape[0]; ++i)
    sum += ((const float *)elements)[i];
  printf("%s sums to %g\n", info.name, sum);
  return 0;
}
