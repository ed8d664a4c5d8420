//===- Functions.cpp - Add libraries, and initialise their functions ------===//

#include "Loader.h"

using namespace crimp::runtime;

CRIMP_BEGIN_SMALL_CODE

namespace {
/// Holds one of a loader's locks for a scope.
class LockGuard {
public:
  LockGuard(Atomic<uint32_t> &lock, const CrimpLoader &loader) : lock(lock) {
    while (lock.exchange(1) != 0)
      if (loader.wait)
        loader.wait();
  }
  LockGuard(const LockGuard &) = delete;
  LockGuard &operator=(const LockGuard &) = delete;
  ~LockGuard() { lock.store(0); }

private:
  Atomic<uint32_t> &lock;
};
} // namespace

static uint32_t getFingerprint(const CrimpFunction &function) {
  uint32_t fingerprint = 0;
  ConstantRecord record;
  for (size_t i = 0; i < function.constantCount; ++i) {
    const CrimpConstant &constant = *function.constants[i];
    constant.read(record);
    fingerprint =
        extendFingerprint(fingerprint, record, constant.getChecksum());
  }
  return fingerprint;
}

static CrimpStatus checkOffer(const CrimpLoader &loader,
                              const CrimpFunctionInfo &info) {
  const CrimpFunction *function = loader.findFunction(info.name);
  if (!function || function->constantCount != info.constantCount ||
      getFingerprint(*function) != info.fingerprint)
    return CrimpWrongWeights;
  const CrimpFunctionInfo *known = function->info.load();
  return known && known != &info ? CrimpDuplicateFunction : CrimpOk;
}

CrimpStatus crimpLoaderAddLibrary(CrimpLoader *loader,
                                  const CrimpLibrary *library,
                                  CrimpError *error) {
  if (!loader || !library)
    return report(CrimpBadArgument, error);
  if (library->abi == 0 || library->abi > CRIMP_LIBRARY_ABI)
    return report(CrimpUnknownVersion, error);

  // A library that is refused must leave none of its functions behind.
  LockGuard guard(loader->lock, *loader);
  const CrimpFunctionInfo *infos = library->functions;
  for (size_t i = 0; i < library->functionCount; ++i)
    if (CrimpStatus status = checkOffer(*loader, infos[i]))
      return report(status, error, infos[i].name);
  for (size_t i = 0; i < library->functionCount; ++i)
    loader->findFunction(infos[i].name)->info.store(&infos[i]);
  return report(CrimpOk, error);
}

CrimpStatus crimpLoaderSetInitializer(CrimpLoader *loader, const char *name,
                                      CrimpInitializer initializer,
                                      void *context) {
  if (!loader || !name)
    return CrimpBadArgument;
  CrimpFunction *function = loader->findFunction(name);
  if (!function)
    return CrimpNotFound;
  LockGuard guard(function->lock, *loader);
  if (function->isInitialized.load())
    return CrimpAlreadyInitialized;
  function->initializer = initializer;
  function->context = context;
  return CrimpOk;
}

void crimpLoaderSetWait(CrimpLoader *loader, void (*wait)()) {
  if (loader)
    loader->wait = wait;
}

/// Needs the function's lock. Sets `culprit` if a constant is at fault.
static CrimpStatus initialize(CrimpFunction &function, const char *&culprit) {
  if (function.isInitialized.load())
    return CrimpOk;
  // It stays uninitialised, so that either can still be supplied.
  if (!function.info.load() && !function.initializer)
    return CrimpNotFound;
  for (size_t i = 0; i < function.constantCount; ++i) {
    if (CrimpStatus status = function.constants[i]->verify()) {
      culprit = function.constants[i]->name;
      return status;
    }
  }
  if (function.initializer &&
      function.initializer(function.context, function.constants,
                           function.constantCount) != 0)
    return CrimpInitializerFailed;
  function.isInitialized.store(1);
  return CrimpOk;
}

CrimpStatus crimpLoaderLookUp(CrimpLoader *loader, const char *name,
                              const CrimpFunction **function,
                              CrimpError *error) {
  if (function)
    *function = nullptr;
  if (!loader || !name || !function)
    return report(CrimpBadArgument, error);
  CrimpFunction *found = loader->findFunction(name);
  if (!found)
    return report(CrimpNotFound, error, name);
  if (!found->isInitialized.load()) {
    LockGuard guard(found->lock, *loader);
    const char *culprit = nullptr;
    if (CrimpStatus status = initialize(*found, culprit))
      return report(status, error, name, culprit);
  }
  *function = found;
  return report(CrimpOk, error);
}

const CrimpFunctionInfo *crimpFunctionInfo(const CrimpFunction *function) {
  return function ? function->info.load() : nullptr;
}

CRIMP_END_SMALL_CODE
