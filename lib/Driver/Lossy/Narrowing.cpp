//===- Narrowing.cpp - Choose and prove precisions ------------------------===//

#include "Lossy/Narrowing.h"

#include "Commands/DataInputs.h"
#include "Kinds/ModelKind.h"
#include "Summary/Summarize.h"
#include "crimp/Driver/Internal/Usage.h"
#include "crimp/Narrow/Internal/Choices.h"
#include "mlir/IR/Threading.h"
#include "llvm/Support/FormatVariadic.h"

using namespace mlir;
using namespace crimp;
using Choice = PrecisionChoices::Choice;
using Outcome = FailureOr<std::optional<LossySearch::Trial>>;

/// Rounding alone stays far above this. A kernel that misreads its weights, or
/// a model that they no longer serve, falls below it.
constexpr double kLeastCosine = 0.8;
constexpr int64_t kMadeUpSamples = 4;
constexpr int64_t kMostProbedBytes = int64_t{512} << 20;

namespace {
class Narrowing {
public:
  using Trial = LossySearch::Trial;

  Narrowing(const Model &input, const CompressOptions &options,
            const Compressor &lossless, const Narrower &narrower,
            LossySummary &summary)
      : input(input), options(options), lossless(lossless), narrower(narrower),
        summary(summary) {}

  Outcome run();

private:
  LogicalResult readSamples();
  LogicalResult probeInputs();
  FailureOr<Model> rebuild(ModuleOp module) const;
  FailureOr<Trial> build(const Choice &choice);
  FailureOr<int64_t> measureSize(const Trial &trial) const;
  Outcome fitSize(const PrecisionChoices &choices);
  Outcome refuseSize(int64_t smallest) const;
  LogicalResult runBeside(const Model &result, const Samples &samples);
  LogicalResult prove(const Trial &trial);
  bool agrees() const {
    return !options.minAgreement || !summary.fidelity ||
           summary.fidelity->agreement >= *options.minAgreement;
  }

  const Model &input;
  const CompressOptions &options;
  const Compressor &lossless;
  const Narrower &narrower;
  LossySummary &summary;
  std::optional<Samples> calibration;
  std::optional<Samples> heldBack;
  std::vector<std::optional<InputProducts>> inputs;
  /// Over all entry points, in the last trial.
  double worstCosine = 1;
};
} // namespace

/// Only 4-bit weights learn from samples. Otherwise all serve as the test.
LogicalResult Narrowing::readSamples() {
  heldBack = Samples::read(input, options.calibration);
  if (!heldBack)
    return failure();
  bool mayTake4Bits =
      options.precision.value_or(Precision::Int4) == Precision::Int4 &&
      llvm::any_of(narrower.weights, [](const WideWeight &weight) {
        return weight.grids.back().precision == Precision::Int4;
      });
  if (mayTake4Bits && heldBack->size() >= 2)
    std::tie(calibration, heldBack) = heldBack->holdSomeBack();
  return success();
}

FailureOr<Model> Narrowing::rebuild(ModuleOp module) const {
  if (!module || failed(runPipeline(module, [](OpPassManager &pm) {
        pm.addPass(createPruneBuffersPass());
      })))
    return failure();
  return input.rebuild(module, input.getPath());
}

LogicalResult Narrowing::probeInputs() {
  Probe probe = narrower.probe();
  FailureOr<Model> model = rebuild(probe.module.get());
  if (failed(model) || probe.weights.empty())
    return model;
  Samples samples = calibration->selectAtMost(
      kMostProbedBytes / std::max<int64_t>(probe.sampleBytes, 1));
  FailureOr<RunResult> result =
      samples.run(*model, {}, /*needsTflm=*/false, options.progress);
  if (failed(result))
    return failure();
  summary.calibrationSamples = samples.size();
  std::vector<const Array *> inputOf(narrower.weights.size());
  for (auto [weight, array] :
       llvm::zip(llvm::reverse(probe.weights), llvm::reverse(result->tensors)))
    inputOf[weight] = &array;
  inputs.resize(inputOf.size());
  parallelFor(input.getLoc().getContext(), 0, inputs.size(), [&](size_t i) {
    if (inputOf[i] && !inputOf[i]->bytes.empty())
      inputs[i].emplace(
          FloatRows{inputOf[i]->bytes, narrower.weights[i].rows.columns});
  });
  return success();
}

