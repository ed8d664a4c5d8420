//===- Importance.cpp - What matters, guessed without data ----------------===//

#include "Importance.h"

using namespace mlir;
using namespace crimp;
using namespace crimp::tfl;

/// A guess must not write off a branch, or a channel beside the average one.
constexpr float kLeastShare = 0.05F;

static Index countChannels(Value tensor) {
  auto type = dyn_cast<RankedTensorType>(tensor.getType());
  Index count = type && type.getRank() > 0 ? type.getShape().back() : 1;
  return count > 0 && count <= (1 << 20) ? count : 1;
}

/// How much a change in each input channel disturbs the `outputs` of `layer`.
static Vector weighInputs(const Layer &layer, const Vector &outputs) {
  Vector inputs = Vector::Zero(layer.depth);
  if (outputs.size() != layer.weights.rows())
    return inputs;
  for (Index row = 0; row < layer.weights.rows(); ++row)
    for (Index column = 0; column < layer.weights.cols(); ++column)
      inputs[layer.isDepthwise() ? row / layer.multiplier
                                 : column % layer.depth] +=
          outputs[row] * layer.weights(row, column) *
          layer.weights(row, column);
  return inputs;
}

Importance::Importance(func::FuncOp function, ArrayRef<Layer> layers) {
  DenseMap<Operation *, const Layer *> layerOf;
  for (const Layer &layer : layers)
    layerOf[layer.op] = &layer;
  auto getVariance = [](Value tensor) {
    return std::pow(double(getScaleAndZeroPoint(tensor).first), 2);
  };

  auto operators = llvm::to_vector(function.getOps<OperatorOp>());
  for (OperatorOp op : llvm::reverse(operators)) {
    if (op.getNumResults() == 0)
      continue;
    Vector channels = get(op.getResult(0));
    const float share = channels.sum();
    if (const Layer *layer = layerOf.lookup(op))
      channels = weighInputs(*layer, channels);
    double variance = 0;
    for (Value input : op.getInputs())
      variance += getVariance(input);
    for (Value input : op.getInputs())
      if (!input.getDefiningOp<ConstantOp>())
        add(input,
            op.is({"ADD", "SUB"}) ? share * float(getVariance(input) / variance)
                                  : share,
            channels);
  }
}

void Importance::add(Value tensor, float share, const Vector &channels) {
  const Index count = countChannels(tensor);
  Vector &sum = shares.try_emplace(tensor, Vector::Zero(count)).first->second;
  if (channels.size() == count && std::isnormal(channels.sum()))
    sum += channels / channels.sum() * share;
  else
    sum.array() += share / float(count);
}

Vector Importance::get(Value tensor) const {
  auto found = shares.find(tensor);
  if (found == shares.end() || !std::isnormal(found->second.sum()))
    return Vector::Ones(countChannels(tensor)) / float(countChannels(tensor));
  const Vector &sum = found->second;
  Vector channels = (sum / sum.mean()).array() + kLeastShare;
  return channels / channels.sum() * std::clamp(sum.sum(), kLeastShare, 1.0F);
}
