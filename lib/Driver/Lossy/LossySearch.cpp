//===- LossySearch.cpp - The least loss that meets a goal -----------------===//

#include "Lossy/LossySearch.h"

#include "Kinds/ModelKind.h"
#include "Lossy/Drift.h"
#include "crimp/Dialect/Crimp/Internal/NegativeZeros.h"

using namespace mlir;
using namespace crimp;
using Trial = LossySearch::Trial;

/// The logarithms of the prices at which nothing changes, and all that can.
constexpr double kLowestLogPrice = -38;
constexpr double kHighestLogPrice = 2;
constexpr int64_t kFewestSamples = 50;
constexpr double kAgreementWorthAWarning = 0.85;
constexpr double kErrorWorthAWarning = 0.35;
/// Calibration holds the activations of all its samples at once.
constexpr int64_t kMostActivationBytes = int64_t{1} << 30;

LogicalResult LossySearch::readSamples() {
  FailureOr<Samples> all = Samples::read(input, options.calibration);
  if (failed(all))
    return failure();
  const int64_t count = all->size();
  Location loc = FileLineColLoc::get(input.getLoc().getContext(),
                                     options.calibration, 0, 0);
  if (count < 2 && (options.minAgreement || options.sweep))
    return emitError(loc, "agreement cannot be measured on a single sample");
  if (count < kFewestSamples)
    emitWarning(loc) << count << " samples are few to calibrate with; under "
                     << kFewestSamples
                     << ", accuracy suffers, and about 200 are best";

  int64_t sampleBytes = 1;
  for (Value tensor : getTensors(getMainGraph(input)))
    if (!isa_and_present<ConstantOp, DecodeOp>(tensor.getDefiningOp()))
      sampleBytes += getByteSize(tensor.getType()).value_or(0);
  auto [rest, others] = all->holdSomeBack();
  calibration = rest.selectAtMost(kMostActivationBytes / sampleBytes);
  if (count >= 2)
    heldBack = std::move(others);
  return success();
}

/// This changes no sum, so it comes before any loss that would.
LogicalResult LossySearch::clearSigns() {
  auto functions = llvm::to_vector(module->getOps<func::FuncOp>());
  for (NegativeZeros zeros : findNegativeZeros(*module))
    cleared.emplace(
        llvm::find(functions, zeros.constant->getParentOfType<func::FuncOp>()) -
            functions.begin(),
        getRecord(zeros.constant).getIndex().value_or(-1));
  return runPipeline(*module, [](OpPassManager &pm) {
    pm.addPass(createClearNegativeZerosPass());
  });
}

LogicalResult LossySearch::prepare() {
  const TargetInfo &target = *lossless.getBudgets().target;
  options.target = target.name;
  module = input.getModule().clone();
  if (failed(runPipeline(*module, [&](OpPassManager &pm) {
        input.getKind().buildPlainForm(pm);
        pm.addPass(createSetTargetPass(
            {options.target, {options.codecs.begin(), options.codecs.end()}}));
      })))
    return failure();
  const TargetInfo &usual = getDefaultTarget(target.loads);
  if (TargetAttr::lookup(*module).getCodecs().empty())
    return emitError(input.getLoc())
           << "--lossy cannot help: no codec is enabled for the target "
           << options.target << ", so the smallest size reachable is "
           << lossless.getAfter().fileBytes << " bytes"
           << (target.codecs.empty()
                   ? "; --target=" + usual.name.str() + " has codecs"
                   : "");
  if (failed(clearSigns()))
    return failure();
  methods.push_back(createPalettizer(*module));
  return input.getKind().addApproximations(
      methods, input, *module, calibration ? &*calibration : nullptr,
      options.progress);
}

LogicalResult LossySearch::compress(Trial &trial) {
  (*trial.module)->removeAttr(TargetAttr::kAttrName);
  if (failed(runPipeline(*trial.module, [](OpPassManager &pm) {
        pm.addPass(createPruneBuffersPass());
      })))
    return failure();
  FailureOr<Model> plain = input.rebuild(*trial.module, input.getPath());
  if (failed(plain))
    return failure();
  trial.plain = std::make_unique<Model>(std::move(*plain));
  trial.compressor =
      Compressor::run(*trial.plain, options, &lossless.getBudgets().before);
  return success(trial.compressor.has_value());
}

