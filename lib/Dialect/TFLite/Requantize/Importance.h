//===- Importance.h - What matters, guessed without data --------*- C++ -*-===//

#ifndef CRIMP_LIB_DIALECT_TFLITE_REQUANTIZE_IMPORTANCE_H
#define CRIMP_LIB_DIALECT_TFLITE_REQUANTIZE_IMPORTANCE_H

#include "Layer.h"

namespace crimp::tfl {

/// How much of a function's results flows through each channel of each tensor,
/// judged by the weights that read it and by the ranges of what is added to it.
class Importance {
public:
  Importance(mlir::func::FuncOp function, llvm::ArrayRef<Layer> layers);

  /// A share for each channel. They add up to at most 1, and none is zero.
  Vector get(mlir::Value tensor) const;

private:
  /// Gives `tensor` a further `share`, split in proportion to `channels` if
  /// those are its own.
  void add(mlir::Value tensor, float share, const Vector &channels);

  llvm::DenseMap<mlir::Value, Vector> shares;
};

} // namespace crimp::tfl

#endif // CRIMP_LIB_DIALECT_TFLITE_REQUANTIZE_IMPORTANCE_H
