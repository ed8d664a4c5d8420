//===- Statistics.h - The metrics that a layer is rounded under -*- C++ -*-===//

#ifndef CRIMP_LIB_DIALECT_TFLITE_REQUANTIZE_STATISTICS_H
#define CRIMP_LIB_DIALECT_TFLITE_REQUANTIZE_STATISTICS_H

#include "Gradients.h"

namespace crimp::tfl {

struct LayerStatistics {
  /// With no data: neighbouring pixels are alike, and so are the channels after
  /// a ReLU. Every layer matters as much as any other.
  static LayerStatistics assume(const Layer &layer);
  /// Without `sensitivity`, the error has an arbitrary scale.
  static LayerStatistics measure(const Layer &layer,
                                 const Activations &activations,
                                 const std::optional<Sensitivity> &sensitivity);

  RoundingProblem problem;
  /// As `Layer::write` takes them.
  Matrix meanInputs;
};

} // namespace crimp::tfl

#endif // CRIMP_LIB_DIALECT_TFLITE_REQUANTIZE_STATISTICS_H
