//===- Samples.h - Inputs for a TFLite model, and its results ---*- C++ -*-===//

#ifndef CRIMP_LIB_DRIVER_LOSSY_SAMPLES_H
#define CRIMP_LIB_DRIVER_LOSSY_SAMPLES_H

#include "Lossy/Ports.h"
#include "crimp/Host/ModelRunner.h"

namespace crimp {

/// Opens the error for a model that no runtime runs. Their reasons follow.
constexpr llvm::StringLiteral kCannotRun = "cannot run it: ";

/// An array for each input of a model, of its type, with a first axis of
/// samples.
struct Samples {
  static mlir::FailureOr<Samples> read(const Model &model,
                                       llvm::StringRef path);
  /// `bytes` has `count` samples for each input.
  static mlir::FailureOr<Samples>
  fromBytes(const Model &model, int64_t count,
            std::vector<std::vector<uint8_t>> bytes);

  /// Seeded noise. Nothing if `graph` has no inputs, or one of an unusual type.
  static std::optional<Samples> makeUp(mlir::func::FuncOp graph, int64_t count);

  int64_t size() const { return inputs.front().type.shape.front(); }
  Samples select(llvm::function_ref<bool(int64_t)> isWanted) const;
  /// Four fifths to learn from, and the rest. Both are spread out, since files
  /// are often sorted by class.
  std::pair<Samples, Samples> holdSomeBack() const;
  /// Spread out too, and at least one.
  Samples selectAtMost(int64_t count) const;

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
  /// The method of a program that they are for; empty for the main one.
  std::string method = {};
};

} // namespace crimp

#endif // CRIMP_LIB_DRIVER_LOSSY_SAMPLES_H
