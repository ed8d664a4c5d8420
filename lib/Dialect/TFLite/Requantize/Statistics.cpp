//===- Statistics.cpp - The metrics that a layer is rounded under ---------===//

#include "Statistics.h"

using namespace mlir;
using namespace crimp;
using namespace crimp::tfl;

/// Longer rows are cut into runs, between which no error is passed.
constexpr Index kLongestRun = 2048;

/// The start and the length of each run of columns.
static SmallVector<std::pair<Index, Index>> getRuns(const Layer &layer) {
  const Index columns = layer.weights.cols();
  const Index count = llvm::divideCeilSigned(columns, kLongestRun);
  SmallVector<std::pair<Index, Index>> runs;
  for (Index i = 0; i < count; ++i)
    runs.emplace_back(i * columns / count,
                      ((i + 1) * columns / count) - (i * columns / count));
  return runs;
}

static RoundingProblem startProblem(const Layer &layer) {
  RoundingProblem problem;
  problem.weights = layer.weights;
  problem.smallestSteps = layer.scales.cwiseMax(
      layer.weights.cwiseAbs().rowwise().maxCoeff() / 127);
  problem.hasOneStep = !layer.isPerChannel;
  problem.rowsAreApart = layer.isDepthwise();
  // Training tends to make each channel matter in proportion to its own range.
  Vector relative = layer.scales / layer.scales.maxCoeff();
  problem.rows =
      Metric::diagonal(relative.cwiseMax(1e-4F).array().square().inverse());
  return problem;
}

//===----------------------------------------------------------------------===//
// With no data
//===----------------------------------------------------------------------===//

static Matrix getPriorCovariance(const Layer &layer, Index start, Index size) {
  const float neighbourCorrelation = 0.7F;
  const float noise = 0.05F;
  // The mean of what a ReLU gives is far from zero.
  Value input = OperatorOp(layer.op).getInput(0);
  const float common =
      input.getDefiningOp() && getScaleAndZeroPoint(input).second == -128 ? 0.5F
                                                                          : 0;
  const Index depth = layer.isDepthwise() ? 1 : layer.depth;
  const Index width = layer.window.getWidth();
  Matrix form = Matrix::Constant(size, size, common);
  for (Index i = 0; i < size; ++i) {
    form(i, i) += noise;
    for (Index j = i; j >= 0; j -= depth) {
      Index a = (start + i) / depth;
      Index b = (start + j) / depth;
      form(i, j) += std::pow(neighbourCorrelation,
                             float(std::abs((a / width) - (b / width)) +
                                   std::abs((a % width) - (b % width))));
    }
  }
  return form;
}

LayerStatistics LayerStatistics::assume(const Layer &layer) {
  RoundingProblem problem = startProblem(layer);
  if (layer.isDepthwise())
    problem.columns.assign(
        layer.weights.rows(),
        Metric::factor(getPriorCovariance(layer, 0, layer.weights.cols())));
  else
    for (auto [start, size] : getRuns(layer))
      problem.columns.push_back(
          Metric::factor(getPriorCovariance(layer, start, size)));
  float whole = problem.rows.cost.dot(layer.weights.rowwise().squaredNorm());
  problem.rows.cost /= std::max(whole, 1e-20F);
  return {std::move(problem), {}};
}

//===----------------------------------------------------------------------===//
// With calibration
//===----------------------------------------------------------------------===//

namespace {
/// A random choice of the patches that a layer read, each with a weight.
class Patches {
public:
  Patches(const Layer &layer, const Activations &activations,
          const std::optional<Sensitivity> &sensitivity)
      : layer(layer), activations(activations) {
    const Index total =
        activations.getSampleCount() * layer.window.getPositions();
    const Index wanted = std::max<Index>(
        12800, 20 * std::min(layer.weights.cols(), kLongestRun));
    std::mt19937_64 random(total);
    for (Index i = 0; i < total; ++i)
      if (Index(random() % total) < wanted)
        chosen.push_back(i);

    const float gradientShare = 0.7F;
    weights.setConstant(Index(chosen.size()), 1 - gradientShare);
    const float mean = sensitivity ? sensitivity->positions.mean() : 0;
    for (Index i = 0; sensitivity && i < weights.size(); ++i)
      weights[i] +=
          gradientShare * sensitivity->positions.data()[chosen[i]] / mean;
    weights /= weights.sum();
  }

