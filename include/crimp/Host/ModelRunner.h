//===- ModelRunner.h - Run a TFLite model on a real runtime -----*- C++ -*-===//
//
// The runtimes are those of the Python packages ai-edge-litert and
// tflite-micro.
//
//===----------------------------------------------------------------------===//

#ifndef CRIMP_HOST_MODELRUNNER_H
#define CRIMP_HOST_MODELRUNNER_H

#include "crimp/Host/Npy.h"
#include "crimp/Host/Progress.h"

namespace crimp {

constexpr llvm::StringLiteral kLiteRt = "LiteRT";
constexpr llvm::StringLiteral kTflm = "TensorFlow Lite Micro";

struct RunRequest {
  llvm::ArrayRef<uint8_t> model;
  /// The first of them that loads the model runs it.
  llvm::SmallVector<llvm::StringRef, 2> runtimes;
  /// Each has a first axis of samples.
  llvm::ArrayRef<Array> inputs;
  /// Indices in the main graph; none for its outputs.
  std::vector<int64_t> tensors;
  /// Of each result, for one sample.
  std::vector<ArrayType> types;
  /// Enough for TFLM.
  int64_t arenaBytes = 0;
};

struct RunResult {
  std::string runtime;
  /// Each has a first axis of samples.
  std::vector<Array> tensors;
};

llvm::Expected<RunResult> runModel(const RunRequest &request,
                                   const Progress &progress);

} // namespace crimp

#endif // CRIMP_HOST_MODELRUNNER_H
