//===- Link.cpp - From an object file to a shared library -----------------===//

#include "Steps.h"
#include "crimp/Host/Subprocess.h"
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

  // One object gains nothing from threads, whose stacks take memory.
  SmallVector<std::string> command = {
      *linker,       "-shared",    "--threads=1", "--gc-sections",
      "--as-needed", "/dev/stdin", "-o",          "-"};
  // Elsewhere, the program that loads the library provides the C library.
  if (isHost(triple))
    for (StringRef library : findHostLibraries())
      command.push_back(library.str());
  Expected<std::string> library =
      runFilter(command, [&](raw_ostream &os) { os << object; });
  if (!library)
    return createStringError("cannot link: " + toString(library.takeError()) +
                             "; if memory is short, allow more, or write an "
                             "object file and link that");
  return library;
}
