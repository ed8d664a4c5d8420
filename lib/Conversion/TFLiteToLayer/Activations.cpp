//===- Activations.cpp - Functions of one element -------------------------===//
//
// Whether a ratio of scales is taken in float or in double differs between
// TFLM's kernels, and shows in the results. So no cast here is idle.
//
//===----------------------------------------------------------------------===//

#include "Rules.h"

#include <cmath>

using namespace mlir;
using namespace crimp;
using namespace crimp::layer;
using namespace crimp::tfl;

void tfl::writeTable(Operator &op, int32_t inputZero, int32_t outputZero,
                     function_ref<int32_t(int32_t)> function) {
  if (!op.expectSameShape())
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
  op.write(
      op.create<LookupOp>(op.getType(), op.read(), ArrayRef<int8_t>(table)));
}

/// Of floats, with the function that is named as the operator is.
void tfl::lowerFunction(Operator &op) {
  if (op.expectSameShape())
    op.write(op.create<UnaryOp>(
        *symbolizeUnaryKind(op.source.getCode().lower()), op.read()));
}

/// NEG or SQUARE.
void tfl::lowerProduct(Operator &op) {
  if (op.expectSameShape())
    op.write(op.combine(BinaryKind::Multiply, op.read(),
                        op.is("NEG") ? op.createScalar(op.getInput(), -1)
                                     : op.read()));
}

/// A PRELU of floats or int16, with one `slope`.
static void writeBend(Operator &op, float slope, Scale above = {},
                      Scale below = {}) {
  if (!op.expectSameShape())
    return;
  Value input = op.read(), factor = op.createScalar(input, slope);
  op.write(op.isFloat()
               ? op.combine(BinaryKind::Prelu, input, factor)
               : op.combineScaled(BinaryKind::Prelu, input, factor,
                                  op.getRange(), 0, {above, below}, kNoLimits));
}

static void writeClamp(Operator &op, Limits limits) {
  if (op.expectSameShape())
    op.write(op.clamp(op.read(), limits));
}

void tfl::lowerAbs(Operator &op) {
  if (op.isFloat())
    return writeBend(op, -1);
  const Quantization in = op.getQuantization(op.getInput()),
                     out = op.getQuantization(op.getOutput());
  const Scale scale = op.getScale(double(in.scale) / out.scale);
  if (op.isInt(16))
    return writeBend(op, -1, scale, scale);
  writeTable(op, in.zero, out.zero,
             [&](int32_t x) { return scale.apply(std::abs(x)); });
}

void tfl::lowerRelu(Operator &op) {
  if (op.isFloat())
    return writeClamp(op, {0, FLT_MAX});
  const Quantization in = op.getQuantization(op.getInput()),
                     out = op.getQuantization(op.getOutput());
  const Scale scale = op.getScale(in.scale / out.scale);
  if (op.isInt(16))
    return writeBend(op, 0, scale, scale);
  writeTable(op, in.zero, out.zero,
             [&](int32_t x) { return std::max(scale.apply(x), 0); });
}

/// TFLM does not look at the output's quantization.
void tfl::lowerRelu6(Operator &op) {
  if (op.isFloat())
    return writeClamp(op, {0, 6});
  const Quantization in = op.getQuantization(op.getInput());
  const int32_t six = op.quantize(6, in);
  if (op.isInt(16))
    return writeClamp(op, {float(in.zero), float(six)});
  writeTable(op, 0, 0, [&](int32_t x) { return std::clamp(x, in.zero, six); });
}

void tfl::lowerLeakyRelu(Operator &op) {
  const float slope = op.getFloatOption("alpha");
  if (op.isFloat())
    return writeBend(op, slope);
  const Quantization in = op.getQuantization(op.getInput()),
                     out = op.getQuantization(op.getOutput());
  const Scale above = op.getScale(in.scale / out.scale);
  const Scale below = op.getScale(in.scale * std::abs(slope) / out.scale);
  if (op.isInt(16))
    return writeBend(
        op, 1, above,
        {slope < 0 ? -below.multiplier : below.multiplier, below.shift});
  writeTable(op, in.zero, out.zero, [&](int32_t x) {
    if (x >= 0)
      return above.apply(x);
    return slope < 0 ? -below.apply(x) : below.apply(x);
  });
}

