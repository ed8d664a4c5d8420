//===- WindowedOp.h - Convolutions, products and pools ----------*- C++ -*-===//

#ifndef CRIMP_LIB_CONVERSION_CRIMPTOLLVM_WINDOWEDOP_H
#define CRIMP_LIB_CONVERSION_CRIMPTOLLVM_WINDOWEDOP_H

#include "mlir/Dialect/Linalg/IR/Linalg.h"
#include "mlir/Dialect/Tensor/IR/Tensor.h"

namespace crimp {

/// A Linalg op that reduces a window of its input for each element of its
/// result, together with the ops around it that can work on the same tiles.
struct WindowedOp {
  /// Nothing unless `op` is such an op as `tosa-to-linalg` makes.
  static std::optional<WindowedOp> match(mlir::linalg::LinalgOp op);

  /// Whether all the channels of a pixel read the same window, as those of a
  /// convolution do. Otherwise each reads its own channel of the input.
  bool isProduct() const;
  /// Whether the window's last loop runs along the input's last axis.
  bool walksChannels() const;
  mlir::OpOperand &getWeights() const { return op->getOpOperand(1); }
  /// That of the input or the weights; null if the op has none.
  mlir::Value getZeroPoint(unsigned operand) const {
    return op->getNumOperands() > 3 ? op->getOperand(2 + operand) : nullptr;
  }
  mlir::Value getInit() const { return op->getOperands().back(); }
  /// What the epilogue reads.
  mlir::Value getSums() const;
  /// That of the last op that is fused.
  mlir::Value getResult() const;
  mlir::AffineMap getMap(unsigned operand) const;

  int64_t count(llvm::ArrayRef<unsigned> loops) const;
  int64_t getChannels() const { return ranges[channelLoop]; }
  /// Of the input and the result, which are live while it runs.
  int64_t getActivationBytes() const;

  mlir::linalg::LinalgOp op;
  llvm::SmallVector<int64_t> ranges;
  unsigned channelLoop = 0;
  /// The result's other loops: those that select a product's weights, and those
  /// that do not.
  llvm::SmallVector<unsigned> batchLoops, pixelLoops;
  llvm::SmallVector<unsigned> windowLoops;

  /// The input without its padding, and the padding if there is any.
  mlir::Value source;
  mlir::tensor::PadOp pad;
  /// Merges the two channel axes of a depthwise convolution.
  mlir::tensor::CollapseShapeOp collapse;
  /// Elementwise ops, each the only reader of the one before.
  llvm::SmallVector<mlir::linalg::GenericOp> epilogue;
};

inline mlir::RankedTensorType getTensorType(mlir::Value value) {
  return llvm::cast<mlir::RankedTensorType>(value.getType());
}

/// What an element takes in memory.
int64_t getElementBytes(mlir::Type type);

/// Whether a vector of such elements lies in memory as an array of them does.
bool fitsVector(mlir::Type type);

} // namespace crimp

#endif // CRIMP_LIB_CONVERSION_CRIMPTOLLVM_WINDOWEDOP_H
