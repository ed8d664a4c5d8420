//===- Runtimes.cpp - Which runtimes can load a model ---------------------===//

#include "crimp/Dialect/TFLite/IR/Runtimes.h"

#include "CmsisNnLimits.h"
#include "KernelCall.h"
#include "crimp/Dialect/Crimp/Internal/TargetInfo.h"
#include "crimp/Dialect/TFLite/Internal/Hazards.h"
#include "llvm/Support/FormatVariadic.h"

using namespace mlir;
using namespace crimp;
using namespace crimp::tfl;

using Obstacle = std::optional<std::string>;

constexpr const char *kQuantizeFully =
    "; convert the model again, to int8 with a representative dataset or to "
    "plain float32";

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
    return "the runtime has no uint8 " + op.getCode().str() + kQuantizeFully;
  if (hasWeights && input && weights && input.isF32() && !weights.isF32())
    return "the runtime has no hybrid " + op.getCode().str() + kQuantizeFully;
  if (op.is({"BATCH_MATMUL"}) && isInteger(op.getInput(0), 16) &&
      isInteger(op.getInput(1), 8))
    return std::string("the runtime has no BATCH_MATMUL of int16 by int8") +
           kQuantizeFully;
  if (op.is({"FULLY_CONNECTED"}) && isInteger(op.getInput(1), 4) &&
      countScales(op.getInput(1)) > 1)
    return "the runtime has no per-channel int4 FULLY_CONNECTED; convert the "
           "model again with one scale for each such layer";
  if (op.is({"DEQUANTIZE"}) && input && input.isF16())
    return std::string("the runtime has no float16 DEQUANTIZE") +
           kQuantizeFully;
  if (op.is({"FLOOR_MOD", "FLOOR_DIV"}) && input && !input.isF32())
    return "the runtime has no integer " + op.getCode().str();
  return std::nullopt;
}

static Obstacle findTflmObstacle(Operation *op) {
  if (isa<BufferOp>(op) && op->hasAttr(kOutsideAttr))
    return "the runtime does not read buffers that lie after the FlatBuffer; "
           "crimp compress --target=tflm moves them inside";
  if (isa<ConstantOp, TensorOp>(op)) {
    Fields fields = getFields(op->getResult(0));
    if (fields.has("sparsity") || fields.has("external_buffer") ||
        fields.getTable("quantization").has("details"))
      return "the runtime does not read sparse, block-wise or external "
             "tensors, such "
             "as " +
             describeTensor(op->getResult(0)) +
             "; convert the model again without them";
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
    return "the runtime has no " + code.str() +
           "; build the model from other operators";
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

/// What the reference kernels take and CMSIS-NN's refuse.
static Obstacle findCmsisNnObstacle(OperatorOp op) {
  if (Obstacle gap = findCmsisNnGap(op))
    return "CMSIS-NN has no " + *gap + kUseReferenceKernel.str();
  return std::nullopt;
}

static Obstacle findCutZeroPoints(Operation *op) {
  Fields quantization =
      isa<ConstantOp>(op) ? getQuantization(op->getResult(0)) : Fields();
  size_t scales = quantization.getVector<float>("scale").size();
  if (scales > 1 &&
      quantization.getVector<int64_t>("zero_point").size() != scales)
    return "the runtime needs a zero point for each scale";
  return std::nullopt;
}

/// The same for TFLM's older and vendors' kernels, some of which also read the
/// quantization of a bias.
static Obstacle findStrippedForOldKernels(OperatorOp op) {
  auto bias = op.getInput(2);
  if (op.is({"CONV_2D", "DEPTHWISE_CONV_2D"}) && bias &&
      getElementType(bias).isInteger() && !getQuantization(bias).has("scale"))
    return "some need the quantization of each bias";
  return findStrippedOperand(op);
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
  int64_t rank = cast<ConstantOp>(op).getType().getRank();
  if (scales > 0 && rank > 0 &&
      quantization.getInt("quantized_dimension") >= rank)
    return "the quantized axis of " + describeTensor(op->getResult(0)) +
           " is beyond its rank";
  return std::nullopt;
}

static Obstacle findObstacle(Operation *op, const TargetInfo &target) {
  Obstacle obstacle =
      target.needsEveryZeroPoint ? findCutZeroPoints(op) : std::nullopt;
  if (obstacle || target.engine != Engine::Tflm)
    return obstacle ? obstacle : findLiteRtObstacle(op);
  obstacle = findTflmObstacle(op);
  auto operatorOp = dyn_cast<OperatorOp>(op);
  if (!obstacle && operatorOp && target.allowsCmsisNn)
    obstacle = findCmsisNnObstacle(operatorOp);
  if (!obstacle && operatorOp && !target.stripsUnreadOperands)
    obstacle = findStrippedForOldKernels(operatorOp);
  return obstacle;
}

std::optional<std::string> tfl::whyNotLoadable(ModuleOp module,
                                               TargetAttr target) {
  if (module.getOps<func::FuncOp>().empty())
    return "the model has no subgraph";
  const TargetInfo &info =
      isTflm(target) ? *findTarget(target) : getDefaultTarget(Engine::LiteRt);
  if (info.codecs.empty() && hasDecodes(module))
    return "the runtime has no DECODE";
  if (Value tensor = isTflm(target) ? findOversizedTensor(module) : nullptr)
    return describeTensor(tensor) + " takes 2 GiB or more; check its shape";
  Obstacle obstacle;
  module.walk([&](Operation *op) {
    obstacle = findObstacle(op, info);
    return obstacle ? WalkResult::interrupt() : WalkResult::advance();
  });
  if (!obstacle)
    if (llvm::Error error = checkDecodes(module, target))
      return toString(std::move(error));
  return obstacle;
}