  /// Calls `visit(patches, weights)` on a few at a time, a patch in each row.
  template <typename Visit>
  void forEach(Visit visit) const {
    constexpr Index chunk = 512;
    const Window &window = layer.window;
    Value input = OperatorOp(layer.op).getInput(0);
    Matrix patches;
    for (Index start = 0; start < weights.size(); start += chunk) {
      patches.setZero(std::min(chunk, weights.size() - start),
                      window.getTaps() * layer.depth);
      for (Index i = 0; i < patches.rows(); ++i) {
        auto [sample, position] =
            std::div(chosen[start + i], window.getPositions());
        for (Index tap = 0; tap < window.getTaps(); ++tap)
          if (Index pixel = window.getPixel(position, tap); pixel >= 0)
            activations.read(input, sample, pixel * layer.depth, layer.depth,
                             &patches(i, tap * layer.depth));
      }
      visit(patches, weights.segment(start, patches.rows()));
    }
  }

  Index size() const { return weights.size(); }

private:
  const Layer &layer;
  const Activations &activations;
  std::vector<Index> chosen;
  Vector weights;
};
} // namespace

/// The covariance about `mean` of each run, or of each input channel's taps.
static std::vector<Matrix> measureCovariances(const Layer &layer,
                                              const Patches &all,
                                              const Eigen::RowVectorXf &mean) {
  const Index taps = layer.window.getTaps();
  SmallVector<std::pair<Index, Index>> runs = getRuns(layer);
  if (layer.isDepthwise())
    runs.assign(layer.depth, {0, taps});
  std::vector<Matrix> forms;
  for (Index size : llvm::make_second_range(runs))
    forms.emplace_back(Matrix::Zero(size, size));

  Matrix part;
  all.forEach([&](Matrix &patches, const Vector &weights) {
    patches.rowwise() -= mean;
    patches.array().colwise() *= weights.array().sqrt();
    for (auto [index, form] : llvm::enumerate(forms)) {
      if (layer.isDepthwise())
        part =
            patches(Eigen::all, Eigen::seqN(Index(index), taps, layer.depth));
      else
        part = patches.middleCols(runs[index].first, runs[index].second);
      Eigen::Map<const Matrix> rows(part.data(), part.rows(), part.cols());
      form.template selfadjointView<Eigen::Lower>().rankUpdate(
          rows.transpose());
    }
  });
  return forms;
}

/// Few samples leave directions unseen, so the form is drawn to its diagonal.
static Metric factorChannels(Matrix channels) {
  bool isDiagonal = channels.cols() == 1;
  Vector diagonal =
      isDiagonal ? Vector(channels.col(0)) : Vector(channels.diagonal());
  diagonal = ((1 + 0.1F) * diagonal.array()) + (0.05F * diagonal.mean());
  if (isDiagonal)
    return Metric::diagonal(diagonal);
  channels.diagonal() = diagonal;
  return Metric::factor(channels);
}

LayerStatistics
LayerStatistics::measure(const Layer &layer, const Activations &activations,
                         const std::optional<Sensitivity> &sensitivity) {
  Patches all(layer, activations, sensitivity);
  // Only a bias can make up for the mean.
  Eigen::RowVectorXf mean =
      Eigen::RowVectorXf::Zero(layer.window.getTaps() * layer.depth);
  if (layer.bias.size() != 0)
    all.forEach([&](const Matrix &patches, const Vector &weights) {
      for (Index i = 0; i < patches.rows(); ++i)
        mean += weights[i] * patches.row(i);
    });
  std::vector<Matrix> forms = measureCovariances(layer, all, mean);

  // Rounding gives every input some variance, even one that never changed.
  double variance = layer.inputScale * layer.inputScale / 12;
  for (const Matrix &form : forms)
    variance += form.diagonal().mean() / double(forms.size());
  const double damping = all.size() < 4 * forms.front().rows() ? 0.1F : 0.01F;

  LayerStatistics result{startProblem(layer), mean};
  for (Matrix &form : forms) {
    form.diagonal().array() += float(damping * variance);
    result.problem.columns.insert(result.problem.columns.end(),
                                  std::max<Index>(layer.multiplier, 1),
                                  Metric::factor(form));
  }
  if (layer.isDepthwise()) {
    result.meanInputs.resize(layer.weights.rows(), layer.weights.cols());
    for (Index row = 0; row < layer.weights.rows(); ++row)
      for (Index tap = 0; tap < layer.weights.cols(); ++tap)
        result.meanInputs(row, tap) =
            mean[(tap * layer.depth) + (row / layer.multiplier)];
  }
  if (sensitivity)
    result.problem.rows = factorChannels(sensitivity->channels);
  return result;
}
