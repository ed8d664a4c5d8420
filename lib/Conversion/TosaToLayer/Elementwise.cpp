//===- Elementwise.cpp - TOSA on floats, and on plain integers ------------===//

#include "Converter.h"

#include "llvm/ADT/StringSwitch.h"

using namespace mlir;
using namespace crimp;
using namespace crimp::layer;

static std::optional<BinaryKind> getBinaryKind(StringRef name) {
  return llvm::StringSwitch<std::optional<BinaryKind>>(name)
      .Case("add", BinaryKind::Add)
      .Case("sub", BinaryKind::Subtract)
      .Case("mul", BinaryKind::Multiply)
      .Cases({"maximum", "logical_or"}, BinaryKind::Maximum)
      .Cases({"minimum", "logical_and"}, BinaryKind::Minimum)
      .Case("equal", BinaryKind::Equal)
      .Case("logical_xor", BinaryKind::NotEqual)
      .Case("greater", BinaryKind::Less)
      .Case("greater_equal", BinaryKind::LessEqual)
      .Default(std::nullopt);
}

/// Nothing if a float cannot hold it.
static std::optional<float> getLimit(Attribute limit) {
  if (auto real = dyn_cast<FloatAttr>(limit))
    return float(
        std::clamp<double>(real.getValueAsDouble(), -FLT_MAX, FLT_MAX));
  const int64_t integer = cast<IntegerAttr>(limit).getValue().getSExtValue();
  return llvm::isInt<25>(integer) || integer == INT32_MIN ||
                 integer == INT32_MAX
             ? std::optional(float(integer))
             : std::nullopt;
}

Value TosaConverter::lowerElementwise(Operation *op) {
  if (op->getNumOperands() == 0 || !isa<tosa::TosaDialect>(op->getDialect()) ||
      !isa<TensorType>(op->getOperand(0).getType()))
    return nullptr;
  StringRef name = op->getName().stripDialect();
  Value x = read(op->getOperand(0));
  if (std::optional<BinaryKind> kind = getBinaryKind(name)) {
    if (name == "mul" && constants.getSplat(op->getOperand(2)) != 0)
      return refuse("shifts its product");
    Value y = read(op->getOperand(1));
    // A product of narrow integers is an int32.
    for (Value *operand : {&x, &y})
      if (name == "mul" && getElementBytes(*operand) < 4)
        *operand = create<ConvertOp>(
            RankedTensorType::get(getShape(*operand), builder.getI32Type()),
            *operand, 0, 0, APFloat(1.0F), 0, 0, /*cast=*/true);
    return name.starts_with("greater") ? combine(*kind, y, x)
                                       : combine(*kind, x, y);
  }
  if (auto own = dyn_cast<tosa::ClampOp>(op)) {
    std::optional<float> min = getLimit(own.getMinVal()),
                         max = getLimit(own.getMaxVal());
    return min && max && !getElementTypeOrSelf(x).isUnsignedInteger()
               ? clamp(x, {*min, *max})
               : nullptr;
  }
  if (isa<tosa::SelectOp>(op)) {
    SmallVector<Value> operands = {x, read(op->getOperand(1)),
                                   read(op->getOperand(2))};
    for (Value &operand : operands)
      if (Shape shape = getShape(op->getResult(0)); getShape(operand) != shape)
        operand = broadcast(operand, shape);
    return create<SelectOp>(operands[1].getType(), operands[0], operands[1],
                            operands[2]);
  }
  if (isa<tosa::LogicalNotOp>(op))
    return combine(BinaryKind::Equal, x, createScalar(x, 0));
  if (!holdsFloats(x))
    return nullptr;
  if (std::optional<UnaryKind> kind =
          symbolizeUnaryKind(name == "sigmoid" ? "logistic" : name))
    return create<UnaryOp>(*kind, x);
  if (isa<tosa::ReciprocalOp>(op))
    return combine(BinaryKind::Divide, createScalar(x, 1), x);
  if (isa<tosa::AbsOp, tosa::NegateOp>(op))
    return combine(isa<tosa::AbsOp>(op) ? BinaryKind::Prelu
                                        : BinaryKind::Multiply,
                   x, createScalar(x, -1));
  if (!isa<tosa::PowOp>(op))
    return nullptr;
  auto isPower = [&](float power) {
    return constants.getBytes(op->getOperand(1)) ==
           ArrayRef(toBytes<float>(power));
  };
  if (isPower(0.5F))
    return create<UnaryOp>(UnaryKind::Sqrt, x);
  if (!isPower(2) && !isPower(3))
    return refuse("has another power than 0.5, 2 or 3");
  Value square = combine(BinaryKind::Multiply, x, x);
  return isPower(2) ? square : combine(BinaryKind::Multiply, square, x);
}

Value TosaConverter::lowerCast(tosa::CastOp op) {
  Value x = read(op.getInput());
  if (x.getType() == op.getType())
    return x;
  if (holdsIntegers(op, 64))
    return refuse("makes an int64");
  if (holdsIntegers(op, 1))
    return combine(BinaryKind::NotEqual, x, createScalar(x, 0));
  if (holdsFloats(x)) {
    if (getElementTypeOrSelf(op.getResult()).isUnsignedInteger())
      return nullptr;
    // The largest float below 2^31 stands in for that.
    const auto bound = float(int64_t{1} << ((8 * getElementBytes(op)) - 1));
    x = clamp(create<UnaryOp>(UnaryKind::Round, x),
              {-bound, std::min(bound - 1, std::nextafter(bound, 0.0F))});
  }
  return create<ConvertOp>(op.getType(), x, 0, 0, APFloat(1.0F), 0, 0,
                           /*cast=*/!holdsFloats(op));
}

Value TosaConverter::lowerReduction(Operation *op) {
  Value x = read(op->getOperand(0));
  SmallVector<bool> isReduced(getShape(x).size());
  if (const auto axis = size_t(op->getAttrOfType<IntegerAttr>("axis").getInt());
      axis < isReduced.size())
    isReduced[axis] = true;
  ReduceKind kind = ReduceKind::Largest;
  if (isa<tosa::ReduceSumOp>(op) && getElementBytes(x) < 4)
    return nullptr;
  if (isa<tosa::ReduceSumOp>(op))
    kind = ReduceKind::Sum;
  else if (isa<tosa::ArgMaxOp>(op))
    kind = ReduceKind::PlaceOfLargest;
  else if (isa<tosa::ReduceMinOp, tosa::ReduceAllOp>(op))
    kind = ReduceKind::Smallest;
  return reduce(kind, isolateAxes(x, isReduced));
}
