//===- Loader.h - What lies in a loader's state -----------------*- C++ -*-===//
//
// The loader comes first, then its constants, its functions and their lists.
// All start as zeros. What the manifest says is read from there each time,
// since a device has less RAM than flash.
//
//===----------------------------------------------------------------------===//

#ifndef CRIMP_LIB_RUNTIME_LOADER_H
#define CRIMP_LIB_RUNTIME_LOADER_H

#include "Atomic.h"
#include "SmallCode.h"
#include "crimp/Runtime/Manifest.h"

struct CrimpConstant {
  /// Also the start of its record in the manifest.
  const char *name;
  const CrimpLoader *loader;
  const uint8_t *data;
  mutable crimp::runtime::Atomic<const void *> kept;
  mutable crimp::runtime::Atomic<uint32_t> isVerified;

  void read(crimp::runtime::ConstantRecord &record) const;
  uint32_t getChecksum() const;
  /// Checks the checksum, unless that has been done.
  CrimpStatus verify() const;
  /// As crimpConstantFetch. `cache` may be null.
  CrimpStatus fetch(void *scratch, size_t scratchBytes, const void *&elements,
                    crimp::runtime::TableCache *cache) const;
};

struct CrimpFunction {
  const char *name;
  const CrimpConstant **constants;
  size_t constantCount;
  crimp::runtime::Atomic<const CrimpFunctionInfo *> info;
  crimp::runtime::Atomic<uint32_t> isInitialized;
  /// Held while it is initialised, and for the fields below.
  crimp::runtime::Atomic<uint32_t> lock;
  CrimpInitializer initializer;
  void *context;
};

struct CrimpLoader {
  crimp::runtime::Bytes manifest;
  crimp::runtime::Bytes checksums;
  crimp::runtime::Bytes ancillary;
  /// Both are sorted by name.
  CrimpConstant *constants;
  size_t constantCount;
  CrimpFunction *functions;
  size_t functionCount;
  void (*wait)();
  /// Held while a library is added.
  crimp::runtime::Atomic<uint32_t> lock;

  /// Null if there is none.
  CrimpConstant *findConstant(const char *name) const;
  CrimpFunction *findFunction(const char *name) const;
};

namespace crimp::runtime {

inline bool isAligned(const void *pointer, size_t alignment = CRIMP_ALIGNMENT) {
  return (reinterpret_cast<uintptr_t>(pointer) & (alignment - 1)) == 0;
}

/// Fills `error`, if there is one, and returns `status`.
CrimpStatus report(CrimpStatus status, CrimpError *error,
                   const char *function = nullptr,
                   const char *constant = nullptr);

} // namespace crimp::runtime

#endif // CRIMP_LIB_RUNTIME_LOADER_H
