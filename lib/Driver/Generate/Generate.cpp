//===- Generate.cpp - The generate command --------------------------------===//

#include "crimp/Driver/Generate.h"

#include "Generate/Answers.h"
#include "Generate/Fit.h"
#include "Generate/Folder.h"
#include "Generate/Packages.h"
#include "Generate/WeightsFile.h"
#include "Lossy/LossySearch.h"
#include "crimp/Dialect/Crimp/IR/Tensors.h"
#include "crimp/Dialect/Crimp/Internal/TargetInfo.h"
#include "crimp/Dialect/TFLite/IR/Runtimes.h"
#include "crimp/Dialect/TFLite/IR/TflmModel.h"
#include "crimp/Driver/Internal/Usage.h"
#include "crimp/Host/Internal/Words.h"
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

class Generator {
public:
  Generator(const Model &input, const GenerateOptions &options,
            layer::Goal goal)
      : input(input), options(options), goal(goal) {}

  /// Fails unless the plan is within the budgets.
  LogicalResult plan();
  LogicalResult write(GenerationSummary &summary);

private:
  LogicalResult planFor(const Model &model);
  LogicalResult approximate();
  LogicalResult addApproximation(OutputFiles &files,
                                 GenerationSummary &summary) const;
  Fitter getFitter() const { return {*layers, options, goal}; }

  const Model &input;
  const GenerateOptions &options;
  layer::Goal goal;
  /// The input with changed weights, if `best` is for that.
  std::unique_ptr<Model> approximation;
  std::optional<LossySummary> lossy;
  OwningOpRef<ModuleOp> layers;
  Plan best;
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
  llvm::Error error = options.html.empty()
                          ? llvm::Error::success()
                          : files.add(options.html, [&](raw_ostream &os) {
                              printHtml(os, summary);
                            });
  return emitIfError(context, error ? std::move(error) : files.commit());
}

/// TFLM's figures are for the nearest device that crimp has a model of.
static std::optional<GenerationSummary::Baseline>
findBaseline(const Model &model, const DeviceInfo &device) {
  const DeviceInfo *nearest =
      device.tflm
          ? &device
          : findDevice(device.isa == DeviceInfo::Isa::Helium ? "cortex-m55"
                                                             : "cortex-m4");
  FailureOr<Model> decoded;
  if (hasDecodes(model.getModule())) {
    if (OwningOpRef<ModuleOp> module = model.decompress())
      decoded = model.rebuild(*module, model.getPath());
    if (failed(decoded))
      return std::nullopt;
  }
  const Model &plain = succeeded(decoded) ? *decoded : model;
  ModuleOp module = plain.getModule();
  if (tfl::whyNotLoadable(
          module, getDefaultTarget(Engine::Tflm).getAttr(module.getContext())))
    return std::nullopt;
  std::optional<tfl::FirmwareCosts> costs =
      tfl::TflmModel(module, nearest).getFirmwareCosts();
  if (!costs)
    return std::nullopt;
  return GenerationSummary::Baseline{nearest->name.str(), nearest->title.str(),
                                     costs->codeBytes,    plain.size(),
                                     costs->arenaBytes,   costs->instructions};
}

static LogicalResult checkPlaces(const GenerateOptions &options,
                                 MLIRContext &context) {
  Location nowhere = UnknownLoc::get(&context);
  if (!options.package.empty() && !findPackage(options.package))
    return emitWrongUsage(nowhere)
           << "unknown package '" << options.package << "'; expected "
           << listAlternatives(llvm::map_range(
                  listPackages(),
                  [](const Package &own) -> StringRef { return own.name; }));
  if (StringRef fault = findSectionFault(options.section); !fault.empty())
    return emitWrongUsage(nowhere) << "--section: " << fault;
  if (!options.weights.empty() && !options.section.empty())
    return emitWrongUsage(nowhere) << "--section is for weights that are "
                                      "linked in, and so excludes --weights";
  if (!options.weights.empty() && !StringRef(options.weights).ends_with(".ptd"))
    return emitWrongUsage(nowhere)
           << "--weights takes a file that ends in .ptd";
  if (llvm::sys::fs::exists(options.folder) &&
      !llvm::sys::fs::is_directory(options.folder))
    return emitWrongUsage(FileLineColLoc::get(&context, options.folder, 0, 0))
           << "this is a file, but -o takes a folder for the C";
  return success();
}

FailureOr<GenerationSummary> crimp::generate(MLIRContext &context,
                                             const GenerateOptions &options) {
  Location nowhere = UnknownLoc::get(&context);
  const DeviceInfo *device = findDevice(options.device);
  if (!device)
    return emitWrongUsage(nowhere)
           << "unknown device '" << options.device << "'; expected "
           << listAlternatives(llvm::map_range(listDevices(),
                                               std::mem_fn(&DeviceInfo::name)));
  // With only an agreement to keep, the point of loss is the least flash.
  const bool seeksSmallest =
      options.lossy && !options.maxFlash && options.goal == "balanced";
  const auto *goal = llvm::find(
      layer::kGoalNames, seeksSmallest ? "size" : StringRef(options.goal));
  if (goal == std::end(layer::kGoalNames))
    return emitWrongUsage(nowhere)
           << "cannot optimize for '" << options.goal << "'; expected "
           << listAlternatives(ArrayRef(layer::kGoalNames));
  GenerationSummary summary;
  summary.input = options.input;
  summary.folder = options.folder;
  summary.name =
      options.name.empty() ? getDefaultName(options.input) : options.name;
  summary.device = device->name;
  summary.deviceTitle = device->title;
  summary.goal = StringRef(*goal).str();
  if (StringRef fault = findNameFault(summary.name); !fault.empty())
    return emitWrongUsage(nowhere)
           << "cannot call a model '" << summary.name << "': " << fault;
  if (failed(checkPlaces(options, context)))
    return failure();

  FailureOr<Model> input = Model::read(context, options.input);
  if (failed(input))
    return failure();
  if (isTFLite(*input) ? options.batch != 0 : options.lossy || options.selfTest)
    return emitWrongUsage(input->getLoc())
           << "--lossy and --self-test are for a .tflite, and --batch is for "
              "TOSA";
  Generator generator(*input, options,
                      layer::Goal(goal - std::begin(layer::kGoalNames)));
  if (failed(generator.plan()))
    return failure();
  if (isTFLite(*input))
    summary.tflm = findBaseline(*input, *device);
  if (failed(generator.write(summary)))
    return failure();
  return summary;
}
