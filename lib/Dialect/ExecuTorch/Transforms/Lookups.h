//===- Lookups.h - What lowering and folding look-ups share -----*- C++ -*-===//

#ifndef CRIMP_LIB_DIALECT_EXECUTORCH_TRANSFORMS_LOOKUPS_H
#define CRIMP_LIB_DIALECT_EXECUTORCH_TRANSFORMS_LOOKUPS_H

#include "crimp/Dialect/ExecuTorch/IR/ExecuTorch.h"

namespace crimp::et {

/// Takes the packed bytes, false, null, and the indices twice.
constexpr llvm::StringLiteral kWiden = "aten::_to_copy.out";
/// Takes the table, the indices, -1, false, false, and the rows twice.
constexpr llvm::StringLiteral kLookUp = "aten::embedding.out";

constexpr int64_t kByteType = 0;
constexpr int64_t kInt32Type = 3;

} // namespace crimp::et

#endif // CRIMP_LIB_DIALECT_EXECUTORCH_TRANSFORMS_LOOKUPS_H
