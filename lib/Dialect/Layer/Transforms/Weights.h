//===- Weights.h - Replace the weights of a layer ---------------*- C++ -*-===//

#ifndef CRIMP_LIB_DIALECT_LAYER_TRANSFORMS_WEIGHTS_H
#define CRIMP_LIB_DIALECT_LAYER_TRANSFORMS_WEIGHTS_H

#include "crimp/Dialect/Crimp/IR/Buffers.h"
#include "crimp/Dialect/Layer/Internal/Layer.h"

namespace crimp::layer {

/// Gives `op` a constant of its own, and erases the old one if that is unused.
inline ConstantOp setWeights(WeightedOpInterface op, BufferTable &buffers,
                             llvm::ArrayRef<int64_t> shape,
                             std::vector<uint8_t> bytes) {
  mlir::OpBuilder builder(op);
  mlir::Value old = op.getWeights();
  auto constant = ConstantOp::create(
      builder, old.getLoc(),
      mlir::RankedTensorType::get(shape, builder.getI8Type()),
      buffers.getOrCreate(old.getLoc(), "weights", std::move(bytes), 4),
      nullptr);
  op.getWeightsMutable().set(constant);
  if (old.use_empty())
    old.getDefiningOp()->erase();
  return constant;
}

/// Fails with an error unless every layer has plain weights in the model's
/// order.
inline mlir::LogicalResult requirePlainWeights(mlir::func::FuncOp model) {
  for (WeightedOpInterface op : collect<WeightedOpInterface>(model))
    if (auto weights = op.getWeights().getDefiningOp<ConstantOp>();
        !weights || weights.getChannels() ||
        getShape(weights).size() != getShape(op->getResult(0)).size())
      return op.emitOpError(
          "expected constant weights that are not laid out yet");
  return mlir::success();
}

} // namespace crimp::layer

#endif // CRIMP_LIB_DIALECT_LAYER_TRANSFORMS_WEIGHTS_H
