//===- Predictions.cpp - What a model gives on samples --------------------===//

#include "Lossy/Predictions.h"

#include "crimp/Dialect/TFLite/IR/TFLite.h"

using namespace mlir;
using namespace crimp;

FailureOr<Predictions> Predictions::compute(const Model &model,
                                            const Samples &samples,
                                            bool needsTflm,
                                            const Progress &progress) {
  FailureOr<RunResult> result = samples.run(model, {}, needsTflm, progress);
  if (failed(result))
    return failure();
  Predictions outputs;
  outputs.runtime = result->runtime;
  outputs.sampleCount = samples.size();
  // A program's outputs are not among its IR's values, and are never scaled.
  ValueRange returned =
      getMainGraph(model).front().getTerminator()->getOperands();
  for (auto [index, array] : llvm::enumerate(result->tensors)) {
    Scores &scores = outputs.scores.emplace_back();
    // The classes are the last axis that is not 1, as in 1x10x1x1.
    for (int64_t size : ArrayRef(array.type.shape).drop_front())
      if (size > 1)
        scores.classCount = size;
    auto [scale, zeroPoint] = returned.empty()
                                  ? std::pair<float, int64_t>(1, 0)
                                  : tfl::getScaleAndZeroPoint(returned[index]);
    for (size_t i = 0, count = array.type.getElementCount(); i < count; ++i)
      scores.values.push_back(scale *
                              float(array.getNumber(i) - double(zeroPoint)));
  }
  if (outputs.scores.empty())
    return emitError(model.getLoc(), "it has no outputs to compare");
  return outputs;
}

std::vector<int64_t> Predictions::Scores::choose(const Scores &judge) const {
  // A lone score is a probability if it can be, and otherwise a logit.
  const double middle =
      llvm::all_of(judge.values,
                   [](float score) { return score >= 0 && score <= 1; })
          ? 0.5
          : 0;
  std::vector<int64_t> choices;
  for (ArrayRef<float> rest = values; !rest.empty();
       rest = rest.drop_front(classCount))
    choices.push_back(classCount == 1
                          ? rest.front() >= middle
                          : llvm::max_element(rest.take_front(classCount)) -
                                rest.begin());
  return choices;
}

bool Predictions::isMonotonous() const {
  return llvm::any_of(scores, [&](const Scores &output) {
    std::vector<int64_t> choices = output.choose();
    auto rows = ptrdiff_t(choices.size() / sampleCount);
    return std::equal(choices.begin() + rows, choices.end(), choices.begin());
  });
}

double crimp::getShareEqual(ArrayRef<int64_t> a, ArrayRef<int64_t> b) {
  auto isEqual = [](auto pair) {
    return std::get<0>(pair) == std::get<1>(pair);
  };
  return a.empty() ? 1
                   : double(llvm::count_if(llvm::zip_equal(a, b), isEqual)) /
                         double(a.size());
}

bool Predictions::hasShapesOf(const Predictions &other) const {
  return llvm::equal(scores, other.scores,
                     [](const Scores &a, const Scores &b) {
                       return a.values.size() == b.values.size() &&
                              a.classCount == b.classCount;
                     });
}

/// It leaves out the places where `a` is not finite, as a mask makes them.
static double getCosine(ArrayRef<float> a, ArrayRef<float> b) {
  double product = 0;
  double first = 0;
  double second = 0;
  for (auto [x, y] : llvm::zip_equal(a, b)) {
    if (!std::isfinite(x))
      continue;
    product += double(x) * y;
    first += double(x) * x;
    second += double(y) * y;
  }
  double cosine = product / std::sqrt(first * second);
  return std::isfinite(cosine) ? cosine : double(first == second);
}

Fidelity Predictions::compare(const Predictions &other) const {
  Fidelity fidelity;
  fidelity.runtime = runtime;
  fidelity.samples = sampleCount;
  double error = 0;
  double whole = 0;
  for (auto [mine, theirs] : llvm::zip_equal(scores, other.scores)) {
    fidelity.agreement = std::min(
        fidelity.agreement, getShareEqual(mine.choose(), theirs.choose(mine)));
    const size_t size = mine.values.size() / sampleCount;
    double cosines = 0;
    for (int64_t sample = 0; sample < sampleCount; ++sample)
      cosines += getCosine(ArrayRef(mine.values).slice(sample * size, size),
                           ArrayRef(theirs.values).slice(sample * size, size));
    fidelity.cosine = std::min(fidelity.cosine, cosines / double(sampleCount));
    for (auto [a, b] : llvm::zip_equal(mine.values, theirs.values)) {
      if (!std::isfinite(a) && (a == b || (std::isnan(a) && std::isnan(b))))
        continue;
      double difference = std::isfinite(a - b)
                              ? std::abs(a - b)
                              : std::numeric_limits<float>::max();
      error += difference * difference;
      whole += std::isfinite(a) ? double(a) * a : 0;
      fidelity.largestError = std::max(fidelity.largestError, difference);
    }
  }
  fidelity.relativeError = std::sqrt(error / (whole > 0 ? whole : 1));
  return fidelity;
}
