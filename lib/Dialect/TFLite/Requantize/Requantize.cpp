//===- Requantize.cpp - Coarser int8 weights, with no retraining ----------===//

#include "Gradients.h"
#include "Importance.h"
#include "Statistics.h"
#include "mlir/IR/Threading.h"

#include <deque>

namespace crimp::tfl {
#define GEN_PASS_DEF_REQUANTIZEPASS
#include "crimp/Dialect/TFLite/Requantize/Passes.h.inc"
} // namespace crimp::tfl

using namespace mlir;
using namespace crimp;
using namespace crimp::tfl;

static SmallVector<OperatorOp> getOperators(ModuleOp module) {
  SmallVector<OperatorOp> operators;
  module.walk([&](OperatorOp op) { operators.push_back(op); });
  return operators;
}

static std::vector<Layer> findLayers(func::FuncOp function,
                                     const BufferTable &buffers) {
  std::vector<Layer> layers;
  for (OperatorOp op : function.getOps<OperatorOp>())
    if (std::optional<Layer> layer = Layer::match(op, buffers))
      layers.push_back(std::move(*layer));
  return layers;
}

namespace {
class Requantizer : public Approximation {
public:
  explicit Requantizer(ModuleOp module, Sampler sampler = nullptr,
                       Progress progress = {})
      : module(module), buffers(module), sampler(std::move(sampler)),
        progress(std::move(progress)) {
    for (auto [index, op] : llvm::enumerate(getOperators(module)))
      positions[op] = index;
  }

  void assume();
  LogicalResult calibrate();
  TensorSet apply(ModuleOp copy, double price, const TensorSet &exact) override;
  bool isCalibrated() const override { return sampler && !entries.empty(); }
  LogicalResult refine(ModuleOp copy) override;

private:
  struct Entry {
    Layer layer;
    TensorSet::value_type id;
    /// What the layer takes as it is, less the records that a decode adds.
    double exactBits = 0;
    LayerStatistics statistics;
    Eigen::RowVectorXf meanPatch;
  };

  Entry *add(const Layer &layer, int64_t subgraph);
  LogicalResult measureSensitivity(Entry &entry, const Objective &objective,
                                   const Activations &original);

  ModuleOp module;
  BufferTable buffers;
  Sampler sampler;
  Progress progress;
  DenseMap<Operation *, size_t> positions;
  std::deque<Entry> entries;
};
} // namespace

/// Null if the layer must stay exact.
Requantizer::Entry *Requantizer::add(const Layer &layer, int64_t subgraph) {
  TargetAttr target = TargetAttr::lookup(module);
  std::optional<int64_t> index =
      getRecord(OperatorOp(layer.op).getInput(1)).getIndex();
  if (!index || !layer.canChange(target))
    return nullptr;
  CostsAttr costs = target.getCosts();
  int64_t records = costs.getDecodeBytes() + costs.getPairBytes() +
                    costs.getBufferBytes() + (2 * costs.getTensorBytes()) +
                    target.getAlignment();
  Matrix levels =
      (layer.weights.array().colwise() / layer.scales.array()).round();
  double exactBits =
      std::min(countHuffmanBits(levels), 8 * double(levels.size() - records));
  return exactBits > 0 ? &entries.emplace_back(Entry{
                             layer, {subgraph, *index}, exactBits, {}, {}})
                       : nullptr;
}

void Requantizer::assume() {
  for (auto [subgraph, function] :
       llvm::enumerate(module.getOps<func::FuncOp>())) {
    std::vector<Layer> layers = findLayers(function, buffers);
    const auto first = ptrdiff_t(entries.size());
    for (const Layer &layer : layers)
      add(layer, int64_t(subgraph));
    Importance importance(function, layers);
    parallelForEach(module.getContext(), entries.begin() + first, entries.end(),
                    [&](Entry &entry) {
                      entry.statistics = LayerStatistics::assume(
                          entry.layer,
                          importance.get(entry.layer.op->getResult(0)));
                    });
  }
}

/// Where no gradient arrives, rounds the layer alone and sees what that does.
LogicalResult Requantizer::measureSensitivity(Entry &entry,
                                              const Objective &objective,
                                              const Activations &original) {
  RoundingProblem &problem = entry.statistics.problem;
  Vector steps = 0.5F * (problem.weights.rowwise().squaredNorm() /
                         float(problem.weights.cols()))
                            .cwiseSqrt();
  steps = steps.cwiseMax(2 * problem.smallestSteps);
  if (problem.hasOneStep)
    steps.setConstant(steps.mean());
  Rounded rounded = problem.round(steps);

  OwningOpRef<ModuleOp> copy = module.clone();
  BufferTable copied(*copy);
  entry.layer.write(getOperators(*copy)[positions[entry.layer.op]], copied,
                    rounded, entry.statistics.meanInputs);
  Objective theirs(*copy->getOps<func::FuncOp>().begin());
  FailureOr<Activations> changed =
      Activations::sample(*copy, theirs.getTensors(), sampler);
  if (failed(changed))
    return failure();
  double factor = objective.measure(original, theirs, *changed) / rounded.error;
  // No effect on these inputs is no proof of none.
  if (std::isnormal(factor))
    problem.rows.cost *= float(factor);
  else
    entry.exactBits = 0;
  return success();
}

