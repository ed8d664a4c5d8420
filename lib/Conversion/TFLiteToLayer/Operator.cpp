//===- Operator.cpp - One TFLite operator on its way to layers ------------===//

#include "Operator.h"

#include "mlir/IR/TypeUtilities.h"
#include "llvm/Support/Endian.h"

#include <cmath>

using namespace mlir;
using namespace crimp;
using namespace crimp::tfl;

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

SmallVector<bool> Operator::getNamedAxes() {
  SmallVector<bool> isNamed(getInputShape().size());
  for (int64_t axis : getIntegers(1, "axes", /*mayBeWide=*/true))
    if (size_t place = getAxis(axis, isNamed.size()); !isRefused())
      isNamed[place] = true;
  return isNamed;
}

Quantization Operator::getQuantization(Value tensor) {
  Fields fields = tfl::getQuantization(tensor);
  Quantization stored = Quantization::getStored(tensor);
  Type type = getElementTypeOrSelf(tensor);
  const unsigned bits = type.getIntOrFloatBitWidth();
  // Converters give a constant of zeros a scale of 0.
  expect(
      fields.getVector<float>("scale").size() == 1 && !fields.has("details") &&
          std::isfinite(stored.scale) &&
          (stored.scale > 0 || (stored.scale == 0 && to.getFixedBytes(tensor))),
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
  if (!expect(std::abs(steps) < float(INT32_MAX - 65535),
              "has scales that overflow TFLM's arithmetic"))
    return 0;
  const int32_t most = isInt(16) ? INT16_MAX : INT8_MAX;
  return std::clamp(int32_t(steps) + quantization.zero, -most - 1, most);
}

layer::Limits Operator::getLimits() {
  constexpr layer::Limits byActivation[] = {
      layer::kNoLimits, {0, FLT_MAX}, {-1, 1}, {0, 6}};
  const auto activation = size_t(options.getInt("fused_activation_function"));
  if (!expect(activation < std::size(byActivation),
              "has a fused activation that TFLM ignores"))
    return layer::kNoLimits;
  layer::Limits limits = byActivation[activation];
  if (isInt(8) || isInt(16))
    for (float &limit : limits)
      if (std::abs(limit) != FLT_MAX)
        limit = float(quantize(limit, getQuantization(getOutput())));
  return limits;
}

layer::RangeAttr Operator::getRange(unsigned position) {
  if (!isInt(8) && !isInt(16))
    return getFullRange();
  const Quantization in = getQuantization(getInput(position));
  const Quantization out = getQuantization(getOutput());
  if (isInt(16)) {
    expect(in.zero == 0 && out.zero == 0,
           "has int16 tensors with a zero point");
    return getFullRange();
  }
  auto [min, max] = getLimits();
  return layer::RangeAttr::get(getContext(), in.zero, out.zero,
                               int64_t(std::max(min, -128.0F)),
                               int64_t(std::min(max, 127.0F)));
}

bool Operator::expectSize(Shape shape) {
  return expect(getByteSize(getType().clone(shape)).value_or(INT64_MAX) <=
                    layer::kLargestTensorBytes,
                "needs a tensor of over 256 MiB");
}

void Operator::write(Value value, unsigned position) {
  to.values[getOutput(position)] = reshape(value, getOutputShape(position));
}
