//===- Targets.cpp - What each runtime decodes, and at what cost ----------===//

#include "crimp/Codec/Lut.h"
#include "crimp/Dialect/Crimp/Internal/TargetInfo.h"
#include "crimp/Host/Internal/Words.h"
#include "mlir/IR/Builders.h"

using namespace mlir;
using namespace crimp;

static TargetInfo describeTflm() {
  TargetInfo target;
  target.name = "tflm";
  target.title = "TensorFlow Lite Micro, CMSIS-NN kernels";
  target.codecs = {Codec::Lut, Codec::Huffman, Codec::Prune};
  target.getElementTypes = [](Builder &b) -> SmallVector<Type> {
    return {b.getI1Type(),  b.getI8Type(),  b.getI16Type(),
            b.getI32Type(), b.getI64Type(), b.getF32Type()};
  };
  target.costs = {/*bufferBytes=*/12, /*tensorBytes=*/32,
                  /*decodeBytes=*/24,
                  /*pairBytes=*/12,   /*setupBytes=*/56,
                  /*lutPs=*/500,
                  /*huffmanPs=*/7000, /*prunePs=*/3000,
                  /*linkPs=*/5000};
  target.allowsCmsisNn = true;
  target.stripsUnreadOperands = true;
  target.looser = "tflm-reference";
  return target;
}

static TargetInfo describeTflmReference() {
  TargetInfo target = describeTflm();
  target.name = "tflm-reference";
  target.title = "TensorFlow Lite Micro, reference kernels";
  target.allowsCmsisNn = false;
  target.looser = "";
  return target;
}

static TargetInfo describeLiteRt() {
  TargetInfo target;
  target.name = "litert";
  target.title = "LiteRT";
  target.engine = Engine::LiteRt;
  target.needsEveryZeroPoint = true;
  return target;
}

static TargetInfo describeTflmLegacy() {
  TargetInfo target;
  target.name = "tflm-legacy";
  target.title = "older and vendors' copies of TensorFlow Lite Micro";
  target.allowsCmsisNn = true;
  target.needsEveryZeroPoint = true;
  return target;
}

static TargetInfo describeExecuTorch() {
  TargetInfo target;
  target.name = "executorch";
  target.title = "ExecuTorch";
  target.loads = Loads::Program;
  target.engine = Engine::ExecuTorch;
  target.codecs = {Codec::Lut};
  target.getElementTypes = [](Builder &b) -> SmallVector<Type> {
    return {b.getI1Type(),  b.getI8Type(),   b.getIntegerType(8, false),
            b.getI16Type(), b.getI32Type(),  b.getI64Type(),
            b.getF16Type(), b.getBF16Type(), b.getF32Type(),
            b.getF64Type()};
  };
  target.byteTables = true;
  target.costs = {/*bufferBytes=*/8, /*tensorBytes=*/64, /*decodeBytes=*/0,
                  /*pairBytes=*/280, /*setupBytes=*/160};
  return target;
}

static TargetInfo describeOwnRuntime() {
  TargetInfo target;
  target.name = kOwnTargetName;
  target.title = "crimp's runtime";
  target.loads = Loads::Tosa;
  target.engine = Engine::Crimp;
  target.codecs = {Codec::Lut, Codec::Huffman, Codec::Prune, Codec::Float};
  target.getElementTypes = [](Builder &b) -> SmallVector<Type> {
    return {b.getI1Type(),  b.getI8Type(),   b.getIntegerType(8, false),
            b.getI16Type(), b.getI32Type(),  b.getI64Type(),
            b.getF16Type(), b.getBF16Type(), b.getF32Type()};
  };
  target.costs.bufferBytes = 32;
  return target;
}

ArrayRef<TargetInfo> crimp::listTargets() {
  static const TargetInfo targets[] = {
      describeTflm(),       describeTflmReference(), describeLiteRt(),
      describeTflmLegacy(), describeExecuTorch(),    describeOwnRuntime()};
  return targets;
}

std::string crimp::listTargetNames() {
  return listAlternatives(
      llvm::map_range(listTargets(), std::mem_fn(&TargetInfo::name)));
}

static const TargetInfo *
findFirst(function_ref<bool(const TargetInfo &)> fits) {
  const TargetInfo *found = llvm::find_if(listTargets(), fits);
  return found == listTargets().end() ? nullptr : found;
}

const TargetInfo *crimp::findTarget(StringRef name) {
  return findFirst([&](const TargetInfo &info) { return info.name == name; });
}

const TargetInfo *crimp::findTarget(TargetAttr target) {
  if (!target)
    return nullptr;
  StringRef name = target.getName();
  if (const TargetInfo *preset = findTarget(name))
    return preset;
  // IR may state costs of its own under a longer name, such as "tflm-board".
  return findFirst(
      [&](const TargetInfo &info) { return name.starts_with(info.name); });
}

const TargetInfo &crimp::getDefaultTarget(Engine engine) {
  return *findFirst(
      [&](const TargetInfo &info) { return info.engine == engine; });
}

const TargetInfo &crimp::getDefaultTarget(Loads loads) {
  return *findFirst(
      [&](const TargetInfo &info) { return info.loads == loads; });
}

bool crimp::runsOn(TargetAttr target, Engine engine) {
  const TargetInfo *info = findTarget(target);
  return info && info->engine == engine;
}

TargetAttr TargetInfo::getAttr(MLIRContext *context,
                               const DeviceInfo *device) const {
  Costs costs = this->costs;
  if (device && device->tflm && engine == Engine::Tflm) {
    costs.lutPs = std::lround(1000 * device->tflm->lut);
    costs.huffmanPs = std::lround(1000 * device->tflm->huffman);
    costs.prunePs = std::lround(1000 * device->tflm->prune);
    costs.linkPs = std::lround(1000 * device->tflm->link);
  }
  Builder b(context);
  return TargetAttr::get(
      context, b.getStringAttr(name),
      b.getStrArrayAttr(llvm::map_to_vector(codecs, stringifyCodec)),
      b.getTypeArrayAttr(getElementTypes ? getElementTypes(b)
                                         : SmallVector<Type>()),
      alignment,
      CostsAttr::get(context, costs.bufferBytes, costs.tensorBytes,
                     costs.decodeBytes, costs.pairBytes, costs.setupBytes,
                     costs.lutPs, costs.huffmanPs, costs.prunePs, costs.linkPs),
      byteTables);
}

TargetAttr TargetAttr::getPreset(MLIRContext *context, StringRef name) {
  const TargetInfo *info = findTarget(name);
  return info ? info->getAttr(context) : nullptr;
}

TargetAttr TargetAttr::lookup(Operation *op) {
  Operation *module = isa<ModuleOp>(op) ? op : op->getParentOfType<ModuleOp>();
  return module ? module->getAttrOfType<TargetAttr>(kAttrName) : nullptr;
}

bool TargetAttr::supportsLutWidth(unsigned width) const {
  return width != 0 &&
         (getByteTables() ? 8 % width == 0 : width <= LutCode::kMaxWidth);
}

bool TargetAttr::supports(Codec codec) const {
  return llvm::is_contained(getCodecs().getAsValueRange<StringAttr>(),
                            stringifyCodec(codec));
}

bool TargetAttr::supports(Type elementType) const {
  return llvm::is_contained(getElementTypes().getAsValueRange<TypeAttr>(),
                            elementType);
}
