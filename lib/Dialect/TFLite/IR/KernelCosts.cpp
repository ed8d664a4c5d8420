//===- KernelCosts.cpp - What one TFLM kernel takes -----------------------===//

#include "KernelCosts.h"

#include "crimp/Codec/Internal/CodecInfo.h"
#include "crimp/Dialect/TFLite/IR/Runtimes.h"

using namespace mlir;
using namespace crimp;
using namespace crimp::tfl;

using Tensor = TypedValue<RankedTensorType>;

// Operators are not verified, so each of these tolerates a missing operand.

static int64_t getCount(Tensor tensor) {
  return tensor && getByteSize(tensor.getType())
             ? tensor.getType().getNumElements()
             : 0;
}

static int64_t getRank(Tensor tensor) {
  return tensor ? tensor.getType().getRank() : 0;
}

static int64_t getDim(Tensor tensor, int64_t axis) {
  return getCount(tensor) && axis < getRank(tensor)
             ? tensor.getType().getDimSize(axis)
             : 1;
}

static bool isInteger(Tensor tensor, unsigned width) {
  return tensor && tensor.getType().getElementType().isInteger(width);
}

int64_t tfl::getArenaBytes(Value tensor) {
  auto type =
      dyn_cast_if_present<RankedTensorType>(tensor ? tensor.getType() : Type());
  if (!type)
    return 0;
  // A resource handle is an int32. A -1 left in a shape is taken as 1.
  SmallVector<int64_t> shape(type.getShape());
  llvm::replace(shape, ShapedType::kDynamic, int64_t{1});
  Type element = type.getElementType();
  if (isa<ElementType>(element))
    element = IntegerType::get(type.getContext(), 32);
  // Where the size overflows, it must still count as more than any budget.
  constexpr int64_t tooMany = int64_t{1} << 40;
  return alignInArena(
      getByteSize(RankedTensorType::get(shape, element)).value_or(tooMany));
}

static int64_t getFixedBytes(StringRef code) {
  // A guess for kernels of the application's own.
  constexpr int64_t unknownBytes = 256;
  const TflmKernel *kernel = findTflmKernel(code);
  return kNodeBytes + (kernel && kernel->permanentBytes >= 0
                           ? kernel->permanentBytes
                           : unknownBytes);
}

KernelBytes tfl::getPermanentBytes(OperatorOp op) {
  int64_t bytes = getFixedBytes(op.getCode());
  Tensor weights = op.getInput(1);
  int64_t channels = 0;
  bool isPerChannel =
      weights && getQuantization(weights).getVector<float>("scale").size() > 1;
  if (op.is({"CONV_2D", "TRANSPOSE_CONV"}) ||
      (op.is({"FULLY_CONNECTED"}) && isPerChannel))
    channels = getDim(weights, 0);
  else if (op.is({"DEPTHWISE_CONV_2D"}))
    channels = getDim(weights, 3);
  else if (op.is({"SOFTMAX"}) && isInteger(op.getInput(0), 16))
    bytes += 2 * alignInArena(int64_t{2} * 513);
  else if (op.is({"RESHAPE"}) && !getCount(op.getOutput(0)))
    bytes += 32;
  else if (op.is({"BATCH_MATMUL"}))
    bytes +=
        (op.getOptions().getInt("adj_x") ? getArenaBytes(op.getInput(0)) : 0) +
        (op.getOptions().getInt("adj_y") ? 0 : getArenaBytes(weights));
  bytes += kScratchHandleBytes * int64_t(getScratchBytes(op).size());
  return {bytes, channels};
}

int64_t
tfl::getDecodePermanentBytes(ArrayRef<std::pair<Codec, ChannelsAttr>> results) {
  int64_t bytes = kNodeBytes + alignInArena(8 * int64_t(results.size()));
  for (auto [codec, channels] : results) {
    // A decoder that follows channels keeps their count and size as well.
    CodecInfo::Needs needs = getCodecInfo(codec).needs;
    bytes += needs == CodecInfo::Needs::Nothing ? 64 : 80;
    if (needs == CodecInfo::Needs::ZeroPoints && channels.getZeroPoints())
      bytes += alignInArena(channels.getCount());
  }
  return bytes;
}

