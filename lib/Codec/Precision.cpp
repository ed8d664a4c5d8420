//===- Precision.cpp - Float weights in fewer bits ------------------------===//

#include "crimp/Codec/Precision.h"

#include "Writers.h"
#include "crimp/Codec/Internal/Metric.h"
#include "llvm/ADT/SmallVector.h"
#include "llvm/ADT/bit.h"

#include <array>
#include <optional>

using namespace crimp;
using namespace crimp::rounding;

/// A group of zeros needs a scale too, and kernels refuse a subnormal one.
constexpr float kSmallestScale = 1e-30F;
/// The share of the mean that is added to each input's square. It keeps inputs
/// that were rare among the samples from counting for nothing.
constexpr float kDamping = 0.02F;

llvm::StringRef crimp::stringifyPrecision(Precision precision) {
  return std::array{"fp32", "fp16", "int8", "int4"}[size_t(precision)];
}

static Matrix copyRows(FloatRows rows, Index start, Index count) {
  Matrix matrix(count, rows.columns);
  std::memcpy(matrix.data(), &rows.bytes[start * rows.columns * sizeof(float)],
              matrix.size() * sizeof(float));
  return matrix;
}

int64_t Grid::getBytes(FloatRows weights) const {
  int64_t bytes = int64_t(weights.bytes.size()) >> unsigned(precision);
  if (precision < Precision::Int8)
    return bytes;
  int64_t scales = weights.size() / (group ? group : weights.columns);
  return bytes + (scales * (hasBf16Scales ? 2 : 4));
}

InputProducts::InputProducts(FloatRows inputs)
    : means(inputs.columns * inputs.columns) {
  Matrix samples = copyRows(inputs, 0, inputs.countRows());
  Matrix lower = Matrix::Zero(inputs.columns, inputs.columns);
  lower.selfadjointView<Eigen::Lower>().rankUpdate(samples.transpose(),
                                                   1 / float(samples.rows()));
  lower.diagonal().array() +=
      std::max(kDamping * lower.diagonal().mean(), kSmallestScale);
  Eigen::Map<Matrix>(means.data(), inputs.columns, inputs.columns) =
      lower.selfadjointView<Eigen::Lower>();
}

std::vector<uint8_t> Narrowed::packNibbles(int offset, bool firstIsHigh) const {
  std::vector<uint8_t> packed((values.size() + 1) / 2);
  for (size_t i = 0; i < values.size(); ++i)
    packed[i / 2] |= ((values[i] + offset) & 15)
                     << ((i % 2 == 0) == firstIsHigh ? 4 : 0);
  return packed;
}

std::vector<uint8_t> Narrowed::getScaleBytes() const {
  const size_t size = grid.hasBf16Scales ? 2 : 4;
  std::vector<uint8_t> bytes;
  for (float scale : scales)
    appendLittleEndian(
        bytes, llvm::bit_cast<uint32_t>(scale) >> (32 - (8 * size)), size);
  return bytes;
}

namespace {
/// Rounds a matrix a few rows at a time, and adds them to a result.
class RowRounder {
public:
  RowRounder(Narrowed &result, FloatRows weights, const InputProducts *inputs);

  /// Returns what the rounded rows stand for.
  Matrix round(const Matrix &rows);
  /// The sum of the squares of `rows`, or of their products with the inputs.
  double measure(const Matrix &rows) const;

private:
  using Row = Eigen::Array<float, 1, Eigen::Dynamic>;
  using Run = Eigen::Ref<const Row>;
  float chooseScale(const Run &weights, const Run &cost) const;
  void balance(const Row &wanted, Row &levels, Index start, Index stride) const;
  Matrix roundToHalves(const Matrix &rows);

  Narrowed &result;
  const Grid grid;
  const Index taps;
  const LevelRange range;
  Matrix products;
  Row importance;
  std::optional<Metric> feedback;
};
} // namespace

RowRounder::RowRounder(Narrowed &result, FloatRows weights,
                       const InputProducts *inputs)
    : result(result), grid(result.grid), taps(weights.taps),
      range(grid.precision == Precision::Int4 ? LevelRange{-8, 7}
                                              : LevelRange{-127, 127}) {
  const Index columns = weights.columns;
  importance.setOnes(columns);
  if (!inputs)
    return;
  products = Eigen::Map<const Matrix>(inputs->means.data(), columns, columns);
  importance = products.diagonal().transpose();
  if (grid.precision == Precision::Int4)
    feedback = Metric::factor(products);
}