/// A tensor that the budgets leave unencoded would lose accuracy for nothing,
/// so the trial is made again with it exact.
FailureOr<Trial> LossySearch::tryPrice(double logPrice) {
  TensorSet exact;
  while (true) {
    Trial trial;
    trial.module = module->clone();
    for (const std::unique_ptr<Approximation> &method : methods)
      trial.changed.merge(
          method->apply(*trial.module, std::exp(logPrice), exact));
    if (failed(compress(trial)))
      return failure();

    size_t known = exact.size();
    for (const TensorRow &row : trial.compressor->getBest().rows)
      if (row.codec == "none" && trial.changed.count({row.subgraph, row.index}))
        exact.emplace(row.subgraph, row.index);
    if (exact.size() == known) {
      trial.changed.insert(cleared.begin(), cleared.end());
      return trial;
    }
  }
}

LogicalResult LossySearch::runReference() {
  FailureOr<Model> plain = input.rebuild(*module, input.getPath());
  if (succeeded(plain))
    reference =
        Predictions::compute(*plain, *heldBack, /*needsTflm=*/false, {});
  if (!reference)
    return failure();
  Location loc =
      FileLineColLoc::get(module->getContext(), options.calibration, 0, 0);
  if (reference->isMonotonous()) {
    InFlightDiagnostic diagnostic =
        options.minAgreement ? emitError(loc) : emitWarning(loc);
    diagnostic
        << "the model's top-1 result is the same on all " << heldBack->size()
        << " held-back inputs, so agreement says nothing; give inputs of "
           "several classes, or go by --max-size and the output error";
    return failure(options.minAgreement.has_value());
  }
  if (options.minAgreement &&
      double(heldBack->size()) * (1 - *options.minAgreement) < 0.999)
    emitWarning(loc)
        << "only " << heldBack->size()
        << " inputs are held back, which is too few to show an agreement of "
        << llvm::formatv("{0}", *options.minAgreement);
  return success();
}

LogicalResult LossySearch::judge(const Fidelity &fidelity) const {
  std::string figures =
      llvm::formatv("top-1 agreement is {0:P1} and the output error {1:P1}",
                    fidelity.agreement, fidelity.relativeError);
  if (fidelity.agreement < options.minAgreement.value_or(0))
    return emitError(input.getLoc(),
                     "--min-agreement is not met within --max-size: " +
                         figures);
  if ((!options.minAgreement && fidelity.agreement < kAgreementWorthAWarning) ||
      fidelity.relativeError > kErrorWorthAWarning)
    emitWarning(input.getLoc(), "much is lost: " + figures);
  return success();
}

/// Decoding is exact, so the plain model stands for the file, and runs faster.
LogicalResult LossySearch::measure(Trial &trial) {
  if (!heldBack || trial.fidelity)
    return success();
  FailureOr<Predictions> outputs = Predictions::compute(
      *trial.plain, *heldBack, reference->isFromTflm(), {});
  if (succeeded(outputs))
    trial.fidelity = reference->compare(*outputs);
  return outputs;
}

/// Keeps `trial` as it is if the refined one would miss a goal.
LogicalResult LossySearch::refine(Trial &trial) {
  if (!methods.back()->isCalibrated())
    return success();
  Trial refined{trial.module->clone(), nullptr, std::nullopt, trial.changed,
                std::nullopt};
  for (const std::unique_ptr<Approximation> &method : methods)
    if (failed(method->refine(*refined.module)))
      return failure();
  if (failed(compress(refined)) || failed(measure(refined)))
    return failure();
  if (refined.size() <= options.maxSize.value_or(INT64_MAX) &&
      (!options.minAgreement ||
       refined.fidelity->agreement >= *options.minAgreement))
    trial = std::move(refined);
  return success();
}

FailureOr<std::optional<Trial>> LossySearch::fitSize() {
  const int64_t budget = *options.maxSize;
  constexpr int steps = 16;
  if (!cleared.empty()) {
    Trial signsOnly{module->clone(), nullptr, std::nullopt, cleared,
                    std::nullopt};
    if (failed(compress(signsOnly)))
      return failure();
    if (signsOnly.size() <= budget)
      return std::optional<Trial>(std::move(signsOnly));
  }
  options.progress("Fitting the size", 0, steps);
  FailureOr<Trial> best = tryPrice(kHighestLogPrice);
  if (failed(best))
    return failure();
  // If even this is too large, the caller reports its size.
  if (best->size() > budget)
    return std::optional<Trial>(std::move(best));

  double tooLarge = kLowestLogPrice;
  double fits = kHighestLogPrice;
  for (int step = 0; step < steps && best->size() < budget - (budget / 500);
       ++step) {
    options.progress("Fitting the size", step, steps);
    double middle = (tooLarge + fits) / 2;
    FailureOr<Trial> trial = tryPrice(middle);
    if (failed(trial))
      return failure();
    (trial->size() <= budget ? fits : tooLarge) = middle;
    // The size does not fall quite steadily with the price.
    if (trial->size() <= budget && trial->size() >= best->size())
      best = std::move(trial);
  }
  options.progress("Fitting the size", steps, steps);
  return std::optional<Trial>(std::move(best));
}

