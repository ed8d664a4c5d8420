//===- Commands.h - What the crimp tool can do ------------------*- C++ -*-===//
//
// Errors and warnings are MLIR diagnostics. A command that fails has changed no
// file.
//
//===----------------------------------------------------------------------===//

#ifndef CRIMP_DRIVER_COMMANDS_H
#define CRIMP_DRIVER_COMMANDS_H

#include "crimp/Codec/Precision.h"
#include "crimp/Dialect/ExecuTorch/Transforms/Passes.h"
#include "crimp/Dialect/TFLite/Transforms/Passes.h"
#include "crimp/Host/Progress.h"
#include "crimp/Report/Summary.h"

namespace crimp {

struct CompressOptions {
  std::string input;
  /// Empty for a file beside the input, named after it and its format.
  std::string output;
  /// Empty to choose by the model.
  std::string target;
  /// Empty for all that the target has.
  std::vector<std::string> codecs;
  /// Without it, a TFLite model is stripped of what is safe.
  std::optional<tfl::StripLevel> strip;
  std::string spec;
  std::string emitSpec;
  std::optional<int64_t> maxSize;
  /// Without it, the arena may grow by a third of what decoding saves.
  std::optional<int64_t> maxArena;
  std::optional<double> maxSlowdown;
  /// A page for the report.
  std::string html;

  /// Allows weights to change, as far as `maxSize` or `minAgreement` asks.
  bool lossy = false;
  /// A .npy or .npz file of inputs.
  std::string calibration;
  std::optional<double> minAgreement;
  bool sweep = false;
  Progress progress;

  /// The processor that arena and time are estimated for; empty for the host.
  std::string device = {};
  /// Kernels that cost no flash, since the firmware links them anyway.
  bool firmwareHasDecode = false;
  bool firmwareHasConcatenation = false;
  /// With `lossy`: that of float weights, or with `maxSize` the narrowest.
  std::optional<Precision> precision = std::nullopt;
  /// Those of a program that is narrowed. The output then gets one too.
  std::vector<std::string> dataFiles = {};
};

mlir::FailureOr<CompressionSummary> compress(mlir::MLIRContext &context,
                                             CompressOptions options);

mlir::LogicalResult decompress(mlir::MLIRContext &context,
                               llvm::StringRef input, llvm::StringRef output);

struct PackOptions {
  std::vector<std::string> inputs;
  /// A file; with `externalData`, also a folder.
  std::string output;
  std::string externalData;
  et::SetLayoutPassOptions layout;
  /// In a const-loader blob, store equal constants under each of their names.
  bool keepNames = false;
  /// Gets an output's path, the bytes written so far, and its size.
  std::function<void(llvm::StringRef, uint64_t, uint64_t)> progress;
  /// Drops the keys of an `externalData` that exists, which are otherwise kept.
  bool replace = false;
};

mlir::FailureOr<PackSummary> pack(mlir::MLIRContext &context,
                                  const PackOptions &options);

/// Succeeds if the two models compute the same. `dataFiles` hold what programs
/// keep outside.
mlir::LogicalResult verify(mlir::MLIRContext &context, llvm::StringRef a,
                           llvm::StringRef b,
                           llvm::ArrayRef<std::string> dataFiles = {});

struct ComparisonOptions {
  std::string a;
  std::string b;
  /// A .npy or .npz file.
  std::string inputs;
  /// Empty if there are none.
  std::string labels;
  Progress progress;
  std::vector<std::string> dataFiles = {};
};

/// Runs two models on a real runtime.
mlir::FailureOr<Fidelity> compareOnInputs(mlir::MLIRContext &context,
                                          const ComparisonOptions &options);

mlir::FailureOr<ModelSummary> inspect(mlir::MLIRContext &context,
                                      llvm::StringRef path);
/// The same, with the arena and the time of TFLM on `device`.
mlir::FailureOr<ModelSummary> inspectOn(mlir::MLIRContext &context,
                                        llvm::StringRef path,
                                        llvm::StringRef device);

} // namespace crimp

#endif // CRIMP_DRIVER_COMMANDS_H