void tfl::lowerElu(Operator &op) {
  if (op.isFloat())
    return lowerFunction(op);
  const Quantization in = op.getQuantization(op.getInput()),
                     out = op.getQuantization(op.getOutput());
  writeTable(op, in.zero, out.zero, [&](int32_t x) {
    const float real = in.scale * float(x);
    const float steps =
        (real < 0 ? std::exp(real) - 1 : real) * (1 / out.scale);
    return int32_t(std::fmax(std::fmin(std::round(steps), 256), -256));
  });
}

void tfl::lowerRsqrt(Operator &op) {
  if (op.isFloat())
    return lowerFunction(op);
  constexpr int fractionBits = 20;
  const Quantization in = op.getQuantization(op.getInput()),
                     out = op.getQuantization(op.getOutput());
  const Scale scale = op.getScale(1.0 / (std::sqrt(in.scale) * out.scale));
  if (!op.expect(scale.shift - fractionBits >= -31,
                 "has scales that overflow TFLM's arithmetic"))
    return;
  if (in.zero > -128)
    op.create<ForbidOp>(op.getEmptyType(), op.read(), -128, in.zero - 1);
  writeTable(op, in.zero, out.zero, [&](int32_t x) {
    if (x <= 0)
      return 255;
    const Scale root = getInverseRoot(x);
    return rescale(rescale(1, root.multiplier, root.shift + fractionBits),
                   scale.multiplier, scale.shift - fractionBits);
  });
}

void tfl::lowerHardSwish(Operator &op) {
  if (op.isFloat())
    return lowerFunction(op);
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

static void writeSigmoid16(Operator &op) {
  const bool isTanh = op.is("TANH");
  const float step = op.getQuantization(op.getInput()).scale;
  op.getRange();
  // TFLM takes a scale that is nearly a power of two for one.
  const float exponent = std::log(step) * (1 / std::log(2.0F));
  const int doublings = 12 + int(std::round(exponent));
  double multiplier = step * 4096.0 * 3;
  int32_t shift = 0;
  if (std::abs(exponent - std::round(exponent)) < 1e-3F &&
      (doublings == 0 || (isTanh && doublings == 1)))
    multiplier = 3 << doublings;
  else
    for (; multiplier <= INT16_MAX / 2.0 && shift <= 30; ++shift)
      multiplier *= 2;
  if (op.expect(multiplier >= 1 && multiplier < 32768,
                "has scales that overflow TFLM's arithmetic") &&
      op.expectSameShape())
    op.write(op.create<UnaryOp>(isTanh ? UnaryKind::Tanh : UnaryKind::Logistic,
                                op.read(), int32_t(multiplier), shift));
}

/// LOGISTIC or TANH. TFLM takes the output's scale for granted.
void tfl::lowerSigmoid(Operator &op) {
  if (!op.isInt(8))
    return op.isFloat() ? lowerFunction(op) : writeSigmoid16(op);
  const Quantization in = op.getQuantization(op.getInput());
  const bool isTanh = op.is("TANH");
  const Scale scale = op.getScale(std::ldexp(double(in.scale), 27));
  op.expect(isTanh || op.getQuantization(op.getOutput()).zero == -128,
            "has an output whose zero point is not -128");
  op.expect(scale.multiplier != 0 && scale.shift >= 0,
            "has scales that overflow TFLM's arithmetic");
  writeTable(op, in.zero, 0, [&](int32_t x) {
    if (std::abs(x) >= getRadius(scale, 4))
      return x > 0 ? 127 : -128;
    return isTanh ? shiftRight(getTanh(scale.apply(x)), 24)
                  : shiftRight(getLogistic(scale.apply(x)), 23) - 128;
  });
}
