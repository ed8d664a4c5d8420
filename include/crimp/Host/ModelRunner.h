//===- ModelRunner.h - Run a TFLite model on a real runtime -----*- C++ -*-===//
//
// The runtimes are those of the Python packages ai-edge-litert, tflite-micro
// and executorch.
//
//===----------------------------------------------------------------------===//

#ifndef CRIMP_HOST_MODELRUNNER_H
#define CRIMP_HOST_MODELRUNNER_H

#include "crimp/Host/Npy.h"
#include "crimp/Host/Progress.h"
#include "llvm/Support/JSON.h"

namespace crimp {

constexpr llvm::StringLiteral kLiteRt = "LiteRT";
constexpr llvm::StringLiteral kTflm = "TensorFlow Lite Micro";

constexpr llvm::StringLiteral kExecuTorch = "ExecuTorch";

struct RunRequest {
  llvm::ArrayRef<uint8_t> model;
  /// The first of them that loads the model runs it.
  llvm::SmallVector<llvm::StringRef, 2> runtimes;
  /// Each has a first axis of samples.
  llvm::ArrayRef<Array> inputs;
  /// Indices in the main graph; none for its outputs.
  std::vector<int64_t> tensors;
  /// Of each result, for one sample. ExecuTorch states its own.
  std::vector<ArrayType> types;
  /// Enough for TFLM.
  int64_t arenaBytes = 0;
  /// For ExecuTorch: the method, and for each of its arguments either a number
  /// or the dimension order of the next of `inputs`.
  std::string method = {};
  llvm::json::Array arguments = {};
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
