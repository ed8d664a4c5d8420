//===- Status.cpp - Report failures ---------------------------------------===//

#include "Loader.h"

CrimpStatus crimp::runtime::report(CrimpStatus status, CrimpError *error,
                                   const char *function, const char *constant) {
  if (error)
    *error = {function, constant};
  return status;
}

const char *crimpStatusMessage(CrimpStatus status) {
  // In the order of CrimpStatus. A table of pointers would take more flash.
  const char *message = "no error\0"
                        "bad argument\0"
                        "damaged weights\0"
                        "unknown version\0"
                        "weights do not belong to the code\0"
                        "missing constant\0"
                        "bad checksum\0"
                        "not found\0"
                        "misaligned constant\0"
                        "decode failed\0"
                        "duplicate function\0"
                        "initializer failed\0"
                        "already initialized\0"
                        "index out of range\0";
  for (unsigned left = status; left != 0 && *message != 0; --left)
    while (*message++ != 0)
      continue;
  return message;
}
