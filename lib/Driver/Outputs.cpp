//===- Outputs.cpp - What a model gives on samples, to compare ------------===//

#include "Outputs.h"

#include "crimp/Dialect/TFLite/IR/TFLite.h"
#include "crimp/Driver/Commands.h"

using namespace mlir;
using namespace crimp;

FailureOr<Outputs> Outputs::compute(const Model &model, const Samples &samples,
                                    bool needsTflm, const Progress &progress) {
  FailureOr<RunResult> result = samples.run(model, {}, needsTflm, progress);
  if (failed(result))
    return failure();
  Outputs outputs;
  outputs.runtime = result->runtime;
  outputs.sampleCount = samples.size();
  for (auto [tensor, array] : llvm::zip_equal(
           getMainGraph(model).front().getTerminator()->getOperands(),
           result->tensors)) {
    Scores &scores = outputs.scores.emplace_back();
    // They may come as 1x10x1x1.
    for (int64_t size : ArrayRef(array.type.shape).drop_front())
      if (size > 1)
        scores.classCount = size;
    auto [scale, zeroPoint] = tfl::getScaleAndZeroPoint(tensor);
    for (size_t i = 0, count = array.type.getElementCount(); i < count; ++i)
      scores.values.push_back(scale *
                              float(array.getNumber(i) - double(zeroPoint)));
  }
  return outputs;
}

std::vector<int64_t> Outputs::Scores::choose(const Scores &judge) const {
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

bool Outputs::isMonotonous() const {
  return llvm::any_of(scores, [&](const Scores &output) {
    std::vector<int64_t> choices = output.choose();
    auto rows = ptrdiff_t(choices.size() / sampleCount);
    return std::equal(choices.begin() + rows, choices.end(), choices.begin());
  });
}

static double getShareEqual(ArrayRef<int64_t> a, ArrayRef<int64_t> b) {
  auto isEqual = [](auto pair) {
    return std::get<0>(pair) == std::get<1>(pair);
  };
  return a.empty() ? 1
                   : double(llvm::count_if(llvm::zip_equal(a, b), isEqual)) /
                         double(a.size());
}

Fidelity Outputs::compare(const Outputs &other) const {
  Fidelity fidelity;
  fidelity.runtime = runtime;
  fidelity.samples = sampleCount;
  double error = 0;
  double whole = 0;
  for (auto [mine, theirs] : llvm::zip_equal(scores, other.scores)) {
    fidelity.agreement = std::min(
        fidelity.agreement, getShareEqual(mine.choose(), theirs.choose(mine)));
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

/// They are class numbers, or rows of scores.
static FailureOr<std::vector<int64_t>>
readLabels(MLIRContext &context, StringRef path, size_t count, size_t classes) {
  llvm::Expected<Array> array = readNpy(path);
  if (!array)
    return emitIfError(context, array.takeError());
  Location loc = FileLineColLoc::get(&context, path, 0, 0);
  size_t width = array->type.getElementCount() == count ? 1 : classes;
  if (array->type.getElementCount() != count * width)
    return emitError(loc) << "expected " << count
                          << " labels, but the file holds "
                          << array->type.describe();
  std::vector<int64_t> labels;
  for (size_t start = 0; start < count * width; start += width) {
    size_t best = 0;
    for (size_t i = 1; i < width; ++i)
      if (array->getNumber(start + i) > array->getNumber(start + best))
        best = i;
    double label = width == 1 ? array->getNumber(start) : double(best);
    if (!(label >= 0 && label < double(std::max<size_t>(classes, 2))) ||
        label != std::floor(label))
      return emitError(loc)
             << "label " << labels.size() << " is none of the model's "
             << classes << " classes";
    labels.push_back(int64_t(label));
  }
  return labels;
}

static bool haveSameInterface(func::FuncOp a, func::FuncOp b) {
  return a && b && a.getArgumentTypes() == b.getArgumentTypes() &&
         llvm::equal(a.getResultTypes(), b.getResultTypes(),
                     [](Type x, Type y) {
                       return cast<ShapedType>(x).getShape() ==
                              cast<ShapedType>(y).getShape();
                     }) &&
         llvm::equal(a.getArguments(), b.getArguments(), [](Value x, Value y) {
           return tfl::getScaleAndZeroPoint(x) == tfl::getScaleAndZeroPoint(y);
         });
}

FailureOr<Fidelity> crimp::compareOnInputs(MLIRContext &context,
                                           const ComparisonOptions &options) {
  FailureOr<Model> a = Model::read(context, options.a);
  FailureOr<Model> b = Model::read(context, options.b);
  if (failed(a) || failed(b))
    return failure();
  FailureOr<Samples> samples = Samples::read(*a, options.inputs);
  if (failed(samples))
    return failure();
  if (b->getFormat().kind != Format::TFLite ||
      !haveSameInterface(getMainGraph(*a), getMainGraph(*b)))
    return emitError(b->getLoc())
           << "its inputs or outputs are not those of " << options.a;

  bool needsTflm = hasDecodes(a->getModule()) || hasDecodes(b->getModule());
  FailureOr<Outputs> first =
      Outputs::compute(*a, *samples, needsTflm, options.progress);
  if (failed(first))
    return failure();
  FailureOr<std::vector<int64_t>> labels = std::vector<int64_t>();
  if (!options.labels.empty())
    labels =
        readLabels(context, options.labels, first->getFirst().choose().size(),
                   first->getFirst().classCount);
  if (failed(labels))
    return failure();
  FailureOr<Outputs> second =
      Outputs::compute(*b, *samples, first->isFromTflm(), options.progress);
  if (failed(second))
    return failure();
  if (second->isFromTflm() && !first->isFromTflm())
    first =
        Outputs::compute(*a, *samples, /*needsTflm=*/true, options.progress);
  if (failed(first))
    return failure();
  Fidelity fidelity = first->compare(*second);
  if (!options.labels.empty())
    fidelity.accuracy = {
        getShareEqual(first->getFirst().choose(), *labels),
        getShareEqual(second->getFirst().choose(first->getFirst()), *labels)};
  return fidelity;
}
