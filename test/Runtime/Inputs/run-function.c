/* Runs a function of `model_library`. The standard input has its name, in 64
   bytes, and then its inputs. The outputs go to the standard output. It exits
   with the runtime's status, or with one of those below. */

#include "crimp/Runtime/Runtime.h"

enum { OVERRUN = 100, KEPT_DIFFERS = 101 };
enum { GUARD_BYTES = 256, POISON = 0xA5, MOST_PORTS = 16 };

long read(int file, void *bytes, size_t count);
long write(int file, const void *bytes, size_t count);
extern const CrimpLibrary model_library;

static _Alignas(CRIMP_ALIGNMENT) uint8_t memory[16 << 20];
static uint8_t *guards[(3 * MOST_PORTS) + 3];
static size_t used, blockCount;

/* No block starts out as zeros, and each has a guard after it. */
static uint8_t *allocate(size_t bytes) {
  uint8_t *block = memory + used;
  used += (bytes + GUARD_BYTES + CRIMP_ALIGNMENT) & -(size_t)CRIMP_ALIGNMENT;
  __builtin_memset(block, POISON, bytes + GUARD_BYTES);
  guards[blockCount++] = block + bytes;
  return block;
}

static int areGuardsWhole(void) {
  for (size_t i = 0; i < blockCount * GUARD_BYTES; ++i)
    if (guards[i / GUARD_BYTES][i % GUARD_BYTES] != POISON)
      return 0;
  return 1;
}

static CrimpStatus load(const char *name, const CrimpFunction **function) {
  const CrimpLibrary *library = &model_library;
  size_t bytes = crimpLoaderStateBytes(library->weights, library->weightsBytes);
  CrimpLoader *loader;
  CrimpStatus status = crimpLoaderOpen(allocate(bytes), bytes, library->weights,
                                       library->weightsBytes, &loader, NULL);
  if (!status)
    status = crimpLoaderAddLibrary(loader, library, NULL);
  return status ? status : crimpLoaderLookUp(loader, name, function, NULL);
}

int main(void) {
  char name[64];
  read(0, name, sizeof name);
  const CrimpFunction *function;
  CrimpStatus status = load(name, &function);
  if (status)
    return status;

  const CrimpFunctionInfo *info = crimpFunctionInfo(function);
  const void *inputs[MOST_PORTS];
  void *outputs[MOST_PORTS], *again[MOST_PORTS];
  for (uint32_t i = 0; i < info->inputCount; ++i) {
    uint8_t *input = allocate(info->inputs[i].bytes);
    read(0, input, info->inputs[i].bytes);
    inputs[i] = input;
  }
  for (uint32_t i = 0; i < info->outputCount; ++i) {
    outputs[i] = allocate(info->outputs[i].bytes);
    again[i] = allocate(info->outputs[i].bytes);
  }

  uint8_t *arena = allocate(info->arenaBytes);
  size_t keptBytes = crimpFunctionKeepBytes(function);
  status = crimpInvoke(function, arena, info->arenaBytes, inputs, outputs);
  if (!status)
    status = crimpFunctionKeep(function, allocate(keptBytes), keptBytes, NULL);
  if (!status)
    status = crimpInvoke(function, arena, info->arenaBytes, inputs, again);
  if (!areGuardsWhole())
    return OVERRUN;
  for (uint32_t i = 0; i < info->outputCount && !status; ++i) {
    for (size_t at = 0; at < info->outputs[i].bytes; ++at)
      if (((uint8_t *)outputs[i])[at] != ((uint8_t *)again[i])[at])
        return KEPT_DIFFERS;
    write(1, outputs[i], info->outputs[i].bytes);
  }
  return status;
}
