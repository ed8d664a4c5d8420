//===- Compress.cpp - The compress command --------------------------------===//

#include "LossySearch.h"
#include "crimp/Report/Report.h"
#include "llvm/Support/Path.h"

using namespace mlir;
using namespace crimp;

/// NAME.compressed.tflite, as TFLM's tool has it, and alike for the other
/// formats.
static std::string getDefaultOutput(StringRef input, const Format &format) {
  std::string extension = ("." + format.name).str();
  size_t nameStart = input.size() - llvm::sys::path::filename(input).size();
  return input.take_front(input.find_insensitive(extension, nameStart)).str() +
         ".compressed" + extension;
}

static int64_t findSmallestSize(const Model &input, CompressOptions options) {
  options.progress = {};
  Compressor lossless(input, options);
  if (failed(lossless.run()))
    return INT64_MAX;
  return options.lossy
             ? LossySearch(input, options, lossless).findSmallestSize()
             : lossless.getAfter().fileBytes;
}

/// Writes every output, or none.
static FailureOr<CompressionSummary> finish(const Model &input,
                                            Compressor &compressor,
                                            const CompressOptions &options,
                                            std::optional<LossySummary> lossy,
                                            const TensorSet &changed) {
  MLIRContext &context = *compressor.getTarget().getContext();
  OutputFiles files;
  auto reach = [&](const CompressOptions &looser) {
    return findSmallestSize(input, looser);
  };
  if (failed(compressor.checkBudgets(reach)) || failed(compressor.write(files)))
    return failure();
  CompressionSummary summary = std::move(compressor).takeSummary();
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
  if (!options.target.empty() &&
      !TargetAttr::getPreset(&context, options.target))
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
    options.output = getDefaultOutput(options.input, input->getFormat());
  Compressor lossless(*input, options);
  if (failed(lossless.run()))
    return failure();
  if (!options.lossy)
    return finish(*input, lossless, options, std::nullopt, {});

  LossySummary summary;
  LossySearch search(*input, options, lossless);
  FailureOr<std::optional<LossySearch::Trial>> trial = search.run(summary);
  if (failed(trial))
    return failure();
  return *trial ? finish(*input, *(*trial)->compressor, options, summary,
                         (*trial)->changed)
                : finish(*input, lossless, options, summary, {});
}
