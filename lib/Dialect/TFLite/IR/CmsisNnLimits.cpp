//===- CmsisNnLimits.cpp - Where CMSIS-NN and the reference part ----------===//

#include "CmsisNnLimits.h"

#include "CmsisNnPaths.h"
#include "crimp/Dialect/Crimp/IR/Buffers.h"

using namespace mlir;
using namespace crimp;
using namespace crimp::tfl;

static bool hasZeroPoint(Tensor tensor) {
  return tensor && getScaleAndZeroPoint(tensor).second != 0;
}

std::optional<std::string> tfl::findCmsisNnGap(OperatorOp op) {
  Tensor input = op.getInput(0);
  Tensor second = op.getInput(1);
  std::string code = op.getCode().str();
  int64_t rank = std::max(getRank(input), getRank(second));
  if (op.is({"FULLY_CONNECTED"}) && isInteger(input, 16) &&
      countScales(second) > 1)
    return "per-channel int16 FULLY_CONNECTED";
  if (op.is({"BATCH_MATMUL"}) && rank > 4)
    return "BATCH_MATMUL above rank 4";
  if (op.is({"MAXIMUM", "MINIMUM", "TRANSPOSE"}) && isInteger(input, 8) &&
      rank > 4)
    return "int8 " + code + " above rank 4";
  if (op.is({"ADD", "CONV_2D", "DEPTHWISE_CONV_2D", "FULLY_CONNECTED"}) &&
      isInteger(input, 16) &&
      (hasZeroPoint(input) || hasZeroPoint(op.getOutput(0)) ||
       (op.is({"ADD"}) && hasZeroPoint(second))))
    return "int16 " + code + " with a zero point other than 0";

  // The rules for decodes have their own say on decoded weights.
  auto isComputed = [&](unsigned position) {
    return !KernelCall::getPlain(op).isConstant(position);
  };
  static constexpr unsigned lstmWeights[] = {1, 2, 3,  4,  5,  6,
                                             7, 8, 12, 13, 14, 15};
  if (op.is({"UNIDIRECTIONAL_SEQUENCE_LSTM"}) &&
      llvm::any_of(lstmWeights, isComputed))
    return "LSTM whose weights or biases are not constant";
  if (op.is({"SVDF"}) && isInteger(input, 8) && isComputed(1))
    return "int8 SVDF for Helium whose weights are not constant";
  return std::nullopt;
}

/// Helium's routine for one row takes all but one tap of the first padded
/// output to be inside the input, and may write too little padding after them.
static bool misreadsRowEnd(const Sweep &sweep) {
  auto ends = sweep.getRowEnds();
  int64_t overhang = sweep.columns.getOverhang();
  if (!ends || overhang <= 0)
    return ends && overhang < 0;
  int64_t padding = overhang - sweep.columns.getPadding();
  return (padding - 1) % sweep.columns.stride != 0 ||
         (overhang % 2 != 0 && ends->second < padding);
}

/// Whether `narrow` has one value for each row, and `wide` several columns.
static bool broadcastsRows(Tensor narrow, Tensor wide) {
  return getDim(narrow, -3) > 1 && getDim(narrow, -2) == 1 &&
         getDim(narrow, -1) == 1 && getDim(wide, -2) > 1;
}

static bool startsWithZero(Tensor permutation) {
  auto constant =
      permutation ? permutation.getDefiningOp<ConstantOp>() : ConstantOp();
  if (!constant)
    return false;
  ArrayRef<uint8_t> bytes = BufferTable(constant->getParentOfType<ModuleOp>())
                                .getBytes(permutation)
                                .value_or(ArrayRef<uint8_t>());
  return !bytes.empty() && bytes.front() == 0;
}

std::optional<std::string> tfl::findCmsisNnFault(OperatorOp op,
                                                 bool mayHaveHelium) {
  Tensor input = op.getInput(0);
  Tensor second = op.getInput(1);
  std::string code = op.getCode().str();
  if (op.is({"FULLY_CONNECTED"}) && isInteger(input, 16) &&
      isInteger(op.getInput(2), 32))
    return "an int16 FULLY_CONNECTED whose int32 bias it reads as int64";
  if (!isInteger(op.getOutput(0), 8))
    return std::nullopt;

  if (op.is({"FULLY_CONNECTED"}) && isInteger(second, 8) &&
      runsAsConvolution(op) && hasZeroPoint(second))
    return "a FULLY_CONNECTED above rank 2 whose weights have a zero point";
  if (op.is({"TRANSPOSE_CONV"}) &&
      op.getOptions().has("fused_activation_function"))
    return "a TRANSPOSE_CONV whose fused activation it leaves out";
  if (op.is({"PAD"}) && getRank(input) > 4 && getDim(op.getOutput(0), 0) > 1)
    return "an int8 PAD of rank 5";
  if (op.is({"TRANSPOSE"}) && getRank(input) == 2 && getDim(input, 0) > 1 &&
      getDim(input, 1) > 1 && startsWithZero(second))
    return "an int8 TRANSPOSE of rank 2 that keeps the order of its axes";
  if (op.is({"MAXIMUM", "MINIMUM"}) &&
      (broadcastsRows(input, second) || broadcastsRows(second, input)))
    return "an int8 " + code + " that broadcasts one value along each row";
  if (mayHaveHelium && op.is({"CONV_2D", "DEPTHWISE_CONV_2D"}) &&
      isInteger(second, 8)) {
    Sweep sweep({op});
    if ((op.is({"CONV_2D"}) || sweep.hasOneInput()) && misreadsRowEnd(sweep))
      return "a strided " + code + " over one row, on cores with Helium";
  }
  return std::nullopt;
}