FailureOr<LossySearch::Trial> Narrowing::build(const Choice &choice) {
  summary.narrowed.clear();
  summary.changedTensors = 0;
  for (auto [weight, form] : llvm::zip_equal(narrower.weights, choice)) {
    Grid grid = form ? form->grid : Grid{Precision::Fp32};
    summary.changedTensors += form != nullptr;
    summary.narrowed.push_back(
        {weight.name, weight.consumer, formatType(weight.type),
         stringifyPrecision(grid.precision).str(),
         int64_t(weight.rows.bytes.size()), grid.getBytes(weight.rows),
         form ? std::sqrt(form->error) : 0});
  }
  Trial trial;
  trial.module = narrower.rewrite(choice);
  FailureOr<Model> plain = rebuild(trial.module.get());
  if (failed(plain))
    return failure();
  trial.plain = std::make_unique<Model>(std::move(*plain));
  // A decode would cost time and memory, for the little that is left.
  CompressOptions tidying = options;
  tidying.target = lossless.getBudgets().target->name;
  tidying.codecs = {"none"};
  trial.compressor =
      Compressor::run(*trial.plain, tidying, &lossless.getBudgets().before);
  if (!trial.compressor)
    return failure();
  return trial;
}

FailureOr<int64_t> Narrowing::measureSize(const Trial &trial) const {
  if (options.dataFiles.empty())
    return trial.size();
  FailureOr<ProgramAndData> files =
      splitData(trial.compressor->getOutput(), options.output);
  if (failed(files))
    return failure();
  return files->program.size() + files->data.size();
}

Outcome Narrowing::refuseSize(int64_t smallest) const {
  if (!options.precision && options.dataFiles.empty()) {
    ScopedDiagnosticHandler quiet(input.getLoc().getContext(),
                                  [](Diagnostic &) {});
    if (LossySearch(input, options, lossless).findSmallestSize() < smallest)
      return {std::nullopt};
  }
  return emitError(input.getLoc())
         << "--max-size=" << *options.maxSize
         << " is not met: the smallest size reachable with these flags is "
         << smallest
         << " bytes, with every weight as narrow as its kernel or delegate "
            "allows";
}

/// The savings are estimates, so it asks for more until the file fits.
Outcome Narrowing::fitSize(const PrecisionChoices &choices) {
  const int64_t most = choices.getSaving(choices.chooseToSave(INT64_MAX));
  for (int64_t wanted = input.size() - *options.maxSize;;) {
    Choice choice = choices.chooseToSave(wanted);
    FailureOr<Trial> trial = build(choice);
    if (failed(trial))
      return failure();
    FailureOr<int64_t> size = measureSize(*trial);
    if (failed(size))
      return failure();
    if (*size <= *options.maxSize)
      return std::optional<Trial>(std::move(trial));
    if (choices.getSaving(choice) == most)
      return refuseSize(*size);
    wanted = choices.getSaving(choice) + (*size - *options.maxSize);
  }
}

LogicalResult Narrowing::runBeside(const Model &result,
                                   const Samples &samples) {
  // On noise, an original that does not run is only worth a word in the report.
  std::optional<ScopedDiagnosticHandler> listener;
  if (summary.isOnNoise)
    listener.emplace(input.getLoc().getContext(), [&](Diagnostic &diagnostic) {
      const std::string message = diagnostic.str();
      StringRef reason = message;
      reason.consume_front(kCannotRun);
      summary.whyNotRun = reason;
    });
  FailureOr<Predictions> before = Predictions::compute(
      input, samples, /*needsTflm=*/false, options.progress);
  listener.reset();
  if (failed(before))
    return success(summary.isOnNoise);
  FailureOr<Predictions> after = Predictions::compute(
      result, samples, /*needsTflm=*/false, options.progress);
  if (failed(after) || !before->hasShapesOf(*after))
    return emitError(input.getLoc(),
                     "nothing was written: the runtime runs this model, but "
                     "not the narrowed one; try a wider --precision");
  Fidelity fidelity = before->compare(*after);
  if (!summary.fidelity || fidelity.cosine < summary.fidelity->cosine)
    summary.fidelity = fidelity;
  return success();
}

