//===- Gradients.cpp - How much each layer's outputs matter ---------------===//

#include "Gradients.h"

#include "mlir/IR/Threading.h"

using namespace mlir;
using namespace crimp;
using namespace crimp::tfl;

constexpr int kProbes = 3;
/// Samples go to so many sums, whatever the number of threads, so that the
/// result does not depend on it.
constexpr Index kLanes = 4;
/// Beyond this, the factorization takes too long.
constexpr Index kMostCoupledChannels = 1536;

BackwardPass::BackwardPass(func::FuncOp function, ArrayRef<Layer> layers,
                           const Objective &objective,
                           const BufferTable &buffers)
    : context(function.getContext()), layers(layers), objective(objective) {
  DenseMap<Operation *, size_t> layerOf;
  for (auto [index, layer] : llvm::enumerate(layers))
    layerOf[OperatorOp(layer.op)] = index;

  // A gradient is whole only if every reader of the tensor has given its part.
  DenseMap<Value, size_t> parts;
  for (OperatorOp op : llvm::reverse(function.front().getOps<OperatorOp>())) {
    Value output = op.getOutput(0);
    if (!output ||
        !(llvm::is_contained(objective.getTensors(), output) ||
          (parts.contains(output) && parts[output] == output.getNumUses())))
      continue;
    Step step{output, getClamp(op), std::nullopt, {}};
    if (layerOf.contains(op))
      step.layer = layerOf[op];
    auto derivatives = getDerivatives(
        op, step.layer ? &layers[*step.layer] : nullptr, buffers);
    if (!derivatives)
      continue;
    for (Derivative &derivative : *derivatives) {
      ++parts[derivative.input];
      if (derivative.input.getDefiningOp<OperatorOp>())
        step.derivatives.push_back(std::move(derivative));
    }
    steps.push_back(std::move(step));
  }
}

llvm::SetVector<Value> BackwardPass::getNeeds() const {
  llvm::SetVector<Value> needs(llvm::from_range, objective.getTensors());
  for (const Step &step : steps) {
    if (step.clamp)
      needs.insert(step.output);
    for (const Derivative &derivative : step.derivatives)
      if (derivative.reads)
        needs.insert(derivative.reads);
  }
  return needs;
}

void BackwardPass::propagate(const Activations &activations, Index sample,
                             std::mt19937 &random, Visitor visit) const {
  DenseMap<Value, Vector> gradients;
  for (auto [index, tensor] : llvm::enumerate(objective.getTensors()))
    gradients[tensor] =
        objective.getProbe(index, activations.get(tensor, sample), random);

  for (const Step &step : steps) {
    Vector gradient = std::move(gradients[step.output]);
    if (step.clamp) {
      Vector values = activations.get(step.output, sample);
      float margin = getScaleAndZeroPoint(step.output).first / 2;
      if (cast<RankedTensorType>(step.output.getType())
              .getElementType()
              .isFloat())
        margin = 0;
      for (Index i = 0; i < values.size(); ++i)
        gradient[i] *= float(values[i] > step.clamp->first + margin &&
                             values[i] < step.clamp->second - margin);
    }
    if (step.layer)
      visit(*step.layer, gradient);
    for (const Derivative &derivative : step.derivatives) {
      Vector &sum = gradients[derivative.input];
      if (sum.size() == 0)
        sum.setZero(cast<RankedTensorType>(derivative.input.getType())
                        .getNumElements());
      derivative.add(gradient, activations, sample, sum);
    }
  }
}

std::vector<std::optional<Sensitivity>>
BackwardPass::run(const Activations &activations,
                  const Progress &progress) const {
  const Index samples = activations.getSampleCount();
  std::vector<std::optional<Sensitivity>> results(layers.size());
  std::vector<Matrix> zeros(layers.size());
  for (const Step &step : steps) {
    if (!step.layer)
      continue;
    const Layer &layer = layers[*step.layer];
    Index rows = layer.weights.rows();
    zeros[*step.layer].setZero(
        rows, layer.isDepthwise() || rows > kMostCoupledChannels ? 1 : rows);
    results[*step.layer] = {zeros[*step.layer],
                            Matrix::Zero(samples, layer.window.getPositions())};
  }

  std::vector<std::vector<Matrix>> sums(kLanes, zeros);
  for (Index start = 0; start < samples; start += kLanes) {
    progress("Weighing the layers", start, samples);
    parallelFor(
        context, start, std::min(start + kLanes, samples), [&](size_t sample) {
          std::mt19937 random(sample);
          auto add = [&](size_t layer, const Vector &gradient) {
            Matrix &sum = sums[sample % kLanes][layer];
            Eigen::Map<const Matrix> rows(
                gradient.data(), gradient.size() / sum.rows(), sum.rows());
            results[layer]->positions.row(Index(sample)) +=
                rows.rowwise().squaredNorm();
            if (sum.cols() == 1)
              sum += rows.colwise().squaredNorm().transpose();
            else
              sum.selfadjointView<Eigen::Lower>().rankUpdate(rows.transpose());
          };
          for (int probe = 0; probe < kProbes; ++probe)
            propagate(activations, Index(sample), random, add);
        });
  }
  progress("Weighing the layers", samples, samples);

  for (auto [layer, result] : llvm::enumerate(results)) {
    for (size_t lane = 0; result && lane < kLanes; ++lane)
      result->channels += sums[lane][layer] / float(samples * kProbes);
    if (result && !std::isnormal(result->positions.sum()))
      result.reset();
  }
  return results;
}
