//===- Moments.h - Sums over what a layer read ------------------*- C++ -*-===//

#ifndef CRIMP_LIB_DIALECT_TFLITE_REQUANTIZE_MOMENTS_H
#define CRIMP_LIB_DIALECT_TFLITE_REQUANTIZE_MOMENTS_H

#include "Activations.h"
#include "Layer.h"

namespace crimp::tfl {

/// The start and the length of each run of a row's weights within which errors
/// are fed back. A depthwise layer has one for each row instead.
llvm::SmallVector<std::pair<Index, Index>> getRuns(const Layer &layer);

/// The mean patch; zero for a layer with no bias to make up for it.
Eigen::RowVectorXf measureMean(const Layer &layer,
                               const Activations &activations);

/// Of the patches that a layer read, all alike.
struct InputMoments {
  static InputMoments measure(const Layer &layer,
                              const Activations &activations);

  Eigen::RowVectorXf mean;
  /// The lower triangle of the covariance of each run.
  std::vector<Matrix> runs;
};

/// Of the gradient D of a layer's weights over a whole sample. Errors at many
/// positions add up or cancel there, which single patches do not show.
struct GradientMoments {
  explicit GradientMoments(const Layer &layer);

  /// `patches` is centred, and `gradient` is that of the layer's outputs.
  void add(const Layer &layer, const Matrix &patches, const Vector &gradient,
           Index sketchSize, std::mt19937 &random);
  void addScaled(const GradientMoments &other, float factor);

  /// The lower triangle of D D^T, or its diagonal as one column.
  Matrix channels;
  /// That of D^T D for each run, with the bias as a last coordinate.
  std::vector<Matrix> runs;
};

/// A row for each output position of `sample`, less `mean`.
Matrix readPatches(const Layer &layer, const Activations &activations,
                   Index sample, const Eigen::RowVectorXf &mean);

} // namespace crimp::tfl

#endif // CRIMP_LIB_DIALECT_TFLITE_REQUANTIZE_MOMENTS_H
