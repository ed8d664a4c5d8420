//===- Elementwise.cpp - Functions of one element, or of two --------------===//
//
// Whether a ratio of scales is taken in float or in double differs between
// TFLM's kernels, and shows in the results. So no cast here is idle.
//
//===----------------------------------------------------------------------===//

#include "Operator.h"

#include "mlir/IR/TypeUtilities.h"

#include <cmath>

using namespace mlir;
using namespace crimp;
using namespace crimp::tfl;
using layer::BinaryKind;

/// 1 beyond the first axis.
static int64_t getSizeFromEnd(Shape shape, size_t place) {
  return place < shape.size() ? shape[shape.size() - 1 - place] : 1;
}

static void writeBinary(Operator &op, BinaryKind kind, layer::RangeAttr range,
                        int32_t bZero, std::array<Scale, 3> scales) {
  Shape a = op.getInputShape(0), b = op.getInputShape(1),
        out = op.getOutputShape();
  Integers shape(std::max({a.size(), b.size(), out.size()}));
  for (auto [place, size] : llvm::enumerate(llvm::reverse(shape))) {
    auto [less, more] =
        std::minmax({getSizeFromEnd(a, place), getSizeFromEnd(b, place)});
    size = getSizeFromEnd(out, place);
    if (!op.expectShapes(more == size && (less == 1 || less == size)))
      return;
  }
  const std::array multipliers = {scales[0].multiplier, scales[1].multiplier,
                                  scales[2].multiplier};
  const std::array shifts = {scales[0].shift, scales[1].shift, scales[2].shift};
  Value first = op.read(0);
  Value second = op.read(1);
  op.write(op.create<layer::BinaryOp>(
      op.getType().clone(shape), kind, first, second, range, bZero,
      ArrayRef<int32_t>(multipliers), ArrayRef<int32_t>(shifts)));
}

/// Brings both terms to half of the larger scale, and their sum to the
/// output's.
template <typename Real>
static std::array<Scale, 3> getSumScales(Operator &op, Real a, Real b,
                                         Real out) {
  const Real common = 2 * std::max(a, b);
  return {op.getScale(a / common), op.getScale(b / common),
          op.getScale(common / (Real(1 << 20) * out))};
}

void tfl::lowerAdd(Operator &op) {
  const Quantization a = op.getQuantization(op.getInput(0)),
                     b = op.getQuantization(op.getInput(1)),
                     out = op.getQuantization(op.getOutput());
  std::array<Scale, 3> scales =
      op.is("SUB") ? getSumScales<float>(op, a.scale, b.scale, out.scale)
                   : getSumScales<double>(op, a.scale, b.scale, out.scale);
  op.expect(scales[2].shift <= 0, "has scales that overflow TFLM's arithmetic");
  if (op.is("SUB"))
    scales[1].multiplier = -scales[1].multiplier;
  writeBinary(op, BinaryKind::Add, op.getRange(), b.zero, scales);
}

void tfl::lowerMultiply(Operator &op) {
  const Quantization a = op.getQuantization(op.getInput(0)),
                     b = op.getQuantization(op.getInput(1)),
                     out = op.getQuantization(op.getOutput());
  writeBinary(op, BinaryKind::Multiply, op.getRange(), b.zero,
              {op.getScale(double(a.scale) * b.scale / out.scale)});
}

void tfl::lowerPrelu(Operator &op) {
  const Quantization in = op.getQuantization(op.getInput(0)),
                     slope = op.getQuantization(op.getInput(1)),
                     out = op.getQuantization(op.getOutput());
  writeBinary(op, BinaryKind::Prelu, op.getRange(), slope.zero,
              {op.getScale(double(in.scale) / out.scale),
               op.getScale(double(in.scale) * slope.scale / out.scale)});
}

void tfl::lowerExtremum(Operator &op) {
  writeBinary(op, op.is("MAXIMUM") ? BinaryKind::Maximum : BinaryKind::Minimum,
              layer::RangeAttr::get(op.getContext(), 0, 0, -128, 127), 0, {});
}

/// Tabulates `function`, which works on values without their zero points.
static void writeTable(Operator &op, int32_t inputZero, int32_t outputZero,
                       function_ref<int32_t(int32_t)> function) {
  if (!op.expectShapes(op.getInputShape() == op.getOutputShape()))
    return;
  const bool readsUnsigned =
      getElementTypeOrSelf(op.getInput()).isUnsignedInteger();
  const int64_t lowest =
      op.getType().getElementType().isUnsignedInteger() ? 0 : -128;
  SmallVector<int8_t, 256> table;
  for (int32_t byte = -128; byte < 128; ++byte) {
    const int64_t result =
        function((readsUnsigned ? byte & 255 : byte) - inputZero);
    table.push_back(
        int8_t(std::clamp(result + outputZero, lowest, lowest + 255)));
  }
  op.write(op.create<layer::LookupOp>(op.getType(), op.read(),
                                      ArrayRef<int8_t>(table)));
}

