//===- Samples.h - Inputs for a TFLite model, and its results ---*- C++ -*-===//

#ifndef CRIMP_LIB_DRIVER_LOSSY_SAMPLES_H
#define CRIMP_LIB_DRIVER_LOSSY_SAMPLES_H

#include "Model/Model.h"
#include "crimp/Host/ModelRunner.h"
#include "mlir/Dialect/Func/IR/FuncOps.h"

namespace crimp {

/// An array for each input of a model, of its type, with a first axis of
/// samples.
struct Samples {
  static mlir::FailureOr<Samples> read(const Model &model,
                                       llvm::StringRef path);
  /// `bytes` has `count` samples for each input.
  static mlir::FailureOr<Samples>
  fromBytes(const Model &model, int64_t count,
            std::vector<std::vector<uint8_t>> bytes);

  int64_t size() const { return inputs.front().type.shape.front(); }
  Samples select(llvm::function_ref<bool(int64_t)> isWanted) const;

  /// Gives the main graph's `tensors`, or else its outputs. Those may belong to
  /// any module with the same indices. LiteRT is faster, so TFLM is tried
  /// second, unless `needsTflm`.
  mlir::FailureOr<RunResult> run(const Model &model,
                                 llvm::ArrayRef<mlir::Value> tensors,
                                 bool needsTflm,
                                 const Progress &progress) const;

  /// The same on the first of `runtimes` that loads the model.
  mlir::FailureOr<RunResult> runOn(const Model &model,
                                   llvm::ArrayRef<mlir::Value> tensors,
                                   llvm::ArrayRef<llvm::StringRef> runtimes,
                                   const Progress &progress) const;

  std::vector<Array> inputs;
};

mlir::func::FuncOp getMainGraph(const Model &model);

} // namespace crimp

#endif // CRIMP_LIB_DRIVER_LOSSY_SAMPLES_H
