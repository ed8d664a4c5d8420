//===- LibraryNames.h - What the C library has taken ------------*- C++ -*-===//

#ifndef CRIMP_FORMAT_CARRAY_INTERNAL_LIBRARYNAMES_H
#define CRIMP_FORMAT_CARRAY_INTERNAL_LIBRARYNAMES_H

#include "llvm/ADT/StringRef.h"

namespace crimp {

/// Whether the headers of ISO C declare `name`, with what both glibc and newlib
/// add to them, or it is one of GCC's built-in functions or a system call. An
/// array called so fails to compile, or takes the function's place in the link.
bool isCLibraryName(llvm::StringRef name);

/// Whether STEM.h would hide a system header once its folder is on the include
/// path, where file names may ignore case.
bool isSystemHeader(llvm::StringRef stem);

} // namespace crimp

#endif // CRIMP_FORMAT_CARRAY_INTERNAL_LIBRARYNAMES_H
