//===- Locations.h - Rewrite the locations of a module ----------*- C++ -*-===//

#ifndef CRIMP_DIALECT_CRIMP_IR_INTERNAL_LOCATIONS_H
#define CRIMP_DIALECT_CRIMP_IR_INTERNAL_LOCATIONS_H

#include "mlir/IR/Operation.h"

namespace crimp {

/// Covers the ops and block arguments in `root`, and `root` itself.
inline void
replaceLocations(mlir::Operation *root,
                 llvm::function_ref<mlir::Location(mlir::Location)> replace) {
  root->walk([&](mlir::Operation *op) { op->setLoc(replace(op->getLoc())); });
  root->walk([&](mlir::Block *block) {
    for (mlir::BlockArgument argument : block->getArguments())
      argument.setLoc(replace(argument.getLoc()));
  });
}

} // namespace crimp

#endif // CRIMP_DIALECT_CRIMP_IR_INTERNAL_LOCATIONS_H
