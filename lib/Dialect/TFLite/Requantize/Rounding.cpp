//===- Rounding.cpp - Rounding with error feedback ------------------------===//

#include "Rounding.h"

#include "crimp/Codec/Huffman.h"
#include "llvm/ADT/STLExtras.h"

using namespace crimp;
using namespace crimp::tfl;

/// A quarter of a bit for each weight.
constexpr double kRung = 1.19;
/// Huffman spends a bit on every weight, so more zeros than this save next to
/// nothing, while the layer dies.
constexpr double kMostZeros = 0.85;

double crimp::tfl::countHuffmanBits(const Matrix &levels) {
  std::vector<uint8_t> bytes(levels.size());
  for (Index i = 0; i < levels.size(); ++i)
    bytes[i] = uint8_t(int8_t(levels.data()[i]));
  Histogram histogram(TensorView{bytes, {bytes.size(), 1, 1, 0, {}}});
  HuffmanCode code(histogram);
  return double(*code.countBits(histogram) + (8 * code.getAncillarySize()));
}

Rounded RoundingProblem::round(Vector steps) const {
  Rounded result{Matrix(weights.rows(), weights.cols()), std::move(steps)};
  Matrix errors(weights.rows(), weights.cols());
  Eigen::RowVectorXf wanted;
  for (Index k = 0; k < weights.rows(); ++k) {
    Index row = rows.order[k];
    wanted = weights.row(row);
    for (Index earlier = 0; earlier < k && rows.feedback.size() != 0; ++earlier)
      wanted += rows.feedback(earlier, k) * errors.row(earlier);

    Index start = 0;
    for (const Metric &metric : rowsAreApart ? llvm::ArrayRef(columns[row])
                                             : llvm::ArrayRef(columns)) {
      result.error +=
          0.5 * rows.cost[k] *
          rounding::roundRun(
              &wanted[start], [&](Index) { return result.steps[row]; },
              {-127, 127}, metric, &result.levels(row, start));
      start += metric.cost.size();
    }
    errors.row(k) =
        weights.row(row) - (result.steps[row] * result.levels.row(row));
  }
  result.bits = countHuffmanBits(result.levels);
  return result;
}

/// The error of a row then grows with `coarseness` alike in all of them.
Vector RoundingProblem::getSteps(double coarseness) const {
  double shared = 0;
  for (const Metric &metric : columns)
    shared += metric.cost.sum() / double(weights.cols());
  Vector sensitivity(weights.rows());
  for (auto [k, row] : llvm::enumerate(rows.order))
    sensitivity[row] =
        rows.cost[Index(k)] *
        (rowsAreApart ? columns[row].cost.mean() : float(shared));
  Vector largest = weights.cwiseAbs().rowwise().maxCoeff();
  Vector smallest = smallestSteps;
  if (hasOneStep) {
    sensitivity.setConstant(sensitivity.mean());
    largest.setConstant(largest.maxCoeff());
    smallest.setConstant(smallest.maxCoeff());
  }
  return (float(coarseness) * sensitivity.array().rsqrt())
      .min(2.5F * largest.array())
      .max(smallest.array());
}

std::optional<Rounded> RoundingProblem::solve(double price,
                                              double exactBits) const {
  auto getTotal = [&](const Rounded &rounded) {
    return rounded.error + (price * rounded.bits);
  };
  auto countZeros = [](const Matrix &values) {
    return double((values.array() == 0).count());
  };
  const double mostZeros = (kMostZeros * double(weights.size())) +
                           ((1 - kMostZeros) * countZeros(weights));

  // Where steps are fine, this is the optimum. Coarser ones may do better.
  double coarseness = std::sqrt(12 * price / std::log(2));
  Rounded best = round(getSteps(coarseness));
  if (countZeros(best.levels) > mostZeros) {
    // Find the coarsest step that leaves the layer alive.
    double alive = coarseness / 4096;
    best = round(getSteps(alive));
    for (double dead = coarseness; dead > 1.03 * alive;) {
      double middle = std::sqrt(alive * dead);
      Rounded trial = round(getSteps(middle));
      bool isDead = countZeros(trial.levels) > mostZeros;
      (isDead ? dead : alive) = middle;
      if (!isDead)
        best = std::move(trial);
    }
  } else {
    while (true) {
      Rounded next = round(getSteps(coarseness *= kRung));
      if (!(getTotal(next) < getTotal(best)) ||
          countZeros(next.levels) > mostZeros)
        break;
      best = std::move(next);
    }
  }
  return getTotal(best) < price * exactBits ? std::optional(std::move(best))
                                            : std::nullopt;
}
