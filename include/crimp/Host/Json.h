//===- Json.h - JSON as people save it --------------------------*- C++ -*-===//

#ifndef CRIMP_HOST_JSON_H
#define CRIMP_HOST_JSON_H

#include "llvm/Support/JSON.h"

namespace crimp {

/// Takes what `decodeText` does. Refuses nesting that would overflow the stack.
llvm::Expected<llvm::json::Value> parseJson(llvm::StringRef bytes);

} // namespace crimp

#endif // CRIMP_HOST_JSON_H
