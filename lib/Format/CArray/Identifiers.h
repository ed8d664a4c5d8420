//===- Identifiers.h - Names that C and C++ accept --------------*- C++ -*-===//

#ifndef CRIMP_LIB_FORMAT_CARRAY_IDENTIFIERS_H
#define CRIMP_LIB_FORMAT_CARRAY_IDENTIFIERS_H

#include "llvm/ADT/StringRef.h"

namespace crimp::c {

/// As `makeCIdentifier`, but also clear of the C library's names, so that it
/// can be declared as it is.
std::string makeGlobalName(llvm::StringRef stem);

} // namespace crimp::c

#endif // CRIMP_LIB_FORMAT_CARRAY_IDENTIFIERS_H
