//===- Metric.cpp - What a rounding error costs ---------------------------===//

#include "crimp/Codec/Internal/Metric.h"

#include "llvm/ADT/STLExtras.h"

#include <Eigen/Cholesky>
#include <numeric>

using namespace crimp::rounding;

Metric Metric::diagonal(const Vector &weights) {
  Metric metric{std::vector<Index>(weights.size()), {}, weights};
  std::iota(metric.order.begin(), metric.order.end(), 0);
  return metric;
}

/// Finds form = V diag(cost) V^T with V unit upper triangular, which is a
/// Cholesky factorization from the last coordinate backwards.
Metric Metric::factor(const Matrix &form) {
  Metric metric = diagonal(form.diagonal());
  llvm::stable_sort(metric.order,
                    [&](Index a, Index b) { return form(a, a) > form(b, b); });
  const Index size = form.rows();
  Eigen::MatrixXd backwards(size, size);
  for (Index j = 0; j < size; ++j) {
    for (Index i = 0; i < size; ++i) {
      auto [column, row] =
          std::minmax(metric.order[size - 1 - i], metric.order[size - 1 - j]);
      backwards(i, j) = form(row, column);
    }
  }
  Eigen::LLT<Eigen::MatrixXd> cholesky(backwards);
  if (cholesky.info() != Eigen::Success)
    return diagonal(form.diagonal());

  Eigen::MatrixXd upper = Eigen::MatrixXd(cholesky.matrixL()).reverse();
  metric.cost = upper.diagonal().array().square().cast<float>();
  metric.feedback =
      (upper.array().rowwise() / upper.diagonal().transpose().array())
          .cast<float>();
  return metric;
}
