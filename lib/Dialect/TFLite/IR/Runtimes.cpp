//===- Runtimes.cpp - Which runtimes can load a model ---------------------===//

#include "crimp/Dialect/TFLite/IR/Runtimes.h"

#include "llvm/Support/FormatVariadic.h"

using namespace mlir;
using namespace crimp;
using namespace crimp::tfl;

using Obstacle = std::optional<std::string>;

const TflmKernel *tfl::findTflmKernel(StringRef code) {
  static constexpr TflmKernel kernels[] = {
#define TFLM_KERNEL(CODE, METHOD, BYTES) {CODE, METHOD, BYTES},
#include "TflmKernels.def"
#undef TFLM_KERNEL
  };
  const TflmKernel *found = llvm::partition_point(
      kernels, [&](const TflmKernel &kernel) { return kernel.code < code; });
  return found != std::end(kernels) && found->code == code ? found : nullptr;
}

static Type getElementType(TypedValue<RankedTensorType> tensor) {
  return tensor ? tensor.getType().getElementType() : Type();
}

/// TFLM's kernels are written for fewer types than LiteRT's.
static Obstacle findUnsupportedType(OperatorOp op) {
  auto isUint8 = [](Type type) { return type && type.isUnsignedInteger(8); };
  Type input = getElementType(op.getInput(op.is({"TRANSPOSE_CONV"}) ? 2 : 0));
  Type weights = getElementType(op.getInput(1));
  bool hasWeights =
      op.is({"CONV_2D", "DEPTHWISE_CONV_2D", "FULLY_CONNECTED", "SVDF",
             "TRANSPOSE_CONV", "BATCH_MATMUL", "UNIDIRECTIONAL_SEQUENCE_LSTM"});
  bool isArithmetic =
      op.is({"ADD", "SUB", "MUL", "AVERAGE_POOL_2D", "MAX_POOL_2D", "SOFTMAX",
             "LOGISTIC", "TANH", "MEAN", "CONCATENATION", "PAD", "RELU",
             "RELU6", "RESIZE_BILINEAR", "PRELU", "HARD_SWISH", "LEAKY_RELU"});
  if ((hasWeights || isArithmetic) && isUint8(input))
    return "the runtime has no uint8 " + op.getCode().str();
  if (hasWeights && input && weights && input.isF32() && !weights.isF32())
    return "the runtime has no hybrid " + op.getCode().str();
  if (op.is({"DEQUANTIZE"}) && input && input.isF16())
    return "the runtime has no float16 DEQUANTIZE";
  if (op.is({"FLOOR_MOD", "FLOOR_DIV"}) && input && !input.isF32())
    return "the runtime has no integer " + op.getCode().str();
  return std::nullopt;
}

static Obstacle findTflmObstacle(Operation *op) {
  if (isa<BufferOp>(op) && op->hasAttr(kOutsideAttr))
    return "the runtime does not read buffers that lie after the FlatBuffer";
  if (isa<ConstantOp, TensorOp>(op)) {
    Fields fields = getFields(op->getResult(0));
    if (fields.has("sparsity") || fields.has("external_buffer") ||
        fields.getTable("quantization").has("details"))
      return "the runtime does not read sparse, block-wise or external "
             "tensors, such "
             "as " +
             describeTensor(op->getResult(0));
  }
  auto operatorOp = dyn_cast<OperatorOp>(op);
  if (!operatorOp)
    return std::nullopt;
  StringRef code = operatorOp.getCode();
  bool needsLiteRt = operatorOp.getCustom()
                         ? code.starts_with("Flex") || code == "DISPATCH_OP" ||
                               code == "edgetpu-custom-op"
                         : !findTflmKernel(code);
  if (needsLiteRt)
    return "the runtime has no " + code.str();
  return findUnsupportedType(operatorOp);
}

/// What `--strip=all` drops for TFLM, and nothing can restore.
static Obstacle findStrippedOperand(OperatorOp op) {
  if (hasFixedReshape(op) && !op.getInput(1) &&
      !op.getOptions().has("new_shape") &&
      op.getOutput(0).getType().getRank() > 0)
    return "the runtime needs the new shape of a RESHAPE as an operand or an "
           "option";
  if (op.is({"UNIDIRECTIONAL_SEQUENCE_LSTM"}) &&
      op.getIntermediates().empty() &&
      isa_and_present<IntegerType>(getElementType(op.getInput(0))))
    return "the runtime needs the intermediate tensors of an integer LSTM";
  return std::nullopt;
}

bool tfl::isStrippedForTflm(ModuleOp module) {
  auto visit = [](OperatorOp op) {
    return findStrippedOperand(op) ? WalkResult::interrupt()
                                   : WalkResult::advance();
  };
  return module.walk(visit).wasInterrupted();
}

static Obstacle findLiteRtObstacle(Operation *op) {
  if (auto operatorOp = dyn_cast<OperatorOp>(op)) {
    if (operatorOp.getCustom() && operatorOp.getCode() == "ethos-u")
      return "the runtime has no ethos-u";
    return findStrippedOperand(operatorOp);
  }
  if (!isa<ConstantOp>(op))
    return std::nullopt;
  Fields quantization = getQuantization(op->getResult(0));
  size_t scales = quantization.getVector<float>("scale").size();
  if (scales > 1 &&
      quantization.getVector<int64_t>("zero_point").size() != scales)
    return "the runtime needs a zero point for each scale";
  int64_t rank = cast<ConstantOp>(op).getType().getRank();
  if (scales > 0 && rank > 0 &&
      quantization.getInt("quantized_dimension") >= rank)
    return "the quantized axis of " + describeTensor(op->getResult(0)) +
           " is beyond its rank";
  return std::nullopt;
}

std::optional<std::string> tfl::whyNotLoadable(ModuleOp module,
                                               TargetAttr target) {
  if (module.getOps<func::FuncOp>().empty())
    return "the model has no subgraph";
  if (!isTflm(target) && hasDecodes(module))
    return "the runtime has no DECODE";
  Obstacle obstacle;
  module.walk([&](Operation *op) {
    obstacle = isTflm(target) ? findTflmObstacle(op) : findLiteRtObstacle(op);
    return obstacle ? WalkResult::interrupt() : WalkResult::advance();
  });
  if (!obstacle)
    if (llvm::Error error = checkDecodes(module, target))
      return toString(std::move(error));
  return obstacle;
}
