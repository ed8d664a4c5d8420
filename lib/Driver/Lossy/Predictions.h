//===- Predictions.h - What a model gives on samples ------------*- C++ -*-===//

#ifndef CRIMP_LIB_DRIVER_LOSSY_PREDICTIONS_H
#define CRIMP_LIB_DRIVER_LOSSY_PREDICTIONS_H

#include "Lossy/Samples.h"
#include "crimp/Report/Summary.h"

namespace crimp {

/// The outputs of one model on a set of samples.
class Predictions {
public:
  static mlir::FailureOr<Predictions> compute(const Model &model,
                                              const Samples &samples,
                                              bool needsTflm,
                                              const Progress &progress);

  /// Kernels round differently, so `other` must come from the same runtime. It
  /// must also have the same shapes.
  Fidelity compare(const Predictions &other) const;
  bool hasShapesOf(const Predictions &other) const;
  bool isFromTflm() const { return runtime == kTflm; }
  /// Whether some output chooses alike for every sample, so that a model which
  /// ignored its input would agree.
  bool isMonotonous() const;

  struct Scores {
    /// The rows of every sample, end to end and dequantized.
    std::vector<float> values;
    int64_t classCount = 1;

    /// The class of each row, as `judge` would read a lone score.
    std::vector<int64_t> choose(const Scores &judge) const;
    std::vector<int64_t> choose() const { return choose(*this); }
  };
  const Scores &getFirst() const { return scores.front(); }

private:
  std::string runtime;
  int64_t sampleCount = 0;
  std::vector<Scores> scores;
};

double getShareEqual(llvm::ArrayRef<int64_t> a, llvm::ArrayRef<int64_t> b);

} // namespace crimp

#endif // CRIMP_LIB_DRIVER_LOSSY_PREDICTIONS_H
