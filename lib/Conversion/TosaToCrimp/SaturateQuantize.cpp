//===- SaturateQuantize.cpp - Clamp floats that would wrap around ---------===//

#include "Operators.h"
#include "crimp/Conversion/TosaToCrimp/TosaToCrimp.h"
#include "crimp/Dialect/Crimp/IR/Buffers.h"
#include "mlir/Dialect/Tosa/IR/TosaOps.h"
#include "llvm/Support/Endian.h"

namespace crimp {
#define GEN_PASS_DEF_TOSASATURATEQUANTIZEPASS
#include "crimp/Conversion/TosaToCrimp/Passes.h.inc"
} // namespace crimp

using namespace mlir;
using namespace crimp;

namespace {
/// Floats on their way to narrow integers, through i32.
struct WrappingQuantize {
  /// The operand of each step, from the narrowing cast back to the rounding
  /// one.
  SmallVector<OpOperand *> steps;
  /// The floats that do not wrap around.
  int64_t lowest = 0;
  int64_t highest = 0;
};
} // namespace

/// Gives the op that computes the elements of `use`, and adds to `steps` each
/// operand on the way.
static Operation *traceElements(OpOperand &use,
                                SmallVectorImpl<OpOperand *> &steps) {
  steps.push_back(&use);
  Operation *op = use.get().getDefiningOp();
  for (; op && isRearranging(op); op = op->getOperand(0).getDefiningOp())
    steps.push_back(&op->getOpOperand(0));
  return op;
}

static Operation *traceElements(OpOperand &use) {
  SmallVector<OpOperand *> steps;
  return traceElements(use, steps);
}

/// The value of an i32 constant whose elements are all equal.
static std::optional<int64_t> matchZeroPoint(OpOperand &use) {
  Operation *op = traceElements(use);
  ElementsAttr elements = op ? getInlineElements(op) : nullptr;
  if (!elements)
    return std::nullopt;
  ArrayRef<uint8_t> bytes = getRawBytes(elements).value_or(ArrayRef<uint8_t>());
  constexpr size_t size = sizeof(int32_t);
  if (bytes.size() < size || bytes.drop_front(size) != bytes.drop_back(size))
    return std::nullopt;
  return int32_t(llvm::support::endian::read32le(bytes.data()));
}

static bool keepsInRange(Operation *op, const WrappingQuantize &quantize) {
  auto clamp = dyn_cast_if_present<tosa::ClampOp>(op);
  auto read = [](Attribute bound) {
    return cast<FloatAttr>(bound).getValueAsDouble();
  };
  return clamp && read(clamp.getMinVal()) >= double(quantize.lowest) &&
         read(clamp.getMaxVal()) <= double(quantize.highest);
}

static std::optional<WrappingQuantize> matchQuantize(tosa::CastOp narrowing) {
  Type narrow = getElementTypeOrSelf(narrowing.getType());
  if (!getElementTypeOrSelf(narrowing.getInput()).isInteger(32) ||
      (!narrow.isInteger(8) && !narrow.isInteger(16)))
    return std::nullopt;
  WrappingQuantize result;
  unsigned width = narrow.getIntOrFloatBitWidth();
  result.lowest = narrow.isUnsignedInteger() ? 0 : llvm::minIntN(width);
  result.highest = result.lowest + int64_t(llvm::maxUIntN(width));

  Operation *op = traceElements(narrowing.getInputMutable(), result.steps);
  const bool hasZeroPoint = isa_and_present<tosa::AddOp>(op);
  if (hasZeroPoint) {
    unsigned side = matchZeroPoint(op->getOpOperand(1)) ? 1 : 0;
    std::optional<int64_t> zero = matchZeroPoint(op->getOpOperand(side));
    if (!zero || *zero < result.lowest || *zero > result.highest)
      return std::nullopt;
    result.lowest -= *zero;
    result.highest -= *zero;
    op = traceElements(op->getOpOperand(1 - side), result.steps);
  }
  auto rounding = dyn_cast_if_present<tosa::CastOp>(op);
  if (!rounding || !isa<FloatType>(getElementTypeOrSelf(rounding.getInput())))
    return std::nullopt;
  result.steps.push_back(&rounding.getInputMutable());

  // With neither a scale nor a zero point, it is only two casts.
  Operation *source = traceElements(rounding.getInputMutable());
  if ((!hasZeroPoint && !isa_and_present<tosa::MulOp>(source)) ||
      keepsInRange(source, result))
    return std::nullopt;
  return result;
}

/// Clamps the floats, since adding the zero point can overflow even an i32.
static void saturate(const WrappingQuantize &quantize) {
  OpOperand *last = quantize.steps.front();
  OpBuilder builder(last->getOwner());
  Location loc = last->getOwner()->getLoc();
  Value value = quantize.steps.back()->get();
  auto type = cast<TensorType>(value.getType());
  // Shorter floats cannot hold the bounds.
  if (type.getElementTypeBitWidth() < 32) {
    type = cast<TensorType>(cast<ShapedType>(type).clone(builder.getF32Type()));
    value = tosa::CastOp::create(builder, loc, type, value);
  }
  value = tosa::ClampOp::create(
      builder, loc, type, value,
      builder.getFloatAttr(type.getElementType(), double(quantize.lowest)),
      builder.getFloatAttr(type.getElementType(), double(quantize.highest)),
      tosa::NanPropagationMode::IGNORE);

  // The steps are copied, since others may read them.
  auto inner = ArrayRef(quantize.steps).drop_front();
  for (OpOperand *step : llvm::reverse(inner)) {
    Operation *copy = builder.clone(*step->getOwner());
    copy->setOperand(step->getOperandNumber(), value);
    value = copy->getResult(0);
  }
  last->set(value);
  for (OpOperand *step : inner)
    if (step->getOwner()->use_empty())
      step->getOwner()->erase();
}

namespace {
struct SaturateQuantize
    : crimp::impl::TosaSaturateQuantizePassBase<SaturateQuantize> {
  using Base::Base;

  void runOnOperation() override {
    getOperation().walk([&](tosa::CastOp narrowing) {
      std::optional<WrappingQuantize> quantize = matchQuantize(narrowing);
      if (!quantize)
        return;
      if (!warnOnly)
        return saturate(*quantize);
      emitWarning(narrowing.getLoc())
          << "this quantization has no clamp, so a float out of range wraps "
             "around where TFLite saturates; add one with `crimp-compile "
             "--saturate-quantize` or `crimp-opt "
             "--crimp-tosa-saturate-quantize`";
    });
  }
};
} // namespace
