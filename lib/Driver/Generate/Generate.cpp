//===- Generate.cpp - The generate command --------------------------------===//

#include "crimp/Driver/Generate.h"

#include "Generate/Folder.h"
#include "Generate/Generator.h"
#include "Generate/Packages.h"
#include "crimp/Dialect/Crimp/IR/Tensors.h"
#include "crimp/Dialect/Crimp/Internal/TargetInfo.h"
#include "crimp/Dialect/TFLite/IR/Runtimes.h"
#include "crimp/Dialect/TFLite/IR/TflmModel.h"
#include "crimp/Driver/Internal/Usage.h"
#include "crimp/Host/Internal/Words.h"

using namespace mlir;
using namespace crimp;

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
