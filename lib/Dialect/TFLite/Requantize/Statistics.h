//===- Statistics.h - The metrics that a layer is rounded under -*- C++ -*-===//

#ifndef CRIMP_LIB_DIALECT_TFLITE_REQUANTIZE_STATISTICS_H
#define CRIMP_LIB_DIALECT_TFLITE_REQUANTIZE_STATISTICS_H

#include "Moments.h"

namespace crimp::tfl {

struct LayerStatistics {
  /// With no data: neighbouring pixels are alike, and so are the channels after
  /// a ReLU. `importance` is that of the layer's result.
  static LayerStatistics assume(const Layer &layer, const Vector &importance);
  /// Without `gradients`, the error has an arbitrary scale.
  static LayerStatistics
  combine(const Layer &layer, const InputMoments &inputs,
          const std::optional<GradientMoments> &gradients);

  RoundingProblem problem;
  /// As `Layer::write` takes them.
  Matrix meanInputs;
};

} // namespace crimp::tfl

#endif // CRIMP_LIB_DIALECT_TFLITE_REQUANTIZE_STATISTICS_H
