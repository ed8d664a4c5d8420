/*===- Runtime.h - Load weights and run compiled functions --------*- C -*-===*\
|*                                                                            *|
|* Freestanding. The weights are read in place, and the caller owns all       *|
|* memory. Every `error` may be null.                                         *|
|*                                                                            *|
\*===----------------------------------------------------------------------===*/

#ifndef CRIMP_RUNTIME_RUNTIME_H
#define CRIMP_RUNTIME_RUNTIME_H

#include "crimp/Runtime/Library.h"

#ifdef __cplusplus
extern "C" {
#endif

typedef enum CrimpStatus {
  CrimpOk = 0,
  /// A null or misaligned pointer, or too little memory.
  CrimpBadArgument,
  CrimpDamagedWeights,
  CrimpUnknownVersion,
  /// The weights do not belong to the code.
  CrimpWrongWeights,
  CrimpMissingConstant,
  CrimpBadChecksum,
  CrimpNotFound
} CrimpStatus;

/// What a failure was about. The names lie in the weights or the library, or
/// are the caller's own, and are null where they do not apply.
typedef struct CrimpError {
  const char *function;
  const char *constant;
} CrimpError;

const char *crimpStatusMessage(CrimpStatus status);

typedef struct CrimpLoader CrimpLoader;
typedef struct CrimpFunction CrimpFunction;

/// The state that a loader needs for weights with so many constants and
/// functions, and so many entries in all the functions' lists.
#define CRIMP_LOADER_STATE_BYTES(constants, functions, uses)                   \
  (sizeof(void *) * (16 + (12 * (constants)) + (12 * (functions)) + (uses)))

/// The same, read from the weights; 0 if they cannot be read.
size_t crimpLoaderStateBytes(const void *weights, size_t weightsBytes);

/// Makes a loader in `state`. Both blocks must outlive it, and it needs no
/// closing.
CrimpStatus crimpLoaderOpen(void *state, size_t stateBytes, const void *weights,
                            size_t weightsBytes, CrimpLoader **loader,
                            CrimpError *error);

/// Offers the functions of `library`, unless the weights are not theirs.
CrimpStatus crimpLoaderAddLibrary(CrimpLoader *loader,
                                  const CrimpLibrary *library,
                                  CrimpError *error);

/// Finds a function. The first look-up checks its constants' checksums.
CrimpStatus crimpLoaderLookUp(CrimpLoader *loader, const char *name,
                              const CrimpFunction **function,
                              CrimpError *error);

const CrimpFunctionInfo *crimpFunctionInfo(const CrimpFunction *function);

/// Runs a function. No output may overlap an input, another output or the
/// arena. Calls with arenas of their own may run at the same time.
CrimpStatus crimpInvoke(const CrimpFunction *function, void *arena,
                        size_t arenaBytes, const void *const *inputs,
                        void *const *outputs);

#ifdef __cplusplus
}
#endif

#endif // CRIMP_RUNTIME_RUNTIME_H
