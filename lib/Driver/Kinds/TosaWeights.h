//===- TosaWeights.h - The weights of a TOSA model, by name -----*- C++ -*-===//

#ifndef CRIMP_LIB_DRIVER_KINDS_TOSAWEIGHTS_H
#define CRIMP_LIB_DRIVER_KINDS_TOSAWEIGHTS_H

#include "Model/Model.h"

namespace crimp {

/// The inline constants in `root` that are neither scalars nor parameters.
llvm::SmallVector<mlir::Operation *> findInlineWeights(mlir::Operation *root);

/// The plain weights in the shapes that the file gives them, each under its
/// name, or else under its function's and a number. The context holds the
/// bytes. A function's list is in the order of first reading.
mlir::FailureOr<DataFile> getTosaWeights(mlir::ModuleOp model, bool withLists);

} // namespace crimp

#endif // CRIMP_LIB_DRIVER_KINDS_TOSAWEIGHTS_H
