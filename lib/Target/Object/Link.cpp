//===- Link.cpp - From an object file to a shared library -----------------===//

#include "Steps.h"
#include "crimp/Host/ScratchFile.h"
#include "llvm/ADT/SetVector.h"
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

Expected<std::string> crimp::linkSharedLibrary(StringRef object,
                                               const Triple &triple) {
  ErrorOr<std::string> linker = sys::findProgramByName("ld.lld-22");
  if (!linker)
    linker = sys::findProgramByName("ld.lld");
  if (!linker)
    return createStringError(
        "a shared library needs ld.lld, which is not on the PATH");

  ScratchFile input;
  ScratchFile output;
  if (Error error =
          joinErrors(input.create([&](raw_ostream &os) { os << object; }),
                     output.create()))
    return error;

  SmallVector<StringRef> arguments = {
      *linker,         "-shared", "--gc-sections", "--as-needed",
      input.getPath(), "-o",      output.getPath()};
  // Elsewhere, the program that loads the library provides the C library.
  if (isHost(triple))
    arguments.append(findHostLibraries());
  if (sys::ExecuteAndWait(*linker, arguments) != 0)
    return createStringError(*linker + " failed");
  Expected<std::unique_ptr<MemoryBuffer>> library = output.read();
  if (!library)
    return library.takeError();
  return (*library)->getBuffer().str();
}
