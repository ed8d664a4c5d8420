//===- Gradients.h - How much each layer's outputs matter -------*- C++ -*-===//

#ifndef CRIMP_LIB_DIALECT_TFLITE_REQUANTIZE_GRADIENTS_H
#define CRIMP_LIB_DIALECT_TFLITE_REQUANTIZE_GRADIENTS_H

#include "Derivatives.h"
#include "Moments.h"

namespace crimp::tfl {

/// Goes back from the objective, as far as it understands the operators.
class BackwardPass {
public:
  BackwardPass(mlir::func::FuncOp function, llvm::ArrayRef<Layer> layers,
               const Objective &objective, const BufferTable &buffers);

  /// The tensors whose values it needs.
  llvm::SetVector<mlir::Value> getNeeds() const;
  /// For each layer; nothing for one that it does not reach, or that has no
  /// `inputs`.
  std::vector<std::optional<GradientMoments>>
  run(const Activations &activations, llvm::ArrayRef<InputMoments> inputs,
      const Progress &progress) const;

private:
  struct Step {
    mlir::Value output;
    std::optional<std::pair<float, float>> clamp;
    std::optional<size_t> layer;
    llvm::SmallVector<Derivative, 2> derivatives;
  };
  using Visitor =
      llvm::function_ref<void(size_t layer, const Vector &gradient)>;
  void propagate(const Activations &activations, Index sample,
                 std::mt19937 &random, Visitor visit) const;

  mlir::MLIRContext *context;
  llvm::ArrayRef<Layer> layers;
  const Objective &objective;
  /// From the last operator to the first.
  std::vector<Step> steps;
};

} // namespace crimp::tfl

#endif // CRIMP_LIB_DIALECT_TFLITE_REQUANTIZE_GRADIENTS_H
