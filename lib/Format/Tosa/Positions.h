//===- Positions.h - Locations that only the parser made up -----*- C++ -*-===//
//
// An op without a location gets its position in the text. Diagnostics need
// that, but an output that held it would depend on the input's path.
//
//===----------------------------------------------------------------------===//

#ifndef CRIMP_LIB_FORMAT_TOSA_POSITIONS_H
#define CRIMP_LIB_FORMAT_TOSA_POSITIONS_H

#include "mlir/IR/Operation.h"

namespace crimp {

/// The type of the `OpaqueLoc` that marks such a position.
struct ParsedPosition {};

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

#endif // CRIMP_LIB_FORMAT_TOSA_POSITIONS_H