void tfl::lowerRelu(Operator &op) {
  const Quantization in = op.getQuantization(op.getInput()),
                     out = op.getQuantization(op.getOutput());
  const Scale scale = op.getScale(in.scale / out.scale);
  writeTable(op, in.zero, out.zero,
             [&](int32_t x) { return std::max(scale.apply(x), 0); });
}

/// TFLM does not look at the output's quantization.
void tfl::lowerRelu6(Operator &op) {
  const Quantization in = op.getQuantization(op.getInput());
  const int32_t six = op.quantize(6, in);
  writeTable(op, 0, 0, [&](int32_t x) { return std::clamp(x, in.zero, six); });
}

void tfl::lowerLeakyRelu(Operator &op) {
  const Quantization in = op.getQuantization(op.getInput()),
                     out = op.getQuantization(op.getOutput());
  const float slope = op.getFloatOption("alpha");
  const Scale above = op.getScale(in.scale / out.scale);
  const Scale below = op.getScale(in.scale * std::abs(slope) / out.scale);
  writeTable(op, in.zero, out.zero, [&](int32_t x) {
    if (x >= 0)
      return above.apply(x);
    return slope < 0 ? -below.apply(x) : below.apply(x);
  });
}

void tfl::lowerHardSwish(Operator &op) {
  const Quantization in = op.getQuantization(op.getInput()),
                     out = op.getQuantization(op.getOutput());
  const float fine = in.scale / 128;
  const Scale gate = op.getScale(fine / (3.0F / 32768));
  const Scale output = op.getScale(fine / out.scale);
  op.expect(output.shift <= 0 && std::min(gate.shift, output.shift) >= -15,
            "has scales that overflow TFLM's arithmetic");
  writeTable(op, in.zero, out.zero,
             [&](int32_t x) { return getHardSwish(x, gate, output); });
}

/// LOGISTIC or TANH. TFLM takes the output's scale for granted.
void tfl::lowerSigmoid(Operator &op) {
  const Quantization in = op.getQuantization(op.getInput());
  const bool isTanh = op.is("TANH");
  const Scale scale = op.getScale(std::ldexp(double(in.scale), 27));
  op.expect(isTanh || op.getQuantization(op.getOutput()).zero == -128,
            "has an output whose zero point is not -128");
  op.expect(scale.multiplier != 0 && scale.shift >= 0,
            "has scales that overflow TFLM's arithmetic");
  writeTable(op, in.zero, 0, [&](int32_t x) {
    if (std::abs(x) >= scale.getRadius(4))
      return x > 0 ? 127 : -128;
    return isTanh ? layer::shiftRight(getTanh(scale.apply(x)), 24)
                  : layer::shiftRight(getLogistic(scale.apply(x)), 23) - 128;
  });
}

static void writeConversion(Operator &op, int32_t inputZero, int32_t outputZero,
                            float step, Scale scale) {
  if (op.expectShapes(op.getInputShape() == op.getOutputShape()))
    op.write(op.create<layer::ConvertOp>(op.getType(), op.read(), inputZero,
                                         outputZero, APFloat(step),
                                         scale.multiplier, scale.shift));
}

/// Whether TFLM's QUANTIZE has a kernel for the pair.
static bool canQuantize(Type from, Type to) {
  if (to.isSignlessInteger(8))
    return true;
  if (to.isInteger(16))
    return !from.isUnsignedInteger();
  if (to.isInteger(32) && from.isInteger(16))
    return true;
  return to.isInteger() && from.isSignlessInteger(8);
}

void tfl::lowerQuantize(Operator &op) {
  Type from = getElementTypeOrSelf(op.getInput()),
       to = op.getType().getElementType();
  if (!op.expect(canQuantize(from, to),
                 "converts between types that TFLM does not"))
    return;
  const Quantization out = op.getQuantization(op.getOutput());
  if (from.isF32()) {
    writeConversion(op, 0, out.zero, out.scale, {});
    return;
  }
  const Quantization in = op.getQuantization(op.getInput());
  const Scale scale = op.getScale(double(in.scale) / out.scale);
  if (from.isInteger(8) && to.isInteger(8))
    writeTable(op, in.zero, out.zero,
               [&](int32_t x) { return scale.apply(x); });
  else
    writeConversion(op, in.zero, out.zero, 1, scale);
}

void tfl::lowerDequantize(Operator &op) {
  if (!op.expect(getElementTypeOrSelf(op.getInput()).getIntOrFloatBitWidth() <
                         32 &&
                     op.getType().getElementType().isF32(),
                 "converts between types that TFLM does not"))
    return;
  const Quantization in = op.getQuantization(op.getInput());
  writeConversion(op, in.zero, 0, in.scale, {});
}
