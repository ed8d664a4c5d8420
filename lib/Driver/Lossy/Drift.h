//===- Drift.h - Weights that an approximation has lost ---------*- C++ -*-===//

#ifndef CRIMP_LIB_DRIVER_LOSSY_DRIFT_H
#define CRIMP_LIB_DRIVER_LOSSY_DRIFT_H

#include "crimp/Dialect/Crimp/Transforms/Approximation.h"

namespace crimp {

/// Warns of each layer among `changed` whose weights in `approximate` are no
/// closer to those in `original` than all zeros would be.
void warnOfLostLayers(mlir::ModuleOp original, mlir::ModuleOp approximate,
                      const TensorSet &changed);

} // namespace crimp

#endif // CRIMP_LIB_DRIVER_LOSSY_DRIFT_H
