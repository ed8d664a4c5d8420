//===- OperandRules.cpp - Which operands may be decoded or sliced ---------===//

#include "crimp/Dialect/Crimp/Internal/TargetInfo.h"
#include "crimp/Dialect/TFLite/IR/TFLite.h"
#include "llvm/ADT/StringSwitch.h"
#include "llvm/Support/FormatVariadic.h"

using namespace mlir;
using namespace crimp;
using namespace crimp::tfl;

static constexpr uint32_t operands(std::initializer_list<unsigned> positions) {
  uint32_t mask = 0;
  for (unsigned position : positions)
    mask |= 1U << position;
  return mask;
}

/// The operands that the reference kernels and CMSIS-NN first read while they
/// run. A decoded tensor has no values before then.
static uint32_t getPortableOperands(StringRef code) {
  return llvm::StringSwitch<uint32_t>(code)
      .Cases({"CONV_2D", "DEPTHWISE_CONV_2D", "FULLY_CONNECTED"},
             operands({1, 2}))
      .Case("TRANSPOSE_CONV", operands({1, 3}))
      .Case("SVDF", operands({2, 3}))
      .Cases({"ASSIGN_VARIABLE", "BATCH_MATMUL", "PRELU"}, operands({1}))
      .Case("DEQUANTIZE", operands({0}))
      .Cases({"ADD", "SUB", "MUL", "DIV", "MAXIMUM", "MINIMUM",
              "SQUARED_DIFFERENCE", "GATHER", "GATHER_ND", "EMBEDDING_LOOKUP"},
             operands({0, 1}))
      .Case("CONCATENATION", (1U << kMaxConcatenated) - 1)
      .Default(0);
}

/// The operands that CMSIS-NN reads while it prepares.
static uint32_t getReferenceOnlyOperands(StringRef code) {
  return llvm::StringSwitch<uint32_t>(code)
      .Case("UNIDIRECTIONAL_SEQUENCE_LSTM",
            operands({1, 2, 3, 4, 5, 6, 7, 8, 12, 13, 14, 15}))
      .Case("SVDF", operands({1}))
      .Default(0);
}

std::optional<std::string> OperatorOp::whyNotDecodable(OpOperand &operand,
                                                       TargetAttr target) {
  if (tfl::getFields(operand.get()).getInt("is_variable"))
    return "it is a variable";
  unsigned position = operand.getOperandNumber();
  bool isListed =
      !getCustom() && position < getInputs().size() && position < 32;
  uint32_t bit = isListed ? 1U << position : 0;
  if (getPortableOperands(getCode()) & bit)
    return std::nullopt;
  if (!(getReferenceOnlyOperands(getCode()) & bit))
    return llvm::formatv("input {0} of {1} must stay a plain constant",
                         position, getCode());
  if (const TargetInfo *info = findTarget(target);
      isTflm(target) && !info->allowsCmsisNn)
    return std::nullopt;
  return llvm::formatv("CMSIS-NN needs the weights of {0} plain; with the "
                       "reference kernels, use --target=tflm-reference",
                       getCode());
}

bool tfl::hasFixedReshape(OperatorOp op) {
  if (!op.is({"RESHAPE"}) || !op.getInput(0) || !op.getOutput(0) ||
      getByteSize(op.getOutput(0).getType()).value_or(0) == 0)
    return false;
  return op.getInputs().size() == 1 ||
         (op.getInputs().size() == 2 &&
          op.getInputs()[1].getDefiningOp<ConstantOp>());
}

/// Whether `value` is a dense constant of `channels` rows, quantized by row if
/// at all.
static bool hasChannelRows(Value value, int64_t channels) {
  auto constant = value.getDefiningOp<ConstantOp>();
  if (!constant || constant.getOpaque() ||
      getFields(value).getInt("is_variable"))
    return false;
  RankedTensorType type = constant.getType();
  if (type.getRank() == 0 || type.getDimSize(0) != channels ||
      !type.getElementType().isIntOrFloat() ||
      type.getElementTypeBitWidth() < 8)
    return false;

  Fields quantization = getQuantization(value);
  auto scales = int64_t(quantization.getVector<float>("scale").size());
  auto zeroPoints =
      int64_t(quantization.getVector<int64_t>("zero_point").size());
  if (quantization.has("details") || (zeroPoints > 1 && zeroPoints != scales))
    return false;
  return scales <= 1 ||
         (scales == channels && !quantization.has("quantized_dimension"));
}

int64_t tfl::getSliceableChannels(OperatorOp op) {
  auto input = op.getInput(0);
  auto weights = op.getInput(1);
  auto bias = op.getInput(2);
  auto output = op.getOutput(0);
  if (!op.is({"FULLY_CONNECTED", "CONV_2D"}) || !input || !weights || !output ||
      op.getNumOperands() > 3 || op.getNumResults() != 1 ||
      !op.getIntermediates().empty() || op.getOptions().has("weights_format"))
    return 0;

  // These are the outputs that CONCATENATION copies as they are.
  RankedTensorType type = output.getType();
  Type element = type.getElementType();
  ChannelsAttr outputChannels = getChannels(getRecord(output));
  bool isCopied =
      element.isF32() || element.isSignlessInteger(8) ||
      (element.isSignlessInteger(16) && !outputChannels.getZeroPoints());
  if (!isCopied || !getByteSize(type) || type.getRank() == 0 ||
      type.getRank() > 5 || outputChannels.getCount() != 1 ||
      getFields(output).getInt("is_variable"))
    return 0;

  int64_t channels = type.getShape().back();
  if (!hasChannelRows(weights, channels) || input == weights ||
      (bias && !hasChannelRows(bias, channels)) ||
      input.getDefiningOp<ConstantOp>())
    return 0;
  if (op.is({"FULLY_CONNECTED"}))
    return weights.getType().getRank() == 2 ? channels : 0;
  // A grouped convolution picks its inputs by output channel.
  bool isDense =
      input.getType().getRank() == 4 && weights.getType().getRank() == 4 &&
      input.getType().getDimSize(3) == weights.getType().getDimSize(3);
  return isDense ? channels : 0;
}