/// Runs every entry point. The report has the figures for the samples that were
/// given, or else for the worst.
LogicalResult Narrowing::prove(const Trial &trial) {
  const Model &result = trial.compressor->getOutput();
  summary.fidelity.reset();
  summary.isOnNoise = true;
  for (func::FuncOp graph : getEntryPoints(input)) {
    if (heldBack && graph == getMainGraph(input))
      continue;
    if (std::optional<Samples> noise = Samples::makeUp(graph, kMadeUpSamples)) {
      if (failed(runBeside(result, *noise)))
        return failure();
    } else if (!getInputPorts(graph).empty()) {
      summary.whyNotRun = "no inputs of such types can be made up";
    }
  }
  double cosine = summary.fidelity ? summary.fidelity->cosine : 1;
  if (heldBack) {
    summary.fidelity.reset();
    summary.isOnNoise = false;
    if (failed(runBeside(result, *heldBack)))
      return failure();
  }
  if (!summary.fidelity && summary.whyNotRun.empty())
    summary.whyNotRun = "it has no inputs";
  if (summary.whyNotRun.empty() && hasOtherSignatures(input))
    summary.whyNotRun = "only its first signature can be run";
  worstCosine =
      std::min(cosine, summary.fidelity ? summary.fidelity->cosine : 1);
  return success();
}

Outcome Narrowing::run() {
  if ((!options.calibration.empty() && failed(readSamples())) ||
      (calibration && failed(probeInputs())))
    return failure();
  Precision precision = options.precision.value_or(Precision::Int4);
  options.progress("Rounding the weights", 0, 1);
  PrecisionChoices choices(input.getLoc().getContext(), narrower.weights,
                           precision, inputs);
  options.progress("Rounding the weights", 1, 1);

  // With only an agreement to keep, each precision is tried in turn.
  const bool mayWiden = !options.precision && !options.maxSize;
  while (true) {
    Outcome trial = failure();
    if (options.maxSize)
      trial = fitSize(choices);
    else if (FailureOr<Trial> built =
                 build(choices.chooseEverywhere(precision));
             succeeded(built))
      trial = std::optional<Trial>(std::move(built));
    if (failed(trial) || !*trial)
      return trial;
    if (failed(prove(**trial)))
      return failure();
    if (worstCosine >= kLeastCosine && agrees())
      return trial;
    precision = Precision(int(precision) - 1);
    if (!mayWiden)
      break;
    if (precision == Precision::Fp32)
      return {std::nullopt};
  }
  if (!agrees())
    return emitError(
        input.getLoc(),
        llvm::formatv(
            "--min-agreement={0} is not met: the narrowed model agrees on "
            "{1:P1} of the inputs; allow a wider precision or a larger size",
            *options.minAgreement, summary.fidelity->agreement));
  return emitError(
      input.getLoc(),
      llvm::formatv("nothing was written: the narrowed model's outputs have a "
                    "cosine of only {0:F2} with the original's; {1}allow a "
                    "wider precision or a larger size",
                    worstCosine,
                    heldBack ? ""
                             : "that is on noise, so give --calibration, or "));
}

Outcome crimp::narrowModel(const Model &input, const CompressOptions &options,
                           const Compressor &lossless, LossySummary &summary) {
  const TargetInfo &target = *lossless.getBudgets().target;
  const bool isAsked = options.precision || !options.dataFiles.empty();
  if (!isAsked && (options.sweep || !options.codecs.empty() ||
                   lossless.getAfter().fileBytes <= options.maxSize))
    return {std::nullopt};
  OwningOpRef<ModuleOp> plain = input.getModule().clone();
  if (failed(runPipeline(*plain, [&](OpPassManager &pm) {
        input.getKind().buildPlainForm(pm);
        pm.addPass(createDedupeBuffersPass());
      })))
    return failure();
  std::unique_ptr<Narrower> narrower =
      input.getKind().createNarrower(*plain, target);
  if (!narrower && isAsked)
    return emitWrongUsage(input.getLoc())
           << "--precision is for ExecuTorch and LiteRT, and the target "
           << target.name << " has no kernels for it; give --max-size instead";
  if (!narrower)
    return {std::nullopt};
  for (const std::string &obstacle : narrower->obstacles)
    emitWarning(input.getLoc(), obstacle);
  if (narrower->weights.empty() && isAsked)
    return emitError(
        input.getLoc(),
        "it has no fp32 weights that a kernel could read in fewer bits; "
        "those of XNNPACK's delegates, of embeddings and of LiteRT's layers "
        "can be");
  if (narrower->weights.empty())
    return {std::nullopt};

  LossySummary own;
  own.losslessBytes = lossless.getAfter().fileBytes;
  Outcome trial = Narrowing(input, options, lossless, *narrower, own).run();
  if (succeeded(trial) && *trial) {
    // It refers to bytes that end here.
    (*trial)->module = nullptr;
    summary = std::move(own);
  }
  return trial;
}
