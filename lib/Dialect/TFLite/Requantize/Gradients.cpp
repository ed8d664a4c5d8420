//===- Gradients.cpp - How much each layer's outputs matter ---------------===//

#include "Gradients.h"

#include "mlir/IR/Threading.h"

using namespace mlir;
using namespace crimp;
using namespace crimp::tfl;

constexpr int kProbes = 4;
/// Samples go to so many sums, whatever the number of threads, so that the
/// result does not depend on it.
constexpr Index kLanes = 4;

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

/// Enough that the sums have several times as many terms as coordinates.
static Index getSketchSize(const Layer &layer, Index samples) {
  return std::clamp<Index>(
      8 * std::max(layer.weights.rows(), layer.weights.cols()) /
          (samples * kProbes),
      8, 32);
}

std::vector<std::optional<GradientMoments>>
BackwardPass::run(const Activations &activations, ArrayRef<InputMoments> inputs,
                  const Progress &progress) const {
  const Index samples = activations.getSampleCount();
  std::vector<std::optional<GradientMoments>> results(layers.size());
  for (const Step &step : steps)
    if (step.layer && !inputs[*step.layer].runs.empty())
      results[*step.layer].emplace(layers[*step.layer]);

  std::vector sums(kLanes, results);
  for (Index start = 0; start < samples; start += kLanes) {
    progress("Weighing the layers", start, samples);
    parallelFor(
        context, start, std::min(start + kLanes, samples), [&](size_t sample) {
          std::mt19937 random(sample);
          std::vector<Matrix> patches(layers.size());
          auto add = [&](size_t index, const Vector &gradient) {
            std::optional<GradientMoments> &sum = sums[sample % kLanes][index];
            if (!sum)
              return;
            if (patches[index].size() == 0)
              patches[index] = readPatches(layers[index], activations,
                                           Index(sample), inputs[index].mean);
            sum->add(layers[index], patches[index], gradient,
                     getSketchSize(layers[index], samples), random);
          };
          for (int probe = 0; probe < kProbes; ++probe)
            propagate(activations, Index(sample), random, add);
        });
  }
  progress("Weighing the layers", samples, samples);

  for (auto [layer, result] : llvm::enumerate(results)) {
    for (size_t lane = 0; result && lane < kLanes; ++lane)
      result->addScaled(*sums[lane][layer], 1 / float(samples * kProbes));
    if (result && !std::isnormal(result->channels.cwiseAbs().sum()))
      result.reset();
  }
  return results;
}
