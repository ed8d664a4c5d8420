//===- Requantize.h - Coarser int8 weights, with no retraining --*- C++ -*-===//

#ifndef CRIMP_DIALECT_TFLITE_REQUANTIZE_REQUANTIZE_H
#define CRIMP_DIALECT_TFLITE_REQUANTIZE_REQUANTIZE_H

#include "crimp/Dialect/Crimp/Transforms/Approximation.h"
#include "crimp/Host/Npy.h"
#include "crimp/Host/Progress.h"
#include "mlir/Pass/Pass.h"

namespace crimp::tfl {

#define GEN_PASS_DECL
#define GEN_PASS_REGISTRATION
#include "crimp/Dialect/TFLite/Requantize/Passes.h.inc"

/// Runs a model on the calibration inputs, on a real runtime. Gives each of the
/// main graph's `tensors`, with a first axis of samples.
using Sampler = std::function<mlir::FailureOr<std::vector<Array>>(
    mlir::ModuleOp module, llvm::ArrayRef<mlir::Value> tensors)>;

/// For int8 convolutions and fully connected layers. It assumes the same
/// statistics of every model.
std::unique_ptr<Approximation> createRequantizer(mlir::ModuleOp module);

/// The same, with statistics that it measures. Null after an error.
std::unique_ptr<Approximation> createRequantizer(mlir::ModuleOp module,
                                                 Sampler sample,
                                                 const Progress &progress);

} // namespace crimp::tfl

#endif // CRIMP_DIALECT_TFLITE_REQUANTIZE_REQUANTIZE_H
