//===- Generator.cpp - Plan a model, then write its C ---------------------===//

#include "Generate/Generator.h"

#include "Generate/Answers.h"
#include "Generate/Folder.h"
#include "Generate/WeightsFile.h"
#include "Lossy/LossySearch.h"
#include "Model/Output.h"
#include "llvm/ADT/SmallVectorExtras.h"
#include "llvm/ADT/StringExtras.h"

using namespace mlir;
using namespace crimp;

constexpr size_t kSelfTestRounds = 4;

namespace {
/// Keeps back what a lossy search says, since only the last one counts.
class HeldMessages {
public:
  explicit HeldMessages(MLIRContext &context) {
    handler.emplace(&context, [this](Diagnostic &diagnostic) {
      messages.push_back({diagnostic.getLocation(), diagnostic.getSeverity(),
                          diagnostic.str()});
    });
  }
  HeldMessages(const HeldMessages &) = delete;
  ~HeldMessages();

  void clear() { messages.clear(); }

private:
  struct Message {
    Location loc;
    DiagnosticSeverity severity;
    std::string text;
  };
  std::vector<Message> messages;
  std::optional<ScopedDiagnosticHandler> handler;
};
} // namespace

HeldMessages::~HeldMessages() {
  handler.reset();
  // The search knows its budget by the flag of `compress`.
  constexpr StringLiteral theirs = "--max-size";
  for (auto &[loc, severity, text] : messages) {
    if (size_t at = text.find(theirs); at != std::string::npos)
      text.replace(at, theirs.size(), "--max-flash");
    loc.getContext()->getDiagEngine().emit(loc, severity) << text;
  }
}

LogicalResult Generator::planFor(const Model &model) {
  layers = lowerToLayers(model, options.device, options.batch);
  if (layers && !options.weights.empty())
    layer::requireModel(*layers)->setAttr(layer::kBindsWeightsAttr,
                                          UnitAttr::get(layers->getContext()));
  FailureOr<Plan> plan = layers ? getFitter().run() : FailureOr<Plan>();
  if (succeeded(plan))
    best = std::move(*plan);
  return plan;
}

/// The search counts the bytes of a compressed file. Those fall nearly as the
/// flash does, so it is asked for less by what is over, until nothing is. If
/// that leaves much to spare, it is asked for more.
LogicalResult Generator::approximate() {
  constexpr int mostTrials = 8;
  CompressOptions terms;
  terms.target = "tflm-reference";
  terms.codecs = {"huffman"};
  terms.maxArena = kUnlimitedArena;
  terms.firmwareHasDecode = terms.lossy = true;
  terms.calibration = options.calibration;
  terms.minAgreement = options.minAgreement;
  terms.progress = options.progress;
  HeldMessages held(*input.getLoc().getContext());
  FailureOr<Compressor> lossless = Compressor::run(input, terms);
  if (failed(lossless))
    return failure();

  int64_t fileBytes = lossless->getAfter().fileBytes;
  std::optional<int64_t> knownToFit;
  for (int trial = 1; trial <= mostTrials; ++trial) {
    if (knownToFit && trial == mostTrials)
      terms.maxSize = knownToFit;
    else if (options.maxFlash && !getFitter().fits(best))
      terms.maxSize = std::max<int64_t>(
          fileBytes - (getFitter().getExcessFlash(best) * (trial + 3) / 4) - 16,
          0);
    held.clear();
    LossySummary losses;
    LossySearch search(input, terms, *lossless);
    FailureOr<std::optional<LossySearch::Trial>> found = search.run(losses);
    if (succeeded(found) && !*found && knownToFit &&
        terms.maxSize != knownToFit) {
      terms.maxSize = knownToFit;
      continue;
    }
    if (failed(found) || !*found)
      return found;
    losses.losslessBytes = lossy->losslessBytes;
    losses.changedTensors = int64_t((*found)->changed.size());
    lossy = losses;
    fileBytes = (*found)->size();
    std::unique_ptr<Model> model = std::move((*found)->plain);
    if (failed(planFor(*model)))
      return failure();
    approximation = std::move(model);
    // A goal may keep the weights plain, and then loss buys nothing.
    if (!options.maxFlash && best.getFlashBytes() >= lossy->losslessBytes) {
      held.clear();
      lossy.emplace().losslessBytes = losses.losslessBytes;
      const LogicalResult result = planFor(input);
      approximation.reset();
      return result;
    }
    if (options.maxFlash && trial < mostTrials - 2 && getFitter().fits(best) &&
        fileBytes <= terms.maxSize) {
      // The goal may spend flash on speed, which is not worth any loss.
      Fitter smallest(*layers, options, layer::Goal::Size);
      FailureOr<Plan> least = smallest.run();
      if (failed(least))
        return failure();
      if (int64_t spare = -smallest.getExcessFlash(*least);
          spare > *options.maxFlash / 100) {
        knownToFit = terms.maxSize;
        terms.maxSize = fileBytes + (spare * 19 / 20);
        continue;
      }
    }
    // One over its size is the coarsest that there is, and has not been judged.
    if (fileBytes > terms.maxSize.value_or(INT64_MAX) && getFitter().fits(best))
      terms.maxSize = fileBytes;
    else if (getFitter().getExcessFlash(best) <= 0 ||
             fileBytes > terms.maxSize.value_or(INT64_MAX))
      break;
  }
  return success();
}

