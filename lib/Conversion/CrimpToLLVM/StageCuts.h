//===- StageCuts.h - Where to cut a function into stages --------*- C++ -*-===//

#ifndef CRIMP_LIB_CONVERSION_CRIMPTOLLVM_STAGECUTS_H
#define CRIMP_LIB_CONVERSION_CRIMPTOLLVM_STAGECUTS_H

#include "mlir/Dialect/Func/IR/FuncOps.h"

namespace crimp {

/// Whether each stage gets its own copy of `op`, as of a constant.
bool isCopiedToStages(mlir::Operation *op);

/// What `op`, and the ops inside it, read from outside it.
llvm::SetVector<mlir::Value> getValuesRead(mlir::Operation *op);

/// The operators of `function`, its return included, in `count` runs of about
/// equal cost; fewer if it cannot be cut so often.
std::vector<llvm::SmallVector<mlir::Operation *>>
cutIntoStages(mlir::func::FuncOp function, unsigned count);

} // namespace crimp

#endif // CRIMP_LIB_CONVERSION_CRIMPTOLLVM_STAGECUTS_H
