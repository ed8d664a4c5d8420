//===- Subprocess.h - Run another program as a filter -----------*- C++ -*-===//

#ifndef CRIMP_HOST_SUBPROCESS_H
#define CRIMP_HOST_SUBPROCESS_H

#include "llvm/ADT/ArrayRef.h"
#include "llvm/ADT/STLFunctionalExtras.h"
#include "llvm/Support/Error.h"

namespace crimp {

/// Runs the program `command[0]`, which may be on the search path, and returns
/// its standard output. If it fails, the error is the last line of its standard
/// error.
///
/// No file has a name, so nothing is left however this process ends. The
/// program then ends too, at its next write.
llvm::Expected<std::string>
runFilter(llvm::ArrayRef<std::string> command,
          llvm::function_ref<void(llvm::raw_ostream &)> writeInput,
          llvm::function_ref<void(uint64_t bytes)> onOutput = nullptr);

} // namespace crimp

#endif // CRIMP_HOST_SUBPROCESS_H
