//===- Refusals.h - Files that are mistaken for models ----------*- C++ -*-===//

#ifndef CRIMP_LIB_DRIVER_MODEL_REFUSALS_H
#define CRIMP_LIB_DRIVER_MODEL_REFUSALS_H

#include "llvm/ADT/StringRef.h"

#include <optional>

namespace crimp {

/// What a file that crimp cannot read is, and what to do about it. Nothing if
/// it is of no known kind.
std::optional<std::string> explainRefusal(llvm::StringRef bytes,
                                          llvm::StringRef path);

} // namespace crimp

#endif // CRIMP_LIB_DRIVER_MODEL_REFUSALS_H
