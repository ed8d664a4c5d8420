//===- Operator.cpp - One TFLite operator on its way to layers ------------===//

#include "Operator.h"

#include "mlir/IR/TypeUtilities.h"
#include "llvm/Support/Endian.h"

#include <cmath>

using namespace mlir;
using namespace crimp;
using namespace crimp::tfl;

/// The most that TFLM's kernels take.
constexpr int64_t kMostAxes = 6;

Value Destination::read(Value tensor) {
  Value &value = values[tensor];
  auto constant = tensor.getDefiningOp<ConstantOp>();
  if (!value && constant)
    value = createConstant(tensor, buffers.lookup(constant),
                           layer::getShape(tensor));
  return value ? value : tensor;
}

Value Destination::createConstant(Value tensor, BufferOp buffer, Shape shape) {
  Location loc = buffer->getParentOp()->getLoc();
  if (StringAttr name = getTensorName(tensor))
    loc = NameLoc::get(name, loc);
  return ConstantOp::create(
      builder, loc, cast<RankedTensorType>(tensor.getType()).clone(shape),
      buffer, RecordAttr());
}

std::optional<ArrayRef<uint8_t>>
Destination::getFixedBytes(Value tensor) const {
  auto constant = tensor ? tensor.getDefiningOp<ConstantOp>() : nullptr;
  if (!constant || constant.getOpaque())
    return std::nullopt;
  BufferOp buffer = buffers.lookup(constant);
  if (buffer.getIsMutable() ||
      getByteSize(tensor.getType()) != int64_t(buffer.getBytes().size()))
    return std::nullopt;
  return buffer.getBytes();
}

std::string tfl::describeElements(Value tensor) {
  Type type = getElementTypeOrSelf(tensor);
  if (!type.isIntOrFloat())
    return "has tensors that are not numbers";
  if (type.isInteger(1))
    return "has bool tensors";
  std::string kind = type.isUnsignedInteger() ? "uint" : "int";
  return "has " + (type.isInteger() ? kind : "float") +
         std::to_string(type.getIntOrFloatBitWidth()) + " tensors";
}

std::string Destination::whyNotHeld(Value tensor) const {
  auto type = tensor ? dyn_cast<RankedTensorType>(tensor.getType()) : nullptr;
  if (!type)
    return "lacks a tensor that it needs";
  Type element = type.getElementType();
  if (!element.isInteger(8) && !element.isSignlessInteger(16) &&
      !element.isSignlessInteger(32) && !element.isF32())
    return describeElements(tensor);
  if (!type.hasStaticShape() || llvm::is_contained(type.getShape(), 0))
    return "has an empty tensor, or one without a fixed shape";
  if (type.getRank() > kMostAxes ||
      getByteSize(type).value_or(INT64_MAX) > layer::kLargestTensorBytes)
    return "has a tensor of over 256 MiB or 6 axes";
  if (tensor.getDefiningOp<DecodeOp>())
    return "reads a tensor that is still compressed";
  if (isa_and_present<TensorOp, ConstantOp>(tensor.getDefiningOp()) &&
      !getFixedBytes(tensor))
    return "reads a variable, or a tensor that is sparse or never written";
  return "";
}

Quantization Quantization::getStored(Value tensor) {
  Fields fields = getQuantization(tensor);
  ArrayRef<float> scales = fields.getVector<float>("scale");
  ArrayRef<int64_t> zeros = fields.getVector<int64_t>("zero_point");
  if (scales.empty() || zeros.empty())
    return {0, 0};
  return {scales.front(), int32_t(zeros.front())};
}

bool Operator::expect(bool holds, const Twine &otherwise) {
  if (!holds && cause.empty())
    cause = otherwise.str();
  return cause.empty();
}

float Operator::getFloatOption(StringRef name) const {
  auto value = options.get<FloatAttr>(name);
  return value ? float(value.getValueAsDouble()) : 0;
}

Integers Operator::getIntegers(unsigned position, StringRef role,
                               bool mayBeWide) {
  Value tensor = getInput(position);
  std::optional<ArrayRef<uint8_t>> bytes = to.getFixedBytes(tensor);
  const bool isWide =
      bytes && mayBeWide && getElementTypeOrSelf(tensor).isSignlessInteger(64);
  Integers values;
  if (!bytes ||
      !(isWide || getElementTypeOrSelf(tensor).isSignlessInteger(32))) {
    expect(false, "has no int32 constant for its " + role);
    return values;
  }
  // TFLM keeps only the low half of a wide one.
  for (size_t place = 0; place < bytes->size(); place += isWide ? 8 : 4)
    values.push_back(
        int32_t(llvm::support::endian::read32le(bytes->data() + place)));
  return values;
}

size_t Operator::getAxis(int64_t axis, size_t rank) {
  const size_t fromStart = axis < 0 ? axis + rank : axis;
  return expect(fromStart < rank, "names an axis that its input lacks")
             ? fromStart
             : 0;
}

Quantization Operator::getQuantization(Value tensor) {
  Fields fields = tfl::getQuantization(tensor);
  Quantization stored = Quantization::getStored(tensor);
  Type type = getElementTypeOrSelf(tensor);
  const unsigned bits = type.getIntOrFloatBitWidth();
  expect(fields.getVector<float>("scale").size() == 1 &&
             !fields.has("details") && std::isfinite(stored.scale) &&
             stored.scale > 0,
         "has a tensor without one positive scale and a zero point");
  return expect(type.isUnsignedInteger() ? llvm::isUIntN(bits, stored.zero)
                                         : llvm::isIntN(bits, stored.zero),
                "has a zero point that its type cannot hold")
             ? stored
             : Quantization();
}

Scale Operator::getScale(double factor) {
  std::optional<Scale> scale = Scale::get(factor);
  expect(scale.has_value(), "has scales that overflow TFLM's arithmetic");
  return scale.value_or(Scale());
}

int32_t Operator::quantize(float real, Quantization quantization) {
  const float steps = std::round(real / quantization.scale);
  if (!expect(std::abs(steps) < float(INT32_MAX - 255),
              "has scales that overflow TFLM's arithmetic"))
    return 0;
  return std::clamp(int32_t(steps) + quantization.zero, -128, 127);
}

layer::RangeAttr Operator::getRange() {
  enum Activation : uint8_t { None, Relu, ReluFromMinus1To1, Relu6 };
  const Quantization in = getQuantization(getInput());
  const Quantization out = getQuantization(getOutput());
  const int64_t activation = options.getInt("fused_activation_function");
  expect(activation >= None && activation <= Relu6,
         "has a fused activation that TFLM ignores");
  int32_t min = activation == None ? -128 : out.zero;
  int32_t max = activation == Relu6 ? quantize(6, out) : 127;
  if (activation == ReluFromMinus1To1) {
    min = quantize(-1, out);
    max = quantize(1, out);
  }
  return layer::RangeAttr::get(getContext(), in.zero, out.zero,
                               std::min(min, max), max);
}

Value Operator::reshape(Value value, Shape shape) {
  return layer::getShape(value) == shape
             ? value
             : layer::reshape(to.builder, loc, value, shape);
}

void Operator::write(Value value, unsigned position) {
  to.values[getOutput(position)] = reshape(value, getOutputShape(position));
}
