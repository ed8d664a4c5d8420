//===- Passes.h - Rewrites that only ExecuTorch needs -----------*- C++ -*-===//

#ifndef CRIMP_DIALECT_EXECUTORCH_TRANSFORMS_PASSES_H
#define CRIMP_DIALECT_EXECUTORCH_TRANSFORMS_PASSES_H

#include "crimp/Dialect/ExecuTorch/IR/ExecuTorch.h"
#include "crimp/Host/Limits.h"
#include "mlir/Pass/Pass.h"

namespace crimp::et {

#define GEN_PASS_DECL
#define GEN_PASS_REGISTRATION
#include "crimp/Dialect/ExecuTorch/Transforms/Passes.h.inc"

/// Spends the size of each constant that `et-fold-lookups` would make.
llvm::Error spendOnLookups(mlir::ModuleOp module, Allowance &allowance);

} // namespace crimp::et

#endif // CRIMP_DIALECT_EXECUTORCH_TRANSFORMS_PASSES_H
