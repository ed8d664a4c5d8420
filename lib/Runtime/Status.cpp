//===- Status.cpp - Report failures ---------------------------------------===//

#include "Loader.h"

CrimpStatus crimp::runtime::report(CrimpStatus status, CrimpError *error,
                                   const char *function, const char *constant) {
  if (error)
    *error = {function, constant};
  return status;
}

const char *crimpStatusMessage(CrimpStatus status) {
  switch (status) {
  case CrimpOk:
    return "no error";
  case CrimpBadArgument:
    return "memory is null, misaligned, overlapping or too small";
  case CrimpDamagedWeights:
    return "not a weights file, or a damaged one";
  case CrimpUnknownVersion:
    return "the weights or the code are of an unknown version";
  case CrimpWrongWeights:
    return "the weights do not belong to the code";
  case CrimpMissingConstant:
    return "a constant is missing";
  case CrimpBadChecksum:
    return "a constant does not match its checksum";
  case CrimpNotFound:
    return "no such function or constant";
  case CrimpMisalignedConstant:
    return "a constant is not aligned to 16 bytes";
  case CrimpDecodeFailed:
    return "a constant cannot be decoded";
  case CrimpDuplicateFunction:
    return "two libraries offer one function";
  case CrimpInitializerFailed:
    return "the initializer failed";
  case CrimpAlreadyInitialized:
    return "the function is already initialised";
  }
  return "unknown status";
}
