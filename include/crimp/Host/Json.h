//===- Json.h - JSON as people save it --------------------------*- C++ -*-===//

#ifndef CRIMP_HOST_JSON_H
#define CRIMP_HOST_JSON_H

#include "llvm/Support/JSON.h"

namespace crimp {

/// Takes what `decodeText` does. Refuses nesting that would overflow the stack.
llvm::Expected<llvm::json::Value> parseJson(llvm::StringRef bytes);

/// An owned string in valid UTF-8, which a name or a path need not be.
inline std::string toValidUtf8(llvm::StringRef text) {
  return llvm::json::isUTF8(text) ? text.str() : llvm::json::fixUTF8(text);
}

} // namespace crimp

#endif // CRIMP_HOST_JSON_H
