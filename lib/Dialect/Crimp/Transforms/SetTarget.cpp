//===- SetTarget.cpp - Put a preset target on the module ------------------===//

#include "crimp/Dialect/Crimp/Internal/DeviceInfo.h"
#include "crimp/Dialect/Crimp/Internal/TargetInfo.h"
#include "crimp/Dialect/Crimp/Transforms/Passes.h"

namespace crimp {
#define GEN_PASS_DEF_SETTARGETPASS
#include "crimp/Dialect/Crimp/Transforms/Passes.h.inc"
} // namespace crimp

using namespace mlir;
using namespace crimp;

/// The kind of model that `module` was imported from, if it says so.
static std::optional<Loads> findSource(ModuleOp module) {
  for (Operation &op : module.getOps()) {
    StringRef name = op.getName().getStringRef();
    if (name == "tfl.model" || name == "et.program")
      return name == "tfl.model" ? Loads::TFLite : Loads::Program;
  }
  return std::nullopt;
}

namespace {
struct SetTarget : crimp::impl::SetTargetPassBase<SetTarget> {
  using Base::Base;

  void runOnOperation() override {
    ModuleOp module = getOperation();
    TargetAttr target = TargetAttr::getPreset(&getContext(), preset);
    if (!target) {
      emitError(module.getLoc())
          << "unknown target '" << preset.getValue() << "'";
      return signalPassFailure();
    }
    // A target for TOSA takes any IR, and carries ops that it does not know.
    const Loads loads = findTarget(target)->loads;
    if (std::optional<Loads> source = findSource(module);
        source && source != loads && loads != Loads::Tosa) {
      emitError(module.getLoc()) << "the target " << preset.getValue()
                                 << " does not load this kind of model; "
                                 << getDefaultTarget(*source).name << " does";
      return signalPassFailure();
    }
    for (const std::string &codec : codecs) {
      if (codec != "none" && !symbolizeCodec(codec)) {
        emitError(module.getLoc()) << "unknown codec '" << codec << "'";
        return signalPassFailure();
      }
    }

    module->removeAttr(kDeviceAttr);
    if (!device.empty()) {
      const DeviceInfo *known = findDevice(device);
      if (!known) {
        emitError(module.getLoc())
            << "unknown device '" << device.getValue() << "'";
        return signalPassFailure();
      }
      module->setAttr(kDeviceAttr, StringAttr::get(&getContext(), device));
      target = findTarget(target)->getAttr(&getContext(), known);
    }

    SmallVector<Attribute> kept;
    for (auto codec : target.getCodecs().getAsRange<StringAttr>())
      if (codecs.empty() || llvm::is_contained(codecs, codec.getValue()))
        kept.push_back(codec);
    module->setAttr(TargetAttr::kAttrName,
                    TargetAttr::get(&getContext(), target.getName(),
                                    ArrayAttr::get(&getContext(), kept),
                                    target.getElementTypes(),
                                    target.getAlignment(), target.getCosts(),
                                    target.getByteTables()));
  }
};
} // namespace
