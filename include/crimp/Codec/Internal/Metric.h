//===- Metric.h - What a rounding error costs -------------------*- C++ -*-===//

#ifndef CRIMP_CODEC_INTERNAL_METRIC_H
#define CRIMP_CODEC_INTERNAL_METRIC_H

#include <Eigen/Core>

#include <algorithm>
#include <cmath>
#include <vector>

namespace crimp::rounding {

using Eigen::Index;
using Matrix =
    Eigen::Matrix<float, Eigen::Dynamic, Eigen::Dynamic, Eigen::RowMajor>;
using Vector = Eigen::VectorXf;

/// A positive definite form, factored so that an error in one coordinate can be
/// made up for in those that are rounded after it.
struct Metric {
  /// Reads the lower triangle.
  static Metric factor(const Matrix &form);
  static Metric diagonal(const Vector &weights);

  /// The coordinates, those that matter most first. What follows goes by it.
  std::vector<Index> order;
  /// How much of each error goes to each later coordinate; empty for none.
  Matrix feedback;
  /// What the square of the error that then remains costs.
  Vector cost;
};

struct LevelRange {
  float lowest;
  float highest;
};

/// Rounds `wanted` into `levels`, each a multiple of `getStep(column)`. Returns
/// the cost of what is left over.
template <typename GetStep>
double roundRun(const float *wanted, GetStep getStep, LevelRange range,
                const Metric &metric, float *levels) {
  const Index size = metric.cost.size();
  Eigen::RowVectorXf owed = Eigen::RowVectorXf::Zero(size);
  double cost = 0;
  for (Index k = 0; k < size; ++k) {
    Index column = metric.order[k];
    float step = getStep(column);
    float level = std::nearbyint(std::clamp((wanted[column] + owed[k]) / step,
                                            range.lowest, range.highest));
    levels[column] = level;
    float error = wanted[column] - (level * step);
    cost += double(metric.cost[k]) * (error + owed[k]) * (error + owed[k]);
    if (metric.feedback.size() != 0)
      owed.tail(size - k) += error * metric.feedback.row(k).tail(size - k);
  }
  return cost;
}

} // namespace crimp::rounding

#endif // CRIMP_CODEC_INTERNAL_METRIC_H
