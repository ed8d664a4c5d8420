//===- Statistics.cpp - The metrics that a layer is rounded under ---------===//

#include "Statistics.h"

using namespace mlir;
using namespace crimp;
using namespace crimp::tfl;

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
      input.getDefiningOp() && getScaleAndZeroPoint(input).second == -128 ? 1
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

LayerStatistics LayerStatistics::assume(const Layer &layer,
                                        const Vector &importance) {
  RoundingProblem problem = startProblem(layer);
  if (layer.isDepthwise())
    problem.columns.assign(
        layer.weights.rows(),
        Metric::factor(getPriorCovariance(layer, 0, layer.weights.cols())));
  else
    for (auto [start, size] : getRuns(layer))
      problem.columns.push_back(
          Metric::factor(getPriorCovariance(layer, start, size)));
  // The channels' own ranges and their readers are about equally good guides.
  if (importance.size() == layer.weights.rows())
    problem.rows.cost =
        problem.rows.cost.cwiseProduct(importance / importance.maxCoeff())
            .cwiseSqrt();
  // A large layer has more weights to spare than a small one.
  float whole = problem.rows.cost.dot(layer.weights.rowwise().squaredNorm());
  problem.rows.cost /= std::max(whole, 1e-20F) / importance.sum() *
                       std::pow(float(layer.weights.size()) / 10000, 0.2F);
  return {std::move(problem), {}};
}

//===----------------------------------------------------------------------===//
// With calibration
//===----------------------------------------------------------------------===//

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

/// Mixes into `form` the weights' part of `gradients`, at the same trace.
/// Returns the shift of the mean that leaves least for the weights to make up
/// for.
static Eigen::RowVectorXf mixInGradients(Matrix &form, const Matrix &gradients,
                                         bool hasBias) {
  const float share = 0.8F;
  const Index size = form.rows();
  const float trace = gradients.diagonal().head(size).sum();
  if (!std::isnormal(trace))
    return Eigen::RowVectorXf::Zero(size);
  const float factor = share * form.trace() / trace;
  form = ((1 - share) * form) + (factor * gradients.topLeftCorner(size, size));
  if (!hasBias)
    return Eigen::RowVectorXf::Zero(size);

  Eigen::RowVectorXf coupling = factor * gradients.row(size).head(size);
  Eigen::RowVectorXf shift =
      coupling / ((1 - share) + (factor * gradients(size, size)));
  form -= coupling.transpose().lazyProduct(shift);
  return shift;
}

LayerStatistics
LayerStatistics::combine(const Layer &layer, const InputMoments &inputs,
                         const std::optional<GradientMoments> &gradients) {
  // Rounding gives every input some variance, even one that never changed.
  float variance = layer.inputScale * layer.inputScale / 12;
  for (const Matrix &form : inputs.runs)
    variance += form.diagonal().mean() / float(inputs.runs.size());
  const float damping =
      variance * (layer.window.getPositions() == 1 ? 0.1F : 0.01F);

  LayerStatistics result{startProblem(layer), layer.getRowInputs(inputs.mean)};
  for (auto [index, run] : llvm::enumerate(getRuns(layer))) {
    const Index row = layer.isDepthwise() ? Index(index) : 0;
    Matrix form = inputs.runs[index];
    if (gradients)
      result.meanInputs.row(row).segment(run.first, run.second) +=
          mixInGradients(form, gradients->runs[index], layer.bias.size() != 0);
    form.diagonal().array() += damping;
    // The channels' form holds the whole size of the gradient.
    if (gradients)
      form /= layer.isDepthwise()
                  ? inputs.runs[index].trace() + (damping * float(run.second))
                  : variance * float(layer.weights.cols());
    result.problem.columns.push_back(Metric::factor(form));
  }
  if (gradients)
    result.problem.rows = factorChannels(gradients->channels);
  return result;
}