FailureOr<std::optional<Trial>> LossySearch::keepAgreement() {
  std::optional<Trial> best;
  double agrees = kLowestLogPrice;
  double differs = kHighestLogPrice;
  constexpr int steps = 10;
  for (int step = 0; step < steps; ++step) {
    options.progress("Finding the smallest that agrees", step, steps);
    double middle = (agrees + differs) / 2;
    FailureOr<Trial> trial = tryPrice(middle);
    if (failed(trial) || failed(measure(*trial)))
      return failure();
    bool isGood = trial->fidelity->agreement >= *options.minAgreement;
    (isGood ? agrees : differs) = middle;
    if (isGood &&
        trial->size() < (best ? best->size() : lossless.getAfter().fileBytes))
      best = std::move(*trial);
  }
  options.progress("Finding the smallest that agrees", steps, steps);
  return best;
}

/// Keeps halving the range of prices over which the size falls most.
LogicalResult LossySearch::sweep(std::vector<SweepPoint> &points) {
  constexpr size_t count = 18;
  std::map<double, SweepPoint> curve;
  for (double logPrice = kLowestLogPrice; curve.size() < count;) {
    options.progress("Sweeping", curve.size(), count);
    FailureOr<Trial> trial = tryPrice(logPrice);
    if (failed(trial) || failed(measure(*trial)))
      return failure();
    curve[logPrice] = {trial->size(), *trial->fidelity};

    logPrice = kHighestLogPrice;
    double steepest = -1;
    for (auto low = curve.begin(), high = std::next(low); high != curve.end();
         low = high++) {
      double fall =
          double(low->second.fileBytes) / double(high->second.fileBytes);
      if (fall > steepest && high->first - low->first > 0.05) {
        steepest = fall;
        logPrice = (low->first + high->first) / 2;
      }
    }
  }
  options.progress("Sweeping", count, count);
  for (const SweepPoint &point : llvm::make_second_range(curve))
    if (points.empty() || point.fileBytes < points.back().fileBytes -
                                                (points.back().fileBytes / 100))
      points.push_back(point);
  return success();
}

int64_t LossySearch::findSmallestSize() {
  int64_t size = lossless.getAfter().fileBytes;
  if (failed(prepare()))
    return size;
  FailureOr<Trial> trial = tryPrice(kHighestLogPrice);
  return succeeded(trial) ? std::min(trial->size(), size) : size;
}

FailureOr<std::optional<Trial>> LossySearch::run(LossySummary &summary) {
  summary.losslessBytes = lossless.getAfter().fileBytes;
  if (!options.calibration.empty() && failed(readSamples()))
    return failure();
  // With a size to meet, no more is lost than that takes.
  bool fitsSize = summary.losslessBytes > options.maxSize.value_or(INT64_MAX);
  bool seeksSmallest = options.minAgreement && !options.maxSize;
  FailureOr<std::optional<Trial>> result = std::optional<Trial>();
  if (!fitsSize && !seeksSmallest && !options.sweep)
    return result;

  if (failed(prepare()) || (heldBack && failed(runReference())) ||
      (options.sweep && failed(sweep(summary.sweep))))
    return failure();
  if (methods.back()->isCalibrated())
    summary.calibrationSamples = calibration->size();
  if (fitsSize || seeksSmallest)
    result = fitsSize ? fitSize() : keepAgreement();
  if (failed(result) || !*result)
    return result;

  Trial &trial = **result;
  if (trial.changed.empty() || trial.size() >= summary.losslessBytes)
    return std::optional<Trial>();
  if (trial.size() > options.maxSize.value_or(INT64_MAX))
    return result;
  if (failed(refine(trial)) || failed(measure(trial)) ||
      (trial.fidelity && failed(judge(*trial.fidelity))))
    return failure();
  if (!calibration)
    warnOfLostLayers(*module, *trial.module, trial.changed);
  summary.changedTensors = int64_t(trial.changed.size());
  summary.fidelity = trial.fidelity;
  return result;
}
