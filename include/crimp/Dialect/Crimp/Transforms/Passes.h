//===- Passes.h - The passes that serve every format ------------*- C++ -*-===//

#ifndef CRIMP_DIALECT_CRIMP_TRANSFORMS_PASSES_H
#define CRIMP_DIALECT_CRIMP_TRANSFORMS_PASSES_H

#include "crimp/Dialect/Crimp/IR/Crimp.h"
#include "mlir/Pass/Pass.h"

namespace crimp {

constexpr int64_t kUnlimitedArena = int64_t{1} << 60;

#define GEN_PASS_DECL
#define GEN_PASS_REGISTRATION
#include "crimp/Dialect/Crimp/Transforms/Passes.h.inc"

} // namespace crimp

#endif // CRIMP_DIALECT_CRIMP_TRANSFORMS_PASSES_H
