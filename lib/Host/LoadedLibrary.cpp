//===- LoadedLibrary.cpp - A shared library with its weights --------------===//

#include "crimp/Host/LoadedLibrary.h"

#include "crimp/Host/Input.h"
#include "llvm/ADT/StringExtras.h"

#include <dlfcn.h>

using namespace llvm;
using namespace crimp;

ArrayType crimp::getArrayType(const CrimpPort &port) {
  // By DLPack's code.
  constexpr StringLiteral kinds = "iuf?V?b";
  return {port.typeCode < kinds.size() ? kinds[port.typeCode] : '?',
          size_t{port.typeBits} / 8,
          {port.shape, port.shape + port.rank}};
}

Error LoadedLibrary::describe(CrimpStatus status,
                              const CrimpError &error) const {
  std::string message = (weightsPath.empty() ? path : weightsPath) + ": " +
                        crimpStatusMessage(status);
  if (error.function)
    message += std::string("; function \"") + error.function + "\"";
  if (error.constant)
    message += std::string("; constant \"") + error.constant + "\"";
  return createStringError(message);
}

Expected<LoadedLibrary> LoadedLibrary::open(StringRef path,
                                            StringRef weightsPath) {
  LoadedLibrary loaded;
  loaded.path = path;
  loaded.weightsPath = weightsPath;
  // Without a slash, the name would be looked for among the system's libraries.
  std::string file = (path.contains('/') ? "" : "./") + loaded.path;
  void *handle = dlopen(file.c_str(), RTLD_NOW | RTLD_LOCAL);
  if (!handle)
    return createStringError(Twine("cannot load ") + dlerror());
  loaded.handle.reset(handle, dlclose);
  loaded.library =
      static_cast<const CrimpLibrary *>(dlsym(handle, CRIMP_LIBRARY_SYMBOL));
  if (!loaded.library || loaded.library->abi > CRIMP_LIBRARY_ABI)
    return createStringError(
        path + ": not a library from this version of crimp-compile");

  StringRef bytes(static_cast<const char *>(loaded.library->weights),
                  loaded.library->weightsBytes);
  if (!weightsPath.empty()) {
    if (Error error = readInput(weightsPath).moveInto(loaded.weights))
      return error;
    bytes = loaded.weights->getBuffer();
  } else if (!loaded.library->weights) {
    return createStringError(path + ": its weights are not linked in; give the "
                                    ".ptd that was written with it");
  }

  loaded.state = AlignedBytes(
      std::max<size_t>(crimpLoaderStateBytes(bytes.data(), bytes.size()),
                       CRIMP_LOADER_STATE_BYTES(0, 0, 0)));
  CrimpError error{};
  CrimpStatus status =
      crimpLoaderOpen(loaded.state.data(), loaded.state.size(), bytes.data(),
                      bytes.size(), &loaded.loader, &error);
  if (status == CrimpOk)
    status = crimpLoaderAddLibrary(loaded.loader, loaded.library, &error);
  if (status != CrimpOk)
    return loaded.describe(status, error);
  return loaded;
}

Expected<const CrimpFunction *> LoadedLibrary::lookUp(StringRef name) {
  auto names = map_range(getFunctions(), [](const CrimpFunctionInfo &info) {
    return StringRef(info.name);
  });
  std::string wanted = name.str();
  if (name.empty())
    wanted = getFunctions().size() == 1 ? getFunctions().front().name : "main";
  if (!is_contained(names, wanted))
    return createStringError(path + ": there is no function \"" + wanted +
                             "\"; it has " + join(names, ", "));

  const CrimpFunction *function = nullptr;
  CrimpError error{};
  if (CrimpStatus status =
          crimpLoaderLookUp(loader, wanted.c_str(), &function, &error))
    return describe(status, error);
  return function;
}