LogicalResult Generator::plan() {
  if (failed(planFor(input)))
    return failure();
  if (options.lossy)
    lossy.emplace().losslessBytes = best.getFlashBytes();
  const bool needsLoss = options.maxFlash ? getFitter().getExcessFlash(best) > 0
                                          : options.minAgreement.has_value();
  if (options.lossy && needsLoss && getFitter().getExcessRam(best) <= 0 &&
      failed(approximate()))
    return failure();
  return getFitter().fits(best) ? success()
                                : getFitter().refuse(best, input.getLoc());
}

/// The code no longer equals the input, so this is what to verify it against.
LogicalResult Generator::addApproximation(OutputFiles &files,
                                          GenerationSummary &summary) const {
  MLIRContext &context = *input.getLoc().getContext();
  summary.files.push_back(summary.name + kLossySuffix.str());
  const std::string path = joinPath(options.folder, summary.files.back());
  // A model bears no mark, so it counts as ours if its C lies beside it.
  if (llvm::sys::fs::exists(path) &&
      (!llvm::is_contained(listGeneratedModels(getSourceFolder(options)),
                           summary.name) ||
       getCanonicalPath(path) == getCanonicalPath(options.input)))
    return emitError(FileLineColLoc::get(&context, path, 0, 0),
                     "the changed model would replace this; move it, or choose "
                     "another --name or folder");
  return emitIfError(context, files.add(path, [&](raw_ostream &os) {
    os << llvm::toStringRef(approximation->getBytes());
  }));
}

LogicalResult Generator::write(GenerationSummary &summary) {
  MLIRContext &context = *input.getLoc().getContext();
  ConvertLayerToEmitCPassOptions conversion{
      summary.name, {}, options.section, {}};
  func::FuncOp model = layer::requireModel(*layers);
  const std::vector<std::string> custom =
      listCustomFunctions(model, summary.name);
  if (options.selfTest && (computesInFloats(model) || !custom.empty()))
    return emitError(
        input.getLoc(),
        "--self-test compares bits with TFLM's, but this model computes in "
        "floats or has a custom operator; leave the flag out");
  if (options.selfTest) {
    FailureOr<Answers> answers =
        Answers::forNoise(approximation ? *approximation : input, *layers,
                          kSelfTestRounds, options.progress);
    if (failed(answers))
      return failure();
    for (size_t round = 0; round < kSelfTestRounds; ++round)
      conversion.answers.push_back(hashOutputs(
          llvm::map_to_vector(answers->outputs, [&](const Array &output) {
            return output.getSample(round);
          })));
  }
  OutputFiles files;
  files.addFolder(options.folder);
  if (!options.weights.empty() &&
      failed(addWeightsFile(files, options.weights, *best.module, conversion)))
    return failure();
  summary.weights = options.weights;
  if (failed(runPipeline(*best.module, [&](OpPassManager &pm) {
        pm.addPass(createConvertLayerToEmitCPass(conversion));
      })))
    return failure();

  FailureOr<std::vector<std::string>> names = addFolder(
      files, options, summary.name, *best.module, best.measured.kernels);
  if (failed(names))
    return failure();
  summary.files = std::move(*names);
  summary.footprint = best.measured.footprint;
  summary.lossy = lossy;
  if (!custom.empty())
    emitWarning(input.getLoc())
        << "for its custom operators, define " << llvm::join(custom, ", ")
        << "; " << summary.name << ".h declares them";
  if (approximation && failed(addApproximation(files, summary)))
    return failure();
  return commitWithPage(files, options.html, summary, context);
}
