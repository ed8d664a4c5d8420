//===- Derivatives.h - One step back through an operator --------*- C++ -*-===//

#ifndef CRIMP_LIB_DIALECT_TFLITE_REQUANTIZE_DERIVATIVES_H
#define CRIMP_LIB_DIALECT_TFLITE_REQUANTIZE_DERIVATIVES_H

#include "Activations.h"
#include "Layer.h"

namespace crimp::tfl {

/// Adds what the gradient at an operator's output means for one of its inputs.
struct Derivative {
  mlir::Value input;
  std::function<void(const Vector &gradient, const Activations &activations,
                     Index sample, Vector &sum)>
      add;
  /// The tensor whose values `add` reads, if any.
  mlir::Value reads;
};

/// One for each operand that carries data; nothing if `op` is not understood.
/// `layer` is null unless `op` is one, and must outlive the result.
std::optional<llvm::SmallVector<Derivative, 2>>
getDerivatives(OperatorOp op, const Layer *layer, const BufferTable &buffers);

/// The range that `op` clamps its result to, if it does.
std::optional<std::pair<float, float>> getClamp(OperatorOp op);

} // namespace crimp::tfl

#endif // CRIMP_LIB_DIALECT_TFLITE_REQUANTIZE_DERIVATIVES_H
