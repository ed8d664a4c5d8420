//===- NegativeZeros.h - Pruned weights that kept their sign ----*- C++ -*-===//

#ifndef CRIMP_DIALECT_CRIMP_INTERNAL_NEGATIVEZEROS_H
#define CRIMP_DIALECT_CRIMP_INTERNAL_NEGATIVEZEROS_H

#include "crimp/Dialect/Crimp/IR/Crimp.h"

namespace crimp {

struct NegativeZeros {
  ConstantOp constant;
  int64_t count;
};

/// The float weights that the module's target may decode, and whose share of
/// -0.0 is enough to cost flash. crimp-clear-negative-zeros changes just these.
llvm::SmallVector<NegativeZeros> findNegativeZeros(mlir::ModuleOp module);

} // namespace crimp

#endif // CRIMP_DIALECT_CRIMP_INTERNAL_NEGATIVEZEROS_H
