//===- Choices.cpp - Which precision each weight gets ---------------------===//

#include "crimp/Narrow/Internal/Choices.h"

#include "mlir/IR/Threading.h"

#include <cmath>
#include <queue>

using namespace mlir;
using namespace crimp;

/// Below this, the tables that a narrow weight needs take what it saves.
constexpr int64_t kFewestElements = 256;
/// The smallest weights, up to this share of all together, stay floats. They
/// save little, and the first layer is usually among them.
constexpr double kSmallShare = 0.005;

/// The relative error beyond which a weight counts as sensitive. It is about
/// twice what normally distributed weights get, or more.
static double getTolerance(Precision precision) {
  return std::array{0.0, 0.002, 0.03, 0.2}[size_t(precision)];
}

PrecisionChoices::PrecisionChoices(
    MLIRContext *context, ArrayRef<WideWeight> weights, Precision narrowest,
    ArrayRef<std::optional<InputProducts>> inputs)
    : weights(weights), forms(weights.size()) {
  parallelFor(context, 0, weights.size(), [&](size_t i) {
    const WideWeight &weight = weights[i];
    if (weight.rows.size() < kFewestElements)
      return;
    const InputProducts *products =
        inputs.empty() || !inputs[i] ? nullptr : &*inputs[i];
    for (Grid grid : weight.grids) {
      const Narrowed *wider = forms[i].empty() ? nullptr : &forms[i].back();
      if (grid.precision > narrowest ||
          grid.getBytes(weight.rows) >= getBytes(i, wider))
        continue;
      if (Narrowed form = narrow(weight.rows, grid, products);
          std::isfinite(form.error))
        forms[i].push_back(std::move(form));
    }
  });
}

int64_t PrecisionChoices::getBytes(size_t weight, const Narrowed *form) const {
  FloatRows rows = weights[weight].rows;
  return form ? form->grid.getBytes(rows) : int64_t(rows.bytes.size());
}

int64_t PrecisionChoices::getSaving(const Choice &choice) const {
  int64_t saving = 0;
  for (auto [weight, form] : llvm::enumerate(choice))
    saving += getBytes(weight, nullptr) - getBytes(weight, form);
  return saving;
}

PrecisionChoices::Choice
PrecisionChoices::chooseEverywhere(Precision precision) const {
  auto getSize = [&](size_t weight) { return weights[weight].rows.size(); };
  auto bySize = llvm::to_vector(llvm::seq(weights.size()));
  llvm::stable_sort(
      bySize, [&](size_t a, size_t b) { return getSize(a) < getSize(b); });
  double room =
      kSmallShare * double(llvm::sum_of(llvm::map_range(bySize, getSize)));
  Choice choice(weights.size());
  for (size_t weight : bySize) {
    room -= double(getSize(weight));
    Precision limit = room >= 0 ? Precision::Fp16 : precision;
    for (const Narrowed &form : forms[weight])
      if (form.grid.precision <= limit &&
          std::sqrt(form.error) <= getTolerance(form.grid.precision))
        choice[weight] = &form;
  }
  return choice;
}

/// The errors of layers are taken to add up. So the step that saves bytes most
/// cheaply comes first, and steps that turn out not to be needed are undone.
PrecisionChoices::Choice PrecisionChoices::chooseToSave(int64_t bytes) const {
  struct Step {
    double errorPerByte;
    size_t weight;
    const Narrowed *from;
    const Narrowed *to;
    int64_t saving;

    bool operator<(const Step &other) const {
      return std::tie(other.errorPerByte, other.weight) <
             std::tie(errorPerByte, weight);
    }
  };
  std::priority_queue<Step> next;
  auto offer = [&](size_t weight, const Narrowed *from) {
    if (forms[weight].empty() || from == &forms[weight].back())
      return;
    const Narrowed *to = from ? from + 1 : forms[weight].data();
    int64_t saving = getBytes(weight, from) - getBytes(weight, to);
    next.push({(to->error - (from ? from->error : 0)) / double(saving), weight,
               from, to, saving});
  };
  for (size_t weight : llvm::seq(weights.size()))
    offer(weight, nullptr);

  Choice choice(weights.size());
  std::vector<Step> taken;
  while (bytes > 0 && !next.empty()) {
    const Step &step = taken.emplace_back(next.top());
    next.pop();
    choice[step.weight] = step.to;
    bytes -= step.saving;
    offer(step.weight, step.to);
  }
  for (const Step &step : llvm::reverse(taken)) {
    if (choice[step.weight] == step.to && bytes + step.saving <= 0) {
      choice[step.weight] = step.from;
      bytes += step.saving;
    }
  }
  return choice;
}
