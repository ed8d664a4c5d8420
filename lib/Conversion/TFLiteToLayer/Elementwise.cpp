//===- Elementwise.cpp - Functions of two elements ------------------------===//
//
// Whether a ratio of scales is taken in float or in double differs between
// TFLM's kernels, and shows in the results. So no cast here is idle.
//
//===----------------------------------------------------------------------===//

#include "Rules.h"

using namespace mlir;
using namespace crimp;
using namespace crimp::layer;
using namespace crimp::tfl;

static bool expectBroadcast(Operator &op, ValueRange operands) {
  std::optional<Integers> shape = Integers();
  for (Value operand : operands)
    shape = shape ? getBroadcastShape(*shape, getShape(operand)) : shape;
  auto dropOnes = [](Shape own) {
    return own.drop_while([](int64_t size) { return size == 1; });
  };
  return op.expectShapes(shape &&
                         dropOnes(*shape) == dropOnes(op.getOutputShape()));
}

static bool isQuantized(Operator &op) { return op.isInt(8) || op.isInt(16); }

static void writePlain(Operator &op, BinaryKind kind) {
  const Limits limits = op.getLimits();
  if (expectBroadcast(op, op.source.getInputs())) {
    Value a = op.read(0);
    op.write(op.combine(kind, a, op.read(1), limits));
  }
}

static void writeScaled(Operator &op, BinaryKind kind,
                        std::array<Scale, 3> scales) {
  const int32_t bZero = op.getQuantization(op.getInput(1)).zero;
  RangeAttr range = op.getRange();
  const Limits limits = op.getLimits();
  op.expect(!holdsIntegers(op.getInput(1), 16) || bZero == 0,
            "has int16 tensors with a zero point");
  if (expectBroadcast(op, op.source.getInputs())) {
    Value a = op.read(0);
    op.write(
        op.combineScaled(kind, a, op.read(1), range, bZero, scales, limits));
  }
}

/// Those of the two inputs and the output.
static std::array<float, 3> getSteps(Operator &op) {
  return {op.getQuantization(op.getInput(0)).scale,
          op.getQuantization(op.getInput(1)).scale,
          op.getQuantization(op.getOutput()).scale};
}

/// Brings both terms to half of the larger scale, and their sum to the
/// output's.
template <typename Real>
static std::array<Scale, 3> getSumScales(Operator &op) {
  auto [a, b, out] = getSteps(op);
  const Real common = 2 * std::max(a, b);
  return {op.getScale(a / common), op.getScale(b / common),
          op.getScale(common / (Real(1 << (op.isInt(8) ? 20 : 15)) * out))};
}

void tfl::lowerAdd(Operator &op) {
  op.expect(!op.isInt(32) || op.getLimits() == kNoLimits,
            "has a fused activation that TFLM ignores");
  if (!isQuantized(op))
    return writePlain(op,
                      op.is("SUB") ? BinaryKind::Subtract : BinaryKind::Add);
  std::array<Scale, 3> scales =
      op.is("SUB") ? getSumScales<float>(op) : getSumScales<double>(op);
  op.expect(scales[2].shift <= 0, "has scales that overflow TFLM's arithmetic");
  if (op.is("SUB"))
    scales[1].multiplier = -scales[1].multiplier;
  writeScaled(op, BinaryKind::Add, scales);
}

void tfl::lowerAddMany(Operator &op) {
  Value sum = op.read();
  for (Value term : op.source.getInputs().drop_front())
    if (op.expectSameShape() &&
        op.expectShapes(getShape(term) == getShape(sum)))
      sum = op.combine(BinaryKind::Add, sum, op.to.read(term));
  if (!op.isRefused())
    op.write(sum);
}

void tfl::lowerMultiply(Operator &op) {
  if (!isQuantized(op))
    return writePlain(op, BinaryKind::Multiply);
  auto [a, b, out] = getSteps(op);
  writeScaled(op, BinaryKind::Multiply, {op.getScale(double(a) * b / out)});
}

/// DIV, FLOOR_DIV or FLOOR_MOD.
void tfl::lowerDivide(Operator &op) {
  if (!op.isFloat())
    op.create<ForbidOp>(op.getEmptyType(), op.read(1), 0, 0);
  writePlain(op, op.is("FLOOR_MOD") ? BinaryKind::Modulo : BinaryKind::Divide);
  if (op.is("FLOOR_DIV") && !op.isRefused())
    op.write(op.create<UnaryOp>(UnaryKind::Floor, op.to.read(op.getOutput())));
}