double RowRounder::measure(const Matrix &rows) const {
  if (products.size() == 0)
    return rows.cast<double>().squaredNorm();
  return (rows * products).cwiseProduct(rows).cast<double>().sum();
}

/// With so few levels as 4 bits have, it pays to clip the largest weights.
float RowRounder::chooseScale(const Run &weights, const Run &cost) const {
  const float whole =
      std::max({weights.maxCoeff() / range.highest,
                weights.minCoeff() / range.lowest, kSmallestScale});
  if (grid.precision != Precision::Int4)
    return whole;
  float best = whole;
  float least = INFINITY;
  for (int percent = 108; percent >= 60; percent -= 3) {
    float scale = whole * float(percent) / 100;
    if (grid.hasBf16Scales)
      scale = float(Eigen::bfloat16(scale));
    auto levels = (weights / scale).max(range.lowest).min(range.highest).rint();
    float error = (cost * (weights - (scale * levels)).square()).sum();
    if (!(error >= least)) {
      least = error;
      best = scale;
    }
  }
  return best;
}

/// Rounds a few of the levels at `start` and every `stride` the other way, so
/// that their errors sum to less than half a step. Inputs are mostly positive,
/// and alike at neighbouring positions, so such errors cancel.
void RowRounder::balance(const Row &wanted, Row &levels, Index start,
                         Index stride) const {
  float excess = 0;
  for (Index i = start; i < levels.size(); i += stride)
    excess += levels[i] - wanted[i];
  const float change = excess > 0 ? -1 : 1;
  llvm::SmallVector<std::pair<float, Index>, 16> candidates;
  for (Index i = start; i < levels.size(); i += stride)
    if (float level = levels[i] + change;
        level >= range.lowest && level <= range.highest)
      candidates.emplace_back(std::abs(level - wanted[i]), i);
  auto *end =
      candidates.begin() +
      std::min<size_t>(std::lround(std::abs(excess)), candidates.size());
  std::partial_sort(candidates.begin(), end, candidates.end());
  for (auto [cost, i] : llvm::make_range(candidates.begin(), end))
    levels[i] += change;
}

Matrix RowRounder::roundToHalves(const Matrix &rows) {
  Matrix rounded = rows;
  for (float &value : rounded.reshaped<Eigen::RowMajor>()) {
    Eigen::half half(value);
    appendLittleEndian(result.values, Eigen::numext::bit_cast<uint16_t>(half),
                       2);
    value = float(half);
  }
  return rounded;
}

Matrix RowRounder::round(const Matrix &rows) {
  if (grid.precision == Precision::Fp16)
    return roundToHalves(rows);
  const Index columns = rows.cols();
  const Index group = grid.group ? grid.group : columns;
  Matrix rounded(rows.rows(), columns);
  Row steps(columns);
  Row levels(columns);
  for (Index row = 0; row < rows.rows(); ++row) {
    auto weights = rows.row(row).array();
    for (Index start = 0; start < columns; start += group)
      steps.segment(start, group)
          .setConstant(result.scales.emplace_back(
              chooseScale(weights.segment(start, group),
                          importance.segment(start, group))));
    if (feedback)
      roundRun(
          rows.row(row).data(), [&](Index column) { return steps[column]; },
          range, *feedback, levels.data());
    else
      levels = (weights / steps).max(range.lowest).min(range.highest).rint();
    if (!feedback && !grid.group) {
      Row wanted = weights / steps;
      for (Index channel = 0; taps > 1 && channel < columns / taps; ++channel)
        balance(wanted, levels, channel, columns / taps);
      balance(wanted, levels, 0, 1);
    }
    for (float level : levels)
      result.values.push_back(uint8_t(int8_t(level)));
    rounded.row(row) = levels * steps;
  }
  return rounded;
}

Narrowed crimp::narrow(FloatRows weights, Grid grid,
                       const InputProducts *inputs) {
  constexpr Index rowsAtOnce = 64;
  Narrowed result{grid, {}, {}};
  RowRounder rounder(result, weights, inputs);
  double whole = 0;
  for (Index start = 0; start < weights.countRows(); start += rowsAtOnce) {
    Matrix rows = copyRows(weights, start,
                           std::min(rowsAtOnce, weights.countRows() - start));
    if (!rows.allFinite())
      return {grid, {}, {}, INFINITY};
    result.error += rounder.measure(rows - rounder.round(rows));
    whole += rounder.measure(rows);
  }
  result.error /= whole > 0 ? whole : 1;
  if (std::isnan(result.error))
    result.error = INFINITY;
  return result;
}
