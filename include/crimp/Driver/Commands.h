//===- Commands.h - What the crimp tool can do ------------------*- C++ -*-===//
//
// Errors and warnings are MLIR diagnostics. A command that fails has changed no
// file.
//
//===----------------------------------------------------------------------===//

#ifndef CRIMP_DRIVER_COMMANDS_H
#define CRIMP_DRIVER_COMMANDS_H

#include "crimp/Dialect/TFLite/Transforms/Passes.h"
#include "crimp/Report/Summary.h"

namespace crimp {

struct CompressOptions {
  std::string input;
  std::string output;
  /// Empty to choose by the model.
  std::string target;
  /// Empty for all that the target has.
  std::vector<std::string> codecs;
  tfl::StripLevel strip = tfl::StripLevel::Safe;
  std::string spec;
  std::string emitSpec;
  std::optional<int64_t> maxSize;
  /// Without it, the arena may grow by a third of the bytes saved.
  std::optional<int64_t> maxArena;
  std::optional<double> maxSlowdown;
};

mlir::FailureOr<CompressionSummary> compress(mlir::MLIRContext &context,
                                             const CompressOptions &options);

mlir::LogicalResult decompress(mlir::MLIRContext &context,
                               llvm::StringRef input, llvm::StringRef output);

/// Succeeds if the two models compute the same.
mlir::LogicalResult verify(mlir::MLIRContext &context, llvm::StringRef a,
                           llvm::StringRef b);

mlir::FailureOr<ModelSummary> inspect(mlir::MLIRContext &context,
                                      llvm::StringRef path);

} // namespace crimp

#endif // CRIMP_DRIVER_COMMANDS_H
