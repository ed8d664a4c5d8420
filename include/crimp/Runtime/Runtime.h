/*===- Runtime.h - Load weights and run compiled functions --------*- C -*-===*\
|*                                                                            *|
|* Freestanding. The weights are read in place, and the caller owns all       *|
|* memory. Every `error` may be null. Once a loader is open, any thread may   *|
|* make any call. docs/runtime.md is the manual.                              *|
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
  CrimpNotFound,
  /// The file was packed with less than CRIMP_ALIGNMENT.
  CrimpMisalignedConstant,
  CrimpDecodeFailed,
  /// Another library already offers a function of that name.
  CrimpDuplicateFunction,
  CrimpInitializerFailed,
  CrimpAlreadyInitialized,
  /// An index of a gather or a scatter lies outside its tensor.
  CrimpIndexOutOfRange
} CrimpStatus;

/// What a failure was about. The names lie in the weights or the library, or
/// are the caller's own, and are null where they do not apply.
typedef struct CrimpError {
  const char *function;
  const char *constant;
} CrimpError;

/// A few words, such as "bad checksum"; empty for an unknown status.
const char *crimpStatusMessage(CrimpStatus status);

typedef struct CrimpLoader CrimpLoader;
typedef struct CrimpFunction CrimpFunction;
typedef struct CrimpConstant CrimpConstant;

/*===-- Loading -----------------------------------------------------------===*/

/// The state that a loader needs for weights with so many constants and
/// functions, and so many entries in all the functions' lists.
#define CRIMP_LOADER_STATE_BYTES(constants, functions, uses)                   \
  (sizeof(void *) * (12 + (5 * (constants)) + (8 * (functions)) + (uses)))

/// The same, read from the weights; 0 if they cannot be read.
size_t crimpLoaderStateBytes(const void *weights, size_t weightsBytes);

/// Makes a loader in `state`. Both blocks must outlive it, and it needs no
/// closing. No constant's data is read.
CrimpStatus crimpLoaderOpen(void *state, size_t stateBytes, const void *weights,
                            size_t weightsBytes, CrimpLoader **loader,
                            CrimpError *error);

/// Offers the functions of `library`, unless the weights are not theirs.
CrimpStatus crimpLoaderAddLibrary(CrimpLoader *loader,
                                  const CrimpLibrary *library,
                                  CrimpError *error);

/// Receives a symbol's constants in order, and returns 0 on success. It may
/// look up other symbols, provided that none leads back to its own.
typedef int (*CrimpInitializer)(void *context,
                                const CrimpConstant *const *constants,
                                size_t count);

/// Has `initializer` run at each look-up of `name`, until it succeeds. The
/// weights must list the name, but no library needs to offer it.
CrimpStatus crimpLoaderSetInitializer(CrimpLoader *loader, const char *name,
                                      CrimpInitializer initializer,
                                      void *context);

/// A thread that waits for another's first look-up calls `wait` again and
/// again, where it would otherwise spin. Set it before the loader is shared.
// NOLINTNEXTLINE(modernize-redundant-void-arg): C needs it.
void crimpLoaderSetWait(CrimpLoader *loader, void (*wait)(void));

/*===-- Functions ---------------------------------------------------------===*/

/// Finds a function that a library offers or that has an initializer. The first
/// look-up checks its constants' checksums, and then runs the initializer.
CrimpStatus crimpLoaderLookUp(CrimpLoader *loader, const char *name,
                              const CrimpFunction **function,
                              CrimpError *error);

/// Null if no library offers the function.
const CrimpFunctionInfo *crimpFunctionInfo(const CrimpFunction *function);

/// Runs a function. No output may overlap an input, another output or the
/// arena. Calls with arenas of their own may run at the same time.
CrimpStatus crimpInvoke(const CrimpFunction *function, void *arena,
                        size_t arenaBytes, const void *const *inputs,
                        void *const *outputs);

/// The memory that holds all of a function's encoded constants once decoded.
size_t crimpFunctionKeepBytes(const CrimpFunction *function);

/// Calls crimpConstantKeep on each, with its own part of `memory`.
CrimpStatus crimpFunctionKeep(const CrimpFunction *function, void *memory,
                              size_t memoryBytes, CrimpError *error);

/*===-- Constants ---------------------------------------------------------===*/

#define CRIMP_MAX_RANK 16

typedef struct CrimpConstantInfo {
  const char *name;
  /// Of the elements, and of what the file holds for them besides tables.
  size_t bytes;
  size_t storedBytes;
  uint8_t typeCode;
  uint8_t typeBits;
  uint8_t isEncoded;
  uint8_t rank;
  size_t shape[CRIMP_MAX_RANK];
} CrimpConstantInfo;

size_t crimpLoaderConstantCount(const CrimpLoader *loader);

/// In the order of their names; null past the last.
const CrimpConstant *crimpLoaderConstantAt(const CrimpLoader *loader,
                                           size_t index);

/// Null if there is none.
const CrimpConstant *crimpLoaderFindConstant(const CrimpLoader *loader,
                                             const char *name);

/// Reads none of its data. A null constant is CrimpNotFound, here and below.
CrimpStatus crimpConstantInfo(const CrimpConstant *constant,
                              CrimpConstantInfo *info);

/// Points `elements` at the weights, at the kept copy, or else at `scratch`,
/// into which it decodes. The first fetch checks the checksum.
CrimpStatus crimpConstantFetch(const CrimpConstant *constant, void *scratch,
                               size_t scratchBytes, const void **elements);

/// Decodes into `memory`, which must be aligned and outlive the loader, and
/// serves all later fetches and calls from there. A constant that is plain or
/// already kept leaves `memory` unused.
CrimpStatus crimpConstantKeep(const CrimpConstant *constant, void *memory,
                              size_t memoryBytes);

#ifdef __cplusplus
}
#endif

#endif // CRIMP_RUNTIME_RUNTIME_H