LogicalResult Requantizer::calibrate() {
  func::FuncOp function = *module.getOps<func::FuncOp>().begin();
  std::vector<Layer> layers = findLayers(function, buffers);
  Objective objective(function);
  BackwardPass backward(function, layers, objective, buffers);
  llvm::SetVector<Value> needs = backward.getNeeds();
  SmallVector<std::pair<Entry *, size_t>> changeable;
  for (auto [index, layer] : llvm::enumerate(layers)) {
    if (Entry *entry =
            objective.getTensors().empty() ? nullptr : add(layer, 0)) {
      changeable.emplace_back(entry, index);
      needs.insert(layer.op.getInput(0));
    }
  }
  if (changeable.empty())
    return success();

  FailureOr<Activations> activations =
      Activations::sample(module, needs.getArrayRef(), sampler);
  if (failed(activations))
    return failure();
  objective.calibrate(*activations);
  std::vector<InputMoments> inputs(layers.size());
  parallelForEach(module.getContext(), llvm::reverse(changeable),
                  [&](std::pair<Entry *, size_t> item) {
                    inputs[item.second] =
                        InputMoments::measure(item.first->layer, *activations);
                  });
  std::vector<std::optional<GradientMoments>> gradients =
      backward.run(*activations, inputs, progress);
  parallelForEach(module.getContext(), llvm::reverse(changeable),
                  [&](std::pair<Entry *, size_t> item) {
                    item.first->meanPatch = inputs[item.second].mean;
                    item.first->statistics = LayerStatistics::combine(
                        item.first->layer, inputs[item.second],
                        gradients[item.second]);
                  });
  for (auto [entry, index] : changeable)
    if (!gradients[index] &&
        failed(measureSensitivity(*entry, objective, *activations)))
      return failure();
  return success();
}

TensorSet Requantizer::apply(ModuleOp copy, double price,
                             const TensorSet &exact) {
  std::vector<std::optional<Rounded>> results(entries.size());
  // The largest layers tend to come last, and should start first.
  parallelForEach(
      copy.getContext(), llvm::reverse(llvm::seq<size_t>(entries.size())),
      [&](size_t i) {
        if (!exact.count(entries[i].id))
          results[i] =
              entries[i].statistics.problem.solve(price, entries[i].exactBits);
      });

  SmallVector<OperatorOp> operators = getOperators(copy);
  BufferTable copied(copy);
  TensorSet changed;
  for (auto [entry, rounded] : llvm::zip_equal(entries, results)) {
    if (!rounded)
      continue;
    entry.layer.write(operators[positions[entry.layer.op]], copied, *rounded,
                      entry.statistics.meanInputs);
    changed.insert(entry.id);
  }
  return changed;
}

/// Noise that passes a ReLU shifts the mean of what follows. Each bias takes
/// that back in turn, which needs a run of the model, so a deep one skips some.
LogicalResult Requantizer::refine(ModuleOp copy) {
  constexpr size_t mostRuns = 16;
  SmallVector<OperatorOp> operators = getOperators(copy);
  BufferTable copied(copy);
  const size_t stride = llvm::divideCeil(entries.size(), mostRuns);
  for (auto [index, entry] : llvm::enumerate(entries)) {
    std::optional<Layer> layer =
        Layer::match(operators[positions[entry.layer.op]], copied);
    if (!sampler || !layer || layer->bias.size() == 0 ||
        (entries.size() - 1 - index) % stride != 0 ||
        !layer->op.getInput(0).getDefiningOp())
      continue;
    FailureOr<Activations> activations =
        Activations::sample(copy, Value(layer->op.getInput(0)), sampler);
    if (failed(activations))
      return failure();
    layer->shiftBias(copied,
                     entry.meanPatch - measureMean(*layer, *activations));
    progress("Correcting the biases", index + 1, entries.size());
  }
  return success();
}

std::unique_ptr<Approximation> tfl::createRequantizer(ModuleOp module) {
  auto requantizer = std::make_unique<Requantizer>(module);
  requantizer->assume();
  return requantizer;
}

std::unique_ptr<Approximation>
tfl::createRequantizer(ModuleOp module, Sampler sample,
                       const Progress &progress) {
  auto requantizer =
      std::make_unique<Requantizer>(module, std::move(sample), progress);
  return succeeded(requantizer->calibrate()) ? std::move(requantizer) : nullptr;
}

namespace {
struct Requantize : crimp::tfl::impl::RequantizePassBase<Requantize> {
  using Base::Base;

  void runOnOperation() override {
    if (!TargetAttr::lookup(getOperation()) ||
        !std::isnormal(price.getValue()) || price < 0) {
      emitError(
          getOperation().getLoc(),
          "expected a positive price, and a target from crimp-set-target");
      return signalPassFailure();
    }
    createRequantizer(getOperation())->apply(getOperation(), price, {});
  }
};
} // namespace