int64_t tfl::getConcatenationPermanentBytes() {
  return getFixedBytes("CONCATENATION");
}

SmallVector<int64_t, 2> tfl::getScratchBytes(OperatorOp op) {
  Tensor input = op.getInput(0);
  Tensor second = op.getInput(1);
  Tensor output = op.getOutput(0);
  bool isQuantized = isInteger(output, 8) || isInteger(output, 16);

  if (op.is({"CONV_2D", "DEPTHWISE_CONV_2D", "FULLY_CONNECTED"}) &&
      isInteger(second, 4))
    return {getCount(second)};
  if (op.is({"UNIDIRECTIONAL_SEQUENCE_LSTM"}))
    return SmallVector<int64_t, 2>(4, getArenaBytes(op.getInput(19)));
  if (op.is({"SVDF"})) {
    int64_t filters = 4 * getDim(input, 0) * getDim(second, 0);
    if (!isQuantized)
      return {filters};
    return {filters, 4 * getCount(output)};
  }
  if (op.is({"TRANSPOSE_CONV"}) && isQuantized) {
    if (isInteger(output, 8))
      return {4 * getCount(output)};
    if (isInteger(op.getInput(3), 16))
      return {8 * getCount(op.getInput(3)), 8 * getCount(output)};
    return {8 * getCount(output)};
  }
  if (op.is({"MEAN", "SUM"}) && isQuantized)
    return {4 * getCount(output), 4 * getRank(input), 4 * getCount(second)};
  if (op.is({"MEAN", "SUM", "REDUCE_MAX", "REDUCE_MIN", "REDUCE_ALL"}))
    return {4 * getRank(input), 4 * getCount(second)};
  if (op.is({"MIRROR_PAD"}))
    return {4 * getRank(input), 4 * getRank(input)};
  if (op.is({"ADD_N"}))
    return {8 * int64_t(op.getInputs().size())};
  return {};
}

double tfl::getNanoseconds(OperatorOp op) {
  Tensor input = op.getInput(0);
  Tensor weights = op.getInput(1);
  auto outputs = double(getCount(op.getOutput(0)));
  auto perRow = [](Tensor tensor, int64_t axis) {
    return double(getCount(tensor)) / double(getDim(tensor, axis));
  };

  // A multiply-accumulate takes about a nanosecond. A convolution also pays for
  // each filter position, which weighs more where there are few channels.
  double work = outputs;
  if (op.is({"CONV_2D"})) {
    work *= perRow(weights, 0) * (0.9 + (4.0 / double(getDim(weights, 3))));
  } else if (op.is({"DEPTHWISE_CONV_2D"})) {
    work *= perRow(weights, 3) * 4.5;
  } else if (op.is({"FULLY_CONNECTED"})) {
    work *= perRow(weights, 0) * 0.9;
  } else if (op.is({"TRANSPOSE_CONV"})) {
    work = double(getCount(op.getInput(2))) * perRow(weights, 3);
  } else if (op.is({"BATCH_MATMUL"}) && getRank(input) >= 2) {
    int64_t fromEnd = op.getOptions().getInt("adj_x") ? 2 : 1;
    work *= double(getDim(input, getRank(input) - fromEnd));
  } else if (op.is({"SVDF"})) {
    work = double(getDim(input, 0)) *
           double(getCount(weights) + getCount(op.getInput(2)));
  } else if (op.is({"UNIDIRECTIONAL_SEQUENCE_LSTM"})) {
    work = 0;
    for (unsigned position = 1; position <= 8; ++position)
      work += 1.2 * perRow(input, 2) * double(getCount(op.getInput(position)));
  } else if (op.is({"CONCATENATION", "RESHAPE"})) {
    work *= 0.2;
  } else {
    work = 4 * std::max(outputs, double(getCount(input)));
  }
  return kCallNanoseconds + work;
}

double tfl::getSlowLutNanoseconds(RankedTensorType type, ChannelsAttr channels,
                                  unsigned width) {
  bool isUnrolled = type.getElementType().isInteger(8) && width >= 2 &&
                    width <= 4 && channels.getAxis() == 0;
  return isUnrolled ? 0 : 2.5 * double(type.getNumElements());
}
