//===- Activations.h - What a model computed, as real numbers ---*- C++ -*-===//

#ifndef CRIMP_LIB_DIALECT_TFLITE_REQUANTIZE_ACTIVATIONS_H
#define CRIMP_LIB_DIALECT_TFLITE_REQUANTIZE_ACTIVATIONS_H

#include "Matrix.h"
#include "crimp/Dialect/TFLite/Requantize/Requantize.h"

#include <random>

namespace crimp::tfl {

class Activations {
public:
  static mlir::FailureOr<Activations>
  sample(mlir::ModuleOp module, llvm::ArrayRef<mlir::Value> tensors,
         const Sampler &sampler);

  Index getSampleCount() const { return sampleCount; }
  /// `count` elements from `start` on.
  void read(mlir::Value tensor, Index sample, Index start, Index count,
            float *to) const;
  Vector get(mlir::Value tensor, Index sample) const;

private:
  struct Tensor {
    Array values;
    float scale = 1;
    float zeroPoint = 0;
  };
  llvm::DenseMap<mlir::Value, Tensor> tensors;
  Index sampleCount = 0;
};

/// What counts as error in a model: the divergence of a softmax, and the
/// relative squared error of any other result.
class Objective {
public:
  explicit Objective(mlir::func::FuncOp function);

  /// The results, or the logits behind them.
  llvm::ArrayRef<mlir::Value> getTensors() const { return tensors; }
  /// Finds the typical size of each, on the original model.
  void calibrate(const Activations &original);

  /// A random vector whose covariance is the error's second derivative with
  /// respect to tensor `index`, where that has `values`.
  Vector getProbe(size_t index, const Vector &values,
                  std::mt19937 &random) const;
  /// The mean error of a changed model, whose own objective is `theirs`.
  double measure(const Activations &original, const Objective &theirs,
                 const Activations &changed) const;

private:
  Matrix getProbabilities(size_t index, const Vector &logits) const;

  llvm::SmallVector<mlir::Value> tensors;
  llvm::SmallVector<bool> areLogits;
  llvm::SmallVector<float> variances;
};

} // namespace crimp::tfl

#endif // CRIMP_LIB_DIALECT_TFLITE_REQUANTIZE_ACTIVATIONS_H
