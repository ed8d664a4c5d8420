//===- Destination.cpp - The function that is being built -----------------===//

#include "Operator.h"

#include <cmath>

using namespace mlir;
using namespace crimp;
using namespace crimp::layer;
using namespace crimp::tfl;

/// The most that TFLM's kernels take.
constexpr int64_t kMostAxes = 6;

Value Destination::read(Value tensor) {
  Value &value = values[tensor];
  if (value || isTooLarge)
    return value ? value : tensor;
  if (auto constant = tensor.getDefiningOp<ConstantOp>())
    value = createConstant(tensor, buffers.lookup(constant), tensor.getType());
  else if (std::optional<SmallVector<float>> floats = getFloats(tensor))
    value = createConstant(tensor,
                           buffers.getOrCreate(tensor.getLoc(), "floats",
                                               toBytes<float>(*floats), 16),
                           tensor.getType());
  return value ? value : tensor;
}

Value Destination::createConstant(Value tensor, BufferOp buffer, Type type) {
  Location loc = buffer->getParentOp()->getLoc();
  StringAttr name = getTensorName(tensor);
  if (name)
    loc = NameLoc::get(name, loc);
  if (!allowance.spend(buffer.getBytes().size()))
    refuseSize(toString(allowance.refuse("uses constants that come to")),
               name ? name.getValue() : "a constant");
  return ConstantOp::create(builder, loc, cast<RankedTensorType>(type), buffer,
                            RecordAttr());
}

Value Destination::createState(Location loc, Type type,
                               ArrayRef<int8_t> initial) {
  OpBuilder::InsertionGuard guard(builder);
  if (depth != 0)
    builder.setInsertionPointToStart(&model.front());
  return StateOp::create(builder, loc, type, initial);
}

namespace {
/// How the integers of a constant stand for numbers.
struct Channels {
  ArrayRef<float> scales;
  ArrayRef<int64_t> zeros;
  /// The neighbouring elements that are of one channel.
  int64_t run = 1;

  static std::optional<Channels> get(Value constant);
};
} // namespace

std::optional<Channels> Channels::get(Value constant) {
  Fields fields = getQuantization(constant);
  Channels channels{fields.getVector<float>("scale"),
                    fields.getVector<int64_t>("zero_point")};
  Type type = getElementTypeOrSelf(constant);
  if (!(type.isSignlessInteger(4) || type.isInteger(8) ||
        type.isSignlessInteger(16)) ||
      fields.has("details") || channels.scales.empty() ||
      channels.zeros.empty())
    return std::nullopt;
  if (channels.scales.size() == 1)
    return channels;
  Shape shape = getShape(constant);
  const auto axis = size_t(fields.getInt("quantized_dimension"));
  if (axis >= shape.size() || shape[axis] != int64_t(channels.scales.size()))
    return std::nullopt;
  channels.run = getStrides(shape)[axis];
  return channels;
}

Value Destination::getStored(Value tensor) const {
  auto op = tensor ? tensor.getDefiningOp<OperatorOp>() : nullptr;
  if (!op || !op.is({"DEQUANTIZE"}) || !holdsFloats(tensor))
    return tensor;
  Value stored = op.getInput(0);
  return getFixedBytes(stored) && getShape(stored) == getShape(tensor) &&
                 (getElementTypeOrSelf(stored).isF16() || Channels::get(stored))
             ? stored
             : tensor;
}

std::vector<uint8_t> Destination::getUnpacked(Value constant) const {
  ArrayRef<uint8_t> packed = *getFixedBytes(constant);
  if (!holdsIntegers(constant, 4))
    return packed;
  std::vector<uint8_t> bytes(getElementCount(constant));
  for (auto [i, byte] : llvm::enumerate(bytes))
    byte = uint8_t(llvm::SignExtend32<4>(packed[i / 2] >> (i % 2 * 4)));
  return bytes;
}

std::optional<SmallVector<float>> Destination::getFloats(Value tensor) const {
  tensor = getStored(tensor);
  if (!getFixedBytes(tensor))
    return std::nullopt;
  Type type = getElementTypeOrSelf(tensor);
  const std::optional<Channels> channels = Channels::get(tensor);
  if (!type.isF32() && !type.isF16() && !channels)
    return std::nullopt;
  const std::vector<uint8_t> bytes = getUnpacked(tensor);
  const int64_t size = getElementBytes(tensor);
  SmallVector<float> floats(getElementCount(tensor));
  for (auto [i, number] : llvm::enumerate(floats)) {
    uint32_t bits = 0;
    std::memcpy(&bits, &bytes[i * size], size);
    if (!channels) {
      number =
          type.isF32()
              ? llvm::bit_cast<float>(bits)
              : APFloat(APFloat::IEEEhalf(), APInt(16, bits)).convertToFloat();
      continue;
    }
    const size_t channel = i / channels->run % channels->scales.size();
    const double level = type.isUnsignedInteger()
                             ? double(bits)
                             : llvm::SignExtend32(bits, 8 * size);
    number = channels->scales[channel] *
             float(level -
                   double(channels->zeros[channel % channels->zeros.size()]));
  }
  return floats;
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
      !element.isSignlessInteger(32) && !element.isF32() &&
      !element.isInteger(1))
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

void Destination::refuseSize(const Twine &cause, StringRef name) {
  if (!std::exchange(isTooLarge, true))
    refusals.add("it", cause.str(), name);
}

DictionaryAttr tfl::getPort(Value tensor) {
  Builder builder(tensor.getContext());
  NamedAttrList port;
  if (StringAttr name = getTensorName(tensor))
    port.set("name", name);
  const Quantization stored = Quantization::getStored(tensor);
  if (std::isfinite(stored.scale) && stored.scale > 0 &&
      getElementTypeOrSelf(tensor).isInteger()) {
    port.set("scale", builder.getF32FloatAttr(stored.scale));
    port.set("zero_point", builder.getI64IntegerAttr(stored.zero));
  }
  return port.getDictionary(builder.getContext());
}
