//===- Conversions.cpp - Changes of element type --------------------------===//

#include "Rules.h"

using namespace mlir;
using namespace crimp;
using namespace crimp::layer;
using namespace crimp::tfl;

static void writeConversion(Operator &op, int32_t inputZero, int32_t outputZero,
                            float step, Scale scale) {
  if (op.expectSameShape())
    op.write(op.create<ConvertOp>(op.getType(), op.read(), inputZero,
                                  outputZero, APFloat(step), scale.multiplier,
                                  scale.shift));
}

/// Whether TFLM's QUANTIZE has a kernel for the pair.
static bool canQuantize(Type from, Type to) {
  if (to.isSignlessInteger(8))
    return true;
  if (to.isInteger(16))
    return !from.isUnsignedInteger();
  if (to.isInteger(32) && from.isInteger(16))
    return true;
  return to.isInteger() && !to.isInteger(1) && from.isSignlessInteger(8);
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
  if (!op.expect(op.isFloat(), "converts between types that TFLM does not"))
    return;
  const Quantization in = op.getQuantization(op.getInput());
  writeConversion(op, in.zero, 0, in.scale, {});
}

void tfl::lowerCast(Operator &op) {
  if (!op.expectShapes(getElementCount(op.getInput()) ==
                       getElementCount(op.getOutput())))
    return;
  Value input = op.reshape(op.read(), op.getOutputShape());
  if (input.getType() == op.getType())
    op.write(input);
  else if (op.isInt(1))
    op.write(
        op.combine(BinaryKind::NotEqual, input, op.createScalar(input, 0)));
  else
    op.write(op.create<ConvertOp>(op.getType(), input, 0, 0, APFloat(1.0F), 0,
                                  0,
                                  /*cast=*/!op.isFloat()));
}
