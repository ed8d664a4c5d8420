/*===- Library.h - What crimp-compile puts in an object file ------*- C -*-===*\
|*                                                                            *|
|* Compiled code needs no symbol of the runtime: it reaches its constants     *|
|* through the call that it is given. Stored object files rest on this        *|
|* layout, so a change to it takes a new CRIMP_LIBRARY_ABI.                   *|
|*                                                                            *|
\*===----------------------------------------------------------------------===*/

#ifndef CRIMP_RUNTIME_LIBRARY_H
#define CRIMP_RUNTIME_LIBRARY_H

#include <stddef.h>
#include <stdint.h>

#ifdef __cplusplus
extern "C" {
#endif

/// Each version extends the one before, so the runtime loads them all.
#define CRIMP_LIBRARY_ABI 2

/// The name under which a shared library exports its CrimpLibrary.
#define CRIMP_LIBRARY_SYMBOL "crimp_library"

/// Of an arena, a loader's state, and the weights in memory.
#define CRIMP_ALIGNMENT 16

/// The numbers are DLPack's.
enum CrimpTypeCode {
  CrimpTypeInt = 0,
  CrimpTypeUInt = 1,
  CrimpTypeFloat = 2,
  CrimpTypeBFloat = 4,
  CrimpTypeBool = 6
};

/// An input or output of a function: dense, row-major and aligned to its
/// element.
typedef struct CrimpPort {
  const char *name;
  const size_t *shape;
  size_t bytes;
  uint32_t rank;
  uint8_t typeCode;
  uint8_t typeBits;
} CrimpPort;

typedef struct CrimpCall {
  /// The elements of the function's constant number `index`. An encoded one
  /// comes with `scratch` to decode into; any other with null.
  const void *(*fetch)(struct CrimpCall *call, uint32_t index, void *scratch);
  /// From version 2: `count` elements of an encoded constant, from `first` on.
  /// `scratch` holds the whole granules of the codec that they lie in.
  const void *(*fetchPart)(struct CrimpCall *call, uint32_t index, size_t first,
                           size_t count, void *scratch);
  /// From version 2: the code calls it before it gives up on an index.
  void (*refuseIndex)(struct CrimpCall *call);
} CrimpCall;

typedef struct CrimpFunctionInfo {
  const char *name;
  void (*entry)(CrimpCall *call, void *arena, const void *const *inputs,
                void *const *outputs);
  const CrimpPort *inputs;
  const CrimpPort *outputs;
  size_t arenaBytes;
  uint32_t inputCount;
  uint32_t outputCount;
  uint32_t constantCount;
  /// Covers the size, coding and checksum of each of its constants, in order.
  uint32_t fingerprint;
} CrimpFunctionInfo;

typedef struct CrimpLibrary {
  uint32_t abi;
  uint32_t functionCount;
  const CrimpFunctionInfo *functions;
  /// The weights file, if it is linked in; otherwise null.
  const void *weights;
  size_t weightsBytes;
} CrimpLibrary;

#ifdef __cplusplus
}
#endif

#endif // CRIMP_RUNTIME_LIBRARY_H
