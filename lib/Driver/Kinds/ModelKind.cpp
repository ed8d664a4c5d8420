//===- ModelKind.cpp - What most kinds of model do alike ------------------===//

#include "Kinds/ModelKind.h"

#include "crimp/Driver/Internal/Usage.h"

using namespace mlir;
using namespace crimp;

const ModelKind &ModelKind::get(const Format &format) {
  switch (format.kind) {
  case Format::TFLite:
    return getTFLiteKind();
  case Format::Program:
    return getExecuTorchKind();
  case Format::Data:
    return getDataKind();
  case Format::Tosa:
    return getTosaKind();
  }
  llvm_unreachable("unknown kind of format");
}

const ModelKind &ModelKind::get(Loads loads) {
  return get(*llvm::find_if(Format::getAll(), [&](const Format &format) {
    return crimp::getTraits(format).loads == loads;
  }));
}

const TargetInfo *ModelKind::guessTarget(const Model &,
                                         const CompressOptions &) const {
  std::optional<Loads> loads = getTraits().loads;
  return loads ? &getDefaultTarget(*loads) : nullptr;
}

FailureOr<const TargetInfo *>
ModelKind::chooseTarget(const Model &model,
                        const CompressOptions &options) const {
  const TargetInfo *target = options.target.empty()
                                 ? guessTarget(model, options)
                                 : findTarget(options.target);
  if (std::optional<Loads> loads = getTraits().loads;
      loads && target->loads != loads)
    return emitWrongUsage(model.getLoc())
           << "the target " << target->name << " does not load ."
           << model.getFormat().name << " files; leave --target out, or give "
           << getDefaultTarget(*loads).name;
  if (failed(checkOptions(model, target, options)))
    return failure();
  return target;
}

FailureOr<const Format *> ModelKind::chooseOutputFormat(const Model &model,
                                                        StringRef path) const {
  const Format *named = Format::fromExtension(path);
  if (named && named != &model.getFormat())
    return emitError(model.getLoc())
           << "it can only be written as ." << model.getFormat().name
           << ", not as " << path;
  return &model.getFormat();
}

OwningOpRef<ModuleOp> ModelKind::decompress(const Model &model) const {
  OwningOpRef<ModuleOp> plain = model.getModule().clone();
  auto build = [&](OpPassManager &pm) { buildDecompression(pm); };
  return succeeded(runPipeline(*plain, build)) ? std::move(plain) : nullptr;
}

FailureOr<const DeviceInfo *> crimp::chooseDevice(const Model &model,
                                                  StringRef name) {
  const DeviceInfo *device = findDevice(name);
  if (name.empty())
    return device;
  if (!device || !device->tflm)
    return emitWrongUsage(model.getLoc())
           << "there is no model of TFLM on '" << name << "'; expected "
           << listTflmDeviceNames();
  if (model.getKind().getTraits().loads != getDefaultTarget(Engine::Tflm).loads)
    return emitWrongUsage(model.getLoc())
           << "--device models TFLM, which does not load ."
           << model.getFormat().name << " files";
  return device;
}
