//===- Link.cpp - From an object file to a shared library -----------------===//

#include "Steps.h"
#include "llvm/ADT/SetVector.h"
#include "llvm/Support/FileSystem.h"
#include "llvm/Support/MemoryBuffer.h"
#include "llvm/Support/Path.h"
#include "llvm/Support/Program.h"
#include "llvm/TargetParser/Host.h"
#include "llvm/TargetParser/Triple.h"

#include <dlfcn.h>

using namespace llvm;

/// The libraries in which this process finds what compiled code may call.
static SmallVector<StringRef> findHostLibraries() {
  SmallSetVector<StringRef, 4> paths;
  for (const char *symbol : {"abort", "expf", "__truncsfhf2"})
    if (Dl_info info; dladdr(dlsym(RTLD_NEXT, symbol), &info) != 0)
      paths.insert(info.dli_fname);
  return SmallVector<StringRef>(paths.getArrayRef());
}

static bool isHost(const Triple &triple) {
  Triple host(sys::getProcessTriple());
  return triple.getArch() == host.getArch() && triple.getOS() == host.getOS() &&
         triple.getEnvironment() == host.getEnvironment();
}

namespace {
/// A file that is gone afterwards, even after a signal.
struct Scratch {
  Error create() {
    SmallString<128> model;
    sys::path::system_temp_directory(/*erasedOnReboot=*/true, model);
    sys::path::append(model, "crimp-%%%%%%%%");
    return sys::fs::TempFile::create(model).moveInto(file);
  }
  ~Scratch() {
    if (file)
      consumeError(file->discard());
  }

  std::optional<sys::fs::TempFile> file;
};
} // namespace

Expected<std::string> crimp::linkSharedLibrary(StringRef object,
                                               const Triple &triple) {
  ErrorOr<std::string> linker = sys::findProgramByName("ld.lld-22");
  if (!linker)
    linker = sys::findProgramByName("ld.lld");
  if (!linker)
    return createStringError(
        "a shared library needs ld.lld, which is not on the PATH");

  Scratch input;
  Scratch output;
  for (Scratch *scratch : {&input, &output})
    if (Error error = scratch->create())
      return createStringError("cannot make a temporary file: " +
                               toString(std::move(error)));
  raw_fd_ostream os(input.file->FD, /*shouldClose=*/false, /*unbuffered=*/true);
  os << object;
  if (std::error_code error = os.error()) {
    os.clear_error();
    return createFileError(input.file->TmpName, error);
  }

  SmallVector<StringRef> arguments = {*linker,
                                      "-shared",
                                      "--gc-sections",
                                      "--as-needed",
                                      input.file->TmpName,
                                      "-o",
                                      output.file->TmpName};
  // Elsewhere, the program that loads the library provides the C library.
  if (isHost(triple))
    arguments.append(findHostLibraries());
  if (sys::ExecuteAndWait(*linker, arguments) != 0)
    return createStringError(*linker + " failed");
  auto library = MemoryBuffer::getFile(output.file->TmpName);
  if (!library)
    return createFileError(output.file->TmpName, library.getError());
  return (*library)->getBuffer().str();
}
