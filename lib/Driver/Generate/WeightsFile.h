//===- WeightsFile.h - Weights that are not linked in -----------*- C++ -*-===//

#ifndef CRIMP_LIB_DRIVER_GENERATE_WEIGHTSFILE_H
#define CRIMP_LIB_DRIVER_GENERATE_WEIGHTSFILE_H

#include "crimp/Conversion/LayerToEmitC/Internal/LayerToEmitC.h"
#include "crimp/Layout/OutputFiles.h"

namespace crimp {

/// Adds a .ptd at `path` with the weights of the placed `module`, and tells
/// `conversion` where they lie. Fails rather than replace other data.
mlir::LogicalResult addWeightsFile(OutputFiles &files, llvm::StringRef path,
                                   mlir::ModuleOp module,
                                   ConvertLayerToEmitCPassOptions &conversion);

} // namespace crimp

#endif // CRIMP_LIB_DRIVER_GENERATE_WEIGHTSFILE_H
