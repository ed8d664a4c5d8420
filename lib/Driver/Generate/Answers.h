//===- Answers.h - What TFLM gives for a model ------------------*- C++ -*-===//

#ifndef CRIMP_LIB_DRIVER_GENERATE_ANSWERS_H
#define CRIMP_LIB_DRIVER_GENERATE_ANSWERS_H

#include "Lossy/Samples.h"

namespace crimp {

/// Some inputs, and the outputs of TFLM's reference kernels for them. LiteRT
/// stands in for a model of floats that TFLM refuses.
struct Answers {
  /// The inputs are those of a self-test of `layers`, which `model` lowers to.
  static mlir::FailureOr<Answers> forNoise(const Model &model,
                                           mlir::ModuleOp layers, size_t rounds,
                                           const Progress &progress);
  static mlir::FailureOr<Answers> forSamples(const Model &model,
                                             mlir::ModuleOp layers,
                                             Samples samples,
                                             const Progress &progress);

  Samples samples;
  std::vector<Array> outputs;
  std::string runtime;
};

} // namespace crimp

#endif // CRIMP_LIB_DRIVER_GENERATE_ANSWERS_H
