//===- Bounds.h - The values that each channel can take ---------*- C++ -*-===//

#ifndef CRIMP_LIB_DIALECT_LAYER_TRANSFORMS_BOUNDS_H
#define CRIMP_LIB_DIALECT_LAYER_TRANSFORMS_BOUNDS_H

#include "crimp/Dialect/Crimp/IR/Buffers.h"
#include "crimp/Dialect/Layer/Internal/Layer.h"

namespace crimp::layer {

/// Bounds every channel of every layer, from the first on. An input channel
/// that can take only one value moves into the bias, and an output channel that
/// can gets weights of zero. No result changes.
void foldConstantChannels(mlir::func::FuncOp model, BufferTable &buffers);

} // namespace crimp::layer

#endif // CRIMP_LIB_DIALECT_LAYER_TRANSFORMS_BOUNDS_H
