//===- Compress.cpp - The compress command --------------------------------===//

#include "Lossless/Remedies.h"
#include "Lossless/RunSummary.h"
#include "Lossy/LossySearch.h"
#include "Model/Output.h"
#include "crimp/Format/CArray/CArray.h"
#include "crimp/Report/Report.h"
#include "llvm/Support/Path.h"

using namespace mlir;
using namespace crimp;

/// NAME.compressed.tflite, as TFLM's tool has it, and alike for the other
/// formats. An array gives an array.
static std::string getDefaultOutput(StringRef input, const Model &model) {
  if (model.getFile().array) {
    StringRef extension = llvm::sys::path::extension(input);
    return (input.drop_back(extension.size()) + ".compressed" +
            (CArray::forOutput(input) ? extension : ".cc"))
        .str();
  }
  std::string extension = ("." + model.getFormat().name).str();
  size_t nameStart = input.size() - llvm::sys::path::filename(input).size();
  return input.take_front(input.find_insensitive(extension, nameStart)).str() +
         ".compressed" + extension;
}

static int64_t findSmallestSize(const Model &input, CompressOptions options) {
  options.progress = {};
  FailureOr<Compressor> lossless = Compressor::run(input, options);
  if (failed(lossless))
    return INT64_MAX;
  return options.lossy
             ? LossySearch(input, options, *lossless).findSmallestSize()
             : lossless->getAfter().fileBytes;
}

/// Verifies the result, and adds it and its spec to `files`.
static LogicalResult addOutputs(OutputFiles &files, const Compressor &result,
                                const CompressOptions &options) {
  const Model &input = result.getInput();
  const Attempt &best = result.getBest();
  if (!result.isUnchanged() &&
      failed(input.verifyAgainst(best.output, kResultDiffers)))
    return failure();
  if (failed(addOutput(files, options.output, result.getOutput(), input,
                       &result.getAfter())))
    return failure();
  if (options.emitSpec.empty())
    return success();
  if (result.isUnchanged() && !best.plan.empty())
    emitWarning(input.getLoc())
        << "the input is kept as it is, and the plan in " << options.emitSpec
        << " would not make it smaller";
  return emitIfError(*input.getLoc().getContext(),
                     files.add(options.emitSpec, [&](raw_ostream &os) {
                       printSpec(os, best.plan);
                     }));
}

/// Writes every output, or none.
static FailureOr<CompressionSummary> finish(const Model &input,
                                            const Compressor &result,
                                            const CompressOptions &options,
                                            std::optional<LossySummary> lossy,
                                            const TensorSet &changed) {
  MLIRContext &context = *input.getLoc().getContext();
  OutputFiles files;
  auto explainSize = [&](InFlightDiagnostic &error) {
    suggestRemedies(error, result, [&](const CompressOptions &looser) {
      return findSmallestSize(input, looser);
    });
  };
  if (failed(result.getBudgets().check(result.getAfter(), input.getLoc(),
                                       explainSize)) ||
      failed(addOutputs(files, result, options)))
    return failure();
  CompressionSummary summary = summarizeRun(result);
  if (std::optional<CArray> array = CArray::forOutput(options.output)) {
    summary.arraySymbol = getArraySymbol(input, options.output);
    summary.arrayHeader = array->getHeaderPath();
  }
  summary.lossy = std::move(lossy);
  for (TensorRow &row : summary.tensors)
    row.isApproximate = changed.count({row.subgraph, row.index}) != 0;

  llvm::Error error = options.html.empty()
                          ? llvm::Error::success()
                          : files.add(options.html, [&](raw_ostream &os) {
                              printHtml(os, summary);
                            });
  if (failed(emitIfError(context, error ? std::move(error) : files.commit())))
    return failure();
  return summary;
}

FailureOr<CompressionSummary> crimp::compress(MLIRContext &context,
                                              CompressOptions options) {
  context.loadDialect<CrimpDialect>();
  if (!options.target.empty() && !findTarget(options.target))
    return emitError(UnknownLoc::get(&context))
           << "unknown target '" << options.target << "'";
  if (options.lossy && (options.minAgreement || options.sweep) &&
      options.calibration.empty())
    return emitError(
        UnknownLoc::get(&context),
        "agreement is measured on calibration inputs, but there are none");
  FailureOr<Model> input = Model::read(context, options.input);
  if (failed(input))
    return failure();
  if (options.output.empty())
    options.output = getDefaultOutput(options.input, *input);
  FailureOr<Compressor> lossless = Compressor::run(*input, options);
  if (failed(lossless))
    return failure();
  if (!options.lossy)
    return finish(*input, *lossless, options, std::nullopt, {});

  LossySummary summary;
  LossySearch search(*input, options, *lossless);
  FailureOr<std::optional<LossySearch::Trial>> trial = search.run(summary);
  if (failed(trial))
    return failure();
  return *trial ? finish(*input, *(*trial)->compressor, options, summary,
                         (*trial)->changed)
                : finish(*input, *lossless, options, summary, {});
}