void tfl::lowerSquaredDifference(Operator &op) {
  if (!isQuantized(op))
    return writePlain(op, BinaryKind::SquaredDifference);
  auto [a, b, out] = getSteps(op);
  const double common = 2.0 * std::max(a, b);
  writeScaled(
      op, BinaryKind::SquaredDifference,
      {op.getScale(a / common), op.getScale(b / common),
       op.getScale(common * common / (op.isInt(8) ? out * (1 << 14) : out))});
}

void tfl::lowerPrelu(Operator &op) {
  if (!op.expect(getElementTypeOrSelf(op.getInput()) ==
                         op.getType().getElementType() &&
                     (op.isFloat() ? holdsFloats(op.getInput(1))
                                   : holdsIntegers(op.getInput(1), 8)),
                 "mixes element types"))
    return;
  if (op.isFloat())
    return writePlain(op, BinaryKind::Prelu);
  auto [in, slope, out] = getSteps(op);
  writeScaled(
      op, BinaryKind::Prelu,
      {op.getScale(double(in) / out), op.getScale(double(in) * slope / out)});
}

/// Of bools too, where it is a logical and, or an or. Scales do not count.
void tfl::lowerExtremum(Operator &op) {
  if (!expectBroadcast(op, op.source.getInputs()))
    return;
  Value a = op.read(0);
  op.write(op.combineScaled(
      op.is("MAXIMUM") || op.is("LOGICAL_OR") ? BinaryKind::Maximum
                                              : BinaryKind::Minimum,
      a, op.read(1), op.getFullRange(), 0, {}, kNoLimits));
}

void tfl::lowerNot(Operator &op) {
  if (op.expectSameShape())
    op.write(op.combine(BinaryKind::Equal, op.read(),
                        op.createScalar(op.getInput(), 0)));
}

/// TFLM compares int8 as real numbers with 8 fraction bits.
static Value readForComparison(Operator &op, unsigned position) {
  Value value = op.read(position);
  if (!holdsIntegers(value, 8))
    return value;
  const Quantization own = op.getQuantization(op.getInput(position));
  op.expect(own.scale < 1, "has scales that overflow TFLM's arithmetic");
  Type wide = RankedTensorType::get(getShape(value), op.builder.getI32Type());
  for (auto [zero, factor] :
       {std::pair(own.zero, 256.0F), std::pair(0, own.scale)}) {
    const Scale scale = op.getScale(factor);
    value = op.create<ConvertOp>(wide, value, zero, 0, APFloat(1.0F),
                                 scale.multiplier, scale.shift);
  }
  return value;
}

void tfl::lowerComparison(Operator &op) {
  op.expect(op.isInt(1) && getElementTypeOrSelf(op.getInput(0)) ==
                               getElementTypeOrSelf(op.getInput(1)),
            "mixes element types");
  if (!expectBroadcast(op, op.source.getInputs()))
    return;
  StringRef code = op.source.getCode();
  Value a = readForComparison(op, 0), b = readForComparison(op, 1);
  if (code.starts_with("GREATER"))
    std::swap(a, b);
  const BinaryKind order =
      code.ends_with("_EQUAL") ? BinaryKind::LessEqual : BinaryKind::Less;
  op.write(op.combine(code.ends_with("NOT_EQUAL") || code == "EQUAL"
                          ? *symbolizeBinaryKind(code.lower())
                          : order,
                      a, b));
}

void tfl::lowerSelect(Operator &op) {
  Type type = op.getType().getElementType();
  op.expect(holdsIntegers(op.getInput(0), 1) &&
                getElementTypeOrSelf(op.getInput(1)) == type &&
                getElementTypeOrSelf(op.getInput(2)) == type,
            "mixes element types");
  SmallVector<Value> operands = {op.read(0), op.read(1), op.read(2)};
  Shape out = op.getOutputShape();
  // The first form lets a vector choose among whole rows.
  if (op.is("SELECT") && op.getInputShape().size() == 1 && out.size() > 1) {
    Integers column(out.size(), 1);
    column.front() = op.getInputShape().front();
    operands.front() = op.reshape(operands.front(), column);
  }
  if (!expectBroadcast(op, operands))
    return;
  for (Value &operand : operands) {
    Shape own = getShape(operand).take_back(out.size());
    operand = getElementCount(operand) == llvm::product_of(out)
                  ? op.reshape(operand, out)
                  : op.broadcast(op.reshape(operand, own), out);
  }
  op.write(
      op.create<SelectOp>(op.getType(), operands[0], operands[1], operands[2]));
}
