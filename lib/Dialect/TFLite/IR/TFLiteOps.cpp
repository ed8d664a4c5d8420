//===- TFLiteOps.cpp - A thin carrier for TFLite graphs -------------------===//

#include "crimp/Dialect/Crimp/Internal/TargetInfo.h"
#include "crimp/Dialect/TFLite/IR/TFLite.h"
#include "crimp/Dialect/TFLite/IR/TflmModel.h"
#include "mlir/IR/Builders.h"
#include "mlir/IR/DialectImplementation.h"
#include "llvm/ADT/TypeSwitch.h"

using namespace mlir;
using namespace crimp;
using namespace crimp::tfl;

#include "crimp/Dialect/TFLite/IR/TFLiteDialect.cpp.inc"

#define GET_TYPEDEF_CLASSES
#include "crimp/Dialect/TFLite/IR/TFLiteTypes.cpp.inc"

#define GET_OP_CLASSES
#include "crimp/Dialect/TFLite/IR/TFLiteOps.cpp.inc"

bool tfl::isTflm(TargetAttr target) { return runsOn(target, Engine::Tflm); }

namespace {
struct TflmModelProvider : RuntimeModelInterface {
  using RuntimeModelInterface::RuntimeModelInterface;

  std::unique_ptr<RuntimeModel> create(ModuleOp module,
                                       TargetAttr target) const override {
    return isTflm(target) ? std::make_unique<TflmModel>(module) : nullptr;
  }
};
} // namespace

void TFLiteDialect::initialize() {
  addTypes<ElementType>();
  addOperations<
#define GET_OP_LIST
#include "crimp/Dialect/TFLite/IR/TFLiteOps.cpp.inc"
      >();
  addInterfaces<TflmModelProvider>();
}

static TypedValue<RankedTensorType> getTensorAt(ValueRange values,
                                                unsigned position) {
  if (position >= values.size())
    return nullptr;
  return dyn_cast<TypedValue<RankedTensorType>>(values[position]);
}

TypedValue<RankedTensorType> OperatorOp::getInput(unsigned position) {
  return getTensorAt(getInputs(), position);
}

TypedValue<RankedTensorType> OperatorOp::getOutput(unsigned position) {
  return getTensorAt(getOutputs(), position);
}

Fields OperatorOp::getOptions() {
  return Fields(getFieldsAttr()).getTable("builtin_options");
}

ModelOp tfl::getModel(ModuleOp module) {
  auto models = module.getOps<ModelOp>();
  return models.empty() ? nullptr : *models.begin();
}

static StringRef getFieldsName(Operation *op) {
  return isa<ModelOp, OperatorOp>(op) ? "fields" : StringRef(kFieldsAttr);
}

Fields tfl::getFields(Operation *op) { return op->getAttr(getFieldsName(op)); }

void tfl::setFields(Operation *op, const Fields &fields) {
  if (fields.empty() && !isa<ModelOp>(op))
    op->removeAttr(getFieldsName(op));
  else
    op->setAttr(getFieldsName(op), fields.getAttr(op->getContext()));
}

Fields tfl::getFields(Value tensor) { return getRecord(tensor).getFields(); }

Fields tfl::getQuantization(Value tensor) {
  return getFields(tensor).getTable("quantization");
}

std::optional<int64_t> tfl::getFirstAddedOpcode(ArrayRef<Attribute> codes) {
  for (auto [index, code] : llvm::enumerate(codes))
    if (Fields(code).getString("custom_code") == kDecodeCode)
      return index;
  return std::nullopt;
}

ChannelsAttr tfl::getChannels(RecordAttr record) {
  MLIRContext *context = record.getContext();
  Fields quantization = Fields(record.getFields()).getTable("quantization");
  size_t count = quantization.getVector<float>("scale").size();
  SmallVector<int64_t> zeroPoints(
      quantization.getVector<int64_t>("zero_point"));
  if (count == 0 || zeroPoints.empty())
    return ChannelsAttr::getSingle(context);

  // TFLM repeats the first zero point unless there is one for each scale.
  if (zeroPoints.size() != count)
    zeroPoints.assign(count, zeroPoints.front());
  bool allZero = zeroPoints.front() == 0 && llvm::all_equal(zeroPoints);
  return ChannelsAttr::get(
      context, quantization.getInt("quantized_dimension"), int64_t(count),
      allZero ? nullptr : DenseI64ArrayAttr::get(context, zeroPoints));
}

std::pair<float, int64_t> tfl::getScaleAndZeroPoint(Value tensor) {
  Fields quantization = getQuantization(tensor);
  ArrayRef<float> scales = quantization.getVector<float>("scale");
  ArrayRef<int64_t> zeroPoints = quantization.getVector<int64_t>("zero_point");
  if (scales.empty() || !(scales.front() > 0) ||
      !cast<RankedTensorType>(tensor.getType()).getElementType().isInteger())
    return {1, 0};
  return {scales.front(), zeroPoints.empty() ? 0 : zeroPoints.front()};
}
