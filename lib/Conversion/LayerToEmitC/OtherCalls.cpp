//===- OtherCalls.cpp - Calls for pools and element-wise layers -----------===//
//
// The headers of kernels/ say what each kernel takes.
//
//===----------------------------------------------------------------------===//

#include "CText.h"
#include "Program.h"

using namespace mlir;
using namespace crimp;
using namespace crimp::layer;

std::string StepWriter::describeImage(Value image, int64_t parts) const {
  ArrayRef<int64_t> shape = getShape(image);
  return Initializer()
      .add("height", shape[1])
      .add("width", shape[2])
      .add("channels", shape[3] * parts)
      .add("ring", getRing(image, shape[0] * shape[1]))
      .str();
}

std::string StepWriter::describeWindow(AxisAttr y, AxisAttr x,
                                       RangeAttr range) const {
  return Initializer()
      .add("input", describeImage(op->getOperand(0)))
      .add("output", describeImage(op->getResult(0)))
      .add("y", describe(y))
      .add("x", describe(x))
      .add("range", describe(range))
      .str();
}

std::string StepWriter::describeMap(Value input, int64_t count) const {
  const int64_t rows = getMapRows();
  return Initializer()
      .add("count", count / rows)
      .add("input_ring", getRing(input, rows))
      .add("output_ring", getRing(op->getResult(0), rows))
      .str();
}

LogicalResult StepWriter::write(PoolOp pool) {
  std::string window =
      describeWindow(pool.getY(), pool.getX(), pool.getRange());
  if (!pool.getLimits())
    return addCall(addDescription("crimp_window", 36, window), step.turn->rows);
  Initializer fields;
  fields.add("window", window)
      .add("limits", describeLimits(*pool.getLimits(), pool))
      .add("is_average", pool.getAverage() ? 1 : 0);
  return addCall(addDescription("crimp_wide_pool_layer", 48, fields.str()),
                 step.turn->rows);
}

LogicalResult StepWriter::write(BinaryOp binary) {
  // The batch and the rows of an image.
  const size_t outer = stage.isStreamed() ? 2 : 0;
  SmallVector<Stride> axes = getPairing(binary, outer);
  if (axes.size() > 3)
    return binary.emitOpError(
        "has a broadcast that no kernel follows; run layer-legalize");
  axes.resize(3, {1, 0, 0});

  const int64_t rows = getMapRows();
  auto describeOperand = [&](Value operand, int64_t Stride::*stride) {
    const int64_t size = getElementBytes(operand);
    return Initializer()
        .add("outer_stride", size * axes[2].*stride)
        .add("inner_stride", size * axes[1].*stride)
        .add("row_stride",
             outer ? size * getBroadcastStrides(getShape(operand), 4)[1] : 0)
        .add("ring", getRing(operand, rows))
        .str();
  };
  Initializer pairing;
  pairing.add("outer", axes[2].size)
      .add("inner", axes[1].size)
      .add("run", axes[0].size * getElementBytes(binary))
      .add("output_ring", getRing(binary, rows))
      .add("a", describeOperand(binary.getA(), &Stride::first))
      .add("b", describeOperand(binary.getB(), &Stride::second));
  SmallVector<std::string> scales;
  for (auto [multiplier, shift] :
       llvm::zip_equal(binary.getMultipliers(), binary.getShifts()))
    scales.push_back(describeScale(multiplier, shift));
  Initializer fields;
  fields.add("pairing", pairing.str())
      .add("range", describe(binary.getRange()))
      .add("b_zero", binary.getBZero())
      .add("scales", Initializer::formatList(scales));
  if (!binary.getLimits())
    return addCall(addDescription("crimp_binary_layer", 80, fields.str()),
                   rows);
  Initializer wide;
  wide.add("base", fields.str())
      .add("count", axes[0].size)
      .add("limits", describeLimits(*binary.getLimits(), binary.getA()))
      .add("kind", "CRIMP_" + stringifyBinaryKind(binary.getKind()).upper())
      .add("a_type", describeType(binary.getA()))
      .add("b_type", describeType(binary.getB()))
      .add("a_step", axes[0].first)
      .add("b_step", axes[0].second);
  return addCall(addDescription("crimp_wide_binary_layer", 100, wide.str()),
                 rows);
}

LogicalResult StepWriter::write(UnaryOp unary) {
  std::string map = describeMap(unary.getInput(), getElementCount(unary));
  if (holdsFloats(unary)) {
    const LogicalResult result =
        addCall({addDescription("crimp_map", 8, map),
                 ("crimp_" + getName(step.form.kernel)).str()},
                getMapRows());
    step.calls.back().kernel = Kernel::FloatMap;
    return result;
  }
  Initializer fields;
  fields.add("map", map)
      .add("multiplier", unary.getMultiplier())
      .add("shift", unary.getShift())
      .add("is_tanh", unary.getKind() == UnaryKind::Tanh ? 1 : 0);
  return addCall(addDescription("crimp_sigmoid16_layer", 16, fields.str()),
                 getMapRows());
}

LogicalResult StepWriter::write(SelectOp select) {
  return addCall({std::to_string(getElementCount(select)),
                  std::to_string(getElementBytes(select))},
                 0);
}

LogicalResult StepWriter::write(ForbidOp forbid) {
  Value input = forbid.getInput();
  step.calls.push_back(
      {Kernel::Forbid,
       {std::to_string(getElementCount(input)), describeType(input),
        Initializer::formatInteger(forbid.getLow()),
        Initializer::formatInteger(forbid.getHigh()), getAddress(input)},
       0,
       /*returnsStatus=*/true});
  return success();
}

LogicalResult StepWriter::write(LookupOp lookup) {
  return addCall(
      {addDescription("crimp_map", 8,
                      describeMap(lookup.getInput(), getBytes(lookup))),
       addArray(Datum::Role::Parameters, "_table", "int8_t",
                {lookup.getTable().begin(), lookup.getTable().end()})},
      getMapRows());
}

LogicalResult StepWriter::write(ConvertOp convert) {
  Initializer fields;
  fields.add("map", describeMap(convert.getInput(),
                                convert.getType().getNumElements()));
  if (step.form.kernel == Kernel::Requantize)
    fields.add("scale",
               describeScale(convert.getMultiplier(), convert.getShift()));
  else if (convert.getStep().isFinite())
    fields.add("step", formatFloat(convert.getStep().convertToFloat()));
  else
    return convert.emitOpError("expected a finite 'step'");
  fields.add("input_zero", convert.getInputZero())
      .add("output_zero", convert.getOutputZero());
  fields.add("input_type", describeType(convert.getInput()))
      .add("output_type", describeType(convert));
  if (convert.getRoundsOnce() && convert.getShift() < 0)
    fields.add("rounds_once", 1);
  return addCall(addDescription("crimp_convert_layer", 32, fields.str()),
                 getMapRows());
}
