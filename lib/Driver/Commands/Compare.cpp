//===- Compare.cpp - Compare two models on a real runtime -----------------===//

#include "Commands/DataInputs.h"
#include "Kinds/ModelKind.h"
#include "Lossy/Predictions.h"
#include "crimp/Dialect/TFLite/IR/TFLite.h"
#include "crimp/Driver/Commands.h"

using namespace mlir;
using namespace crimp;

/// Labels are class numbers, or rows of scores.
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
  FailureOr<Model> a = readWithData(context, options.a, options.dataFiles);
  FailureOr<Model> b = readWithData(context, options.b, options.dataFiles);
  if (failed(a) || failed(b))
    return failure();
  FailureOr<Samples> samples = Samples::read(*a, options.inputs);
  if (failed(samples))
    return failure();
  if (&a->getKind() != &b->getKind() ||
      !haveSameInterface(getMainGraph(*a), getMainGraph(*b)))
    return emitError(b->getLoc())
           << "its inputs or outputs are not those of " << options.a;

  bool needsTflm = hasDecodes(a->getModule()) || hasDecodes(b->getModule());
  FailureOr<Predictions> first =
      Predictions::compute(*a, *samples, needsTflm, options.progress);
  if (failed(first))
    return failure();
  FailureOr<std::vector<int64_t>> labels = std::vector<int64_t>();
  if (!options.labels.empty())
    labels =
        readLabels(context, options.labels, first->getFirst().choose().size(),
                   first->getFirst().classCount);
  if (failed(labels))
    return failure();
  FailureOr<Predictions> second =
      Predictions::compute(*b, *samples, first->isFromTflm(), options.progress);
  if (failed(second))
    return failure();
  if (second->isFromTflm() && !first->isFromTflm())
    first = Predictions::compute(*a, *samples, /*needsTflm=*/true,
                                 options.progress);
  if (failed(first))
    return failure();
  if (!first->hasShapesOf(*second))
    return emitError(b->getLoc())
           << "its outputs are not those of " << options.a;

  Fidelity fidelity = first->compare(*second);
  if (!options.labels.empty())
    fidelity.accuracy = {
        getShareEqual(first->getFirst().choose(), *labels),
        getShareEqual(second->getFirst().choose(first->getFirst()), *labels)};
  return fidelity;
}
