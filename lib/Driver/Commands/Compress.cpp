//===- Compress.cpp - The compress command --------------------------------===//

#include "Commands/BlockFiles.h"
#include "Commands/DataInputs.h"
#include "Kinds/ModelKind.h"
#include "Lossless/Remedies.h"
#include "Lossless/RunSummary.h"
#include "Lossy/Narrowing.h"
#include "Model/Output.h"
#include "crimp/Driver/Internal/Usage.h"
#include "crimp/Format/CArray/CArray.h"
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

static LogicalResult checkDataOutput(const Model &input,
                                     const CompressOptions &options) {
  const std::string path = getDataPathFor(options.output);
  if (isStandardOutput(options.output) || CArray::forOutput(options.output))
    return emitWrongUsage(input.getLoc())
           << "--data makes two files, so -o must name a .pte";
  for (const std::string &given : options.dataFiles)
    if (getCanonicalPath(given) == getCanonicalPath(path))
      return emitWrongUsage(input.getLoc())
             << "the narrowed weights would replace " << given
             << ", which other programs may share; give -o another name";
  return success();
}

/// Adds a program and its data file, and makes `summary` count both.
static LogicalResult addWithData(OutputFiles &files, const Model &whole,
                                 CompressionSummary &summary) {
  FailureOr<ProgramAndData> parts = splitData(whole, summary.after.path);
  if (failed(parts))
    return failure();
  const auto &[program, data] = *parts;
  summary.dataFile = FileSize{data.getPath().str(), data.size()};
  const int64_t total = program.size() + data.size();
  summary.after.parts.push_back(
      {ByteKind::Structure, "data file", total - summary.after.fileBytes});
  summary.after.fileBytes = total;
  return success(
      succeeded(addOutput(files, program.getPath(), program, whole)) &&
      succeeded(addOutput(files, data.getPath(), data, whole)));
}

/// Verifies the result, and adds it and its spec to `files`.
static LogicalResult addOutputs(OutputFiles &files, const Compressor &result,
                                const CompressOptions &options,
                                CompressionSummary &summary) {
  const Model &input = result.getInput();
  const Attempt &best = result.getBest();
  if (!result.isUnchanged() &&
      failed(input.verifyAgainst(best.output, kResultDiffers)))
    return failure();
  if (failed(options.dataFiles.empty()
                 ? addOutput(files, options.output, result.getOutput(), input,
                             &result.getAfter())
                 : addWithData(files, result.getOutput(), summary)))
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
  OutputFiles files;
  auto explainSize = [&](InFlightDiagnostic &error) {
    suggestRemedies(error, result, [&](const CompressOptions &looser) {
      return findSmallestSize(input, looser);
    });
  };
  if (failed(result.getBudgets().check(result.getAfter(), input.getLoc(),
                                       explainSize)))
    return failure();
  CompressionSummary summary = summarizeRun(result);
  if (failed(addOutputs(files, result, options, summary)))
    return failure();
  if (std::optional<CArray> array = CArray::forOutput(options.output)) {
    summary.arraySymbol = getArraySymbol(input, options.output);
    summary.arrayHeader = array->getHeaderPath();
  }
  summary.lossy = std::move(lossy);
  for (TensorRow &row : summary.tensors)
    row.isApproximate = changed.count({row.subgraph, row.index}) != 0;

  if (failed(commitWithPage(files, options.html, summary,
                            *input.getLoc().getContext())))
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
  FailureOr<Model> input =
      readWithData(context, options.input, options.dataFiles);
  if (failed(input))
    return failure();
  if (input->getKind().getTraits().isData())
    return compressToBlocks(*input, options);
  if (options.output.empty())
    options.output = getDefaultOutput(options.input, *input);
  if (!options.dataFiles.empty() && failed(checkDataOutput(*input, options)))
    return failure();
  FailureOr<Compressor> lossless = Compressor::run(*input, options);
  if (failed(lossless))
    return failure();
  if (!options.lossy)
    return finish(*input, *lossless, options, std::nullopt, {});

  LossySummary summary;
  LossySearch search(*input, options, *lossless);
  FailureOr<std::optional<LossySearch::Trial>> trial =
      narrowModel(*input, options, *lossless, summary);
  if (succeeded(trial) && !*trial)
    trial = search.run(summary);
  if (failed(trial))
    return failure();
  return *trial ? finish(*input, *(*trial)->compressor, options, summary,
                         (*trial)->changed)
                : finish(*input, *lossless, options, summary, {});
}
