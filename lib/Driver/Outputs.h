//===- Outputs.h - What a model gives on samples, to compare ----*- C++ -*-===//

#ifndef CRIMP_LIB_DRIVER_OUTPUTS_H
#define CRIMP_LIB_DRIVER_OUTPUTS_H

#include "Samples.h"
#include "crimp/Report/Summary.h"

namespace crimp {

class Outputs {
public:
  static mlir::FailureOr<Outputs> compute(const Model &model,
                                          const Samples &samples,
                                          bool needsTflm,
                                          const Progress &progress);

  /// `other` must have the same shapes.
  Fidelity compare(const Outputs &other) const;
  /// The class that each row of the first output chooses.
  std::vector<int64_t> getChoices() const {
    return choose(values.front(), getThreshold());
  }
  int64_t getClassCount() const { return classCount; }

private:
  double getThreshold() const;
  std::vector<int64_t> choose(llvm::ArrayRef<float> scores,
                              double threshold) const;

  std::string runtime;
  int64_t sampleCount = 0;
  int64_t classCount = 1;
  /// As real numbers.
  std::vector<std::vector<float>> values;
};

} // namespace crimp

#endif // CRIMP_LIB_DRIVER_OUTPUTS_H
