//===- OtherCalls.cpp - Calls for layers without weights ------------------===//
//
// kernels/crimp_kernels.h says what each kernel takes.
//
//===----------------------------------------------------------------------===//

#include "CText.h"
#include "Program.h"
#include "llvm/ADT/SmallVectorExtras.h"

using namespace mlir;
using namespace crimp;
using namespace crimp::layer;

std::string StepWriter::describeImage(Value image) const {
  ArrayRef<int64_t> shape = getShape(image);
  return Initializer()
      .add("height", shape[1])
      .add("width", shape[2])
      .add("channels", shape[3])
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
  return addCall(
      addDescription("crimp_window", 36,
                     describeWindow(pool.getY(), pool.getX(), pool.getRange())),
      step.turn->rows);
}

LogicalResult StepWriter::write(BinaryOp binary) {
  ArrayRef<int64_t> shape = getShape(binary);
  SmallVector<int64_t> a =
      getBroadcastStrides(getShape(binary.getA()), shape.size());
  SmallVector<int64_t> b =
      getBroadcastStrides(getShape(binary.getB()), shape.size());
  // The batch and the rows of an image.
  const size_t outer = stage.isStreamed() ? 2 : 0;
  SmallVector<Stride> axes =
      mergeAxes(shape.drop_front(outer), ArrayRef(a).drop_front(outer),
                ArrayRef(b).drop_front(outer));
  if (axes.size() > 3)
    return binary.emitOpError(
        "has a broadcast that no kernel follows; run layer-legalize");
  axes.resize(3, {1, 0, 0});

  const int64_t rows = getMapRows();
  auto describeOperand = [&](Value operand, int64_t Stride::*stride,
                             ArrayRef<int64_t> strides) {
    return Initializer()
        .add("outer_stride", axes[2].*stride)
        .add("inner_stride", axes[1].*stride)
        .add("row_stride", outer ? strides[1] : 0)
        .add("ring", getRing(operand, rows))
        .str();
  };
  Initializer pairing;
  pairing.add("outer", axes[2].size)
      .add("inner", axes[1].size)
      .add("run", axes[0].size)
      .add("output_ring", getRing(binary, rows))
      .add("a", describeOperand(binary.getA(), &Stride::first, a))
      .add("b", describeOperand(binary.getB(), &Stride::second, b));
  SmallVector<std::string> scales;
  for (auto [multiplier, shift] :
       llvm::zip_equal(binary.getMultipliers(), binary.getShifts()))
    scales.push_back(describeScale(multiplier, shift));
  Initializer fields;
  fields.add("pairing", pairing.str())
      .add("range", describe(binary.getRange()))
      .add("b_zero", binary.getBZero())
      .add("scales", Initializer::formatList(scales));
  return addCall(addDescription("crimp_binary_layer", 80, fields.str()), rows);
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
  for (auto [field, type] :
       {std::pair("input_type", convert.getInput().getType()),
        std::pair("output_type", convert.getType())})
    if (auto integer = dyn_cast<IntegerType>(type.getElementType()))
      fields.add(field, (integer.isUnsigned() ? "CRIMP_UINT" : "CRIMP_INT") +
                            std::to_string(integer.getWidth()));
  return addCall(addDescription("crimp_convert_layer", 32, fields.str()),
                 getMapRows());
}

LogicalResult StepWriter::write(SoftmaxOp softmax) {
  const int64_t depth = getShape(softmax).back();
  Initializer fields;
  fields.add("count", getBytes(softmax.getInput()) / depth)
      .add("depth", depth)
      .add("table_length", int64_t(softmax.getTable().size()))
      .add("has_wide_output",
           softmax.getType().getElementTypeBitWidth() == 16 ? 1 : 0);
  if (softmax.getLogarithm())
    for (auto [field, multiplier, shift] :
         llvm::zip_equal(std::array{"forward", "backward"},
                         *softmax.getMultipliers(), *softmax.getShifts()))
      fields.add(field, describeScale(multiplier, shift));
  return addCall({addDescription("crimp_softmax_layer", 28, fields.str()),
                  addWords("_exponentials", softmax.getTable())},
                 0);
}

LogicalResult StepWriter::write(SumOp sum) {
  ArrayRef<int64_t> shape = getShape(sum.getInput());
  Initializer fields;
  fields.add("outer", shape[0])
      .add("depth", shape[1])
      .add("inner", shape[2])
      .add("scale", describeScale(sum.getMultiplier(), sum.getShift()))
      .add("range", describe(sum.getRange()));
  return addCall(addDescription("crimp_sum_layer", 24, fields.str()), 0);
}

void StepWriter::addCopy(Value from, Value to, BlockAttr block, size_t number) {
  const int64_t rows = getMapRows();
  const int64_t elementBytes = getBytes(to) / llvm::product_of(getShape(to));
  auto inRow = [&](ArrayRef<int64_t> list) {
    return list.drop_front(stage.isStreamed() ? 2 : 0);
  };
  SmallVector<Stride> axes =
      mergeAxes(inRow(block.getSizes()), inRow(block.getFromStrides()),
                inRow(block.getToStrides()));
  if (axes.size() == 1)
    axes.push_back({1, 0, 0});
  auto items = llvm::map_to_vector(llvm::drop_begin(axes), [&](Stride axis) {
    return Initializer()
        .add("size", axis.size)
        .add("from_stride", axis.first * elementBytes)
        .add("to_stride", axis.second * elementBytes)
        .str();
  });
  Initializer fields;
  fields.add("run", axes[0].size * elementBytes)
      .add("from", block.getFrom() * elementBytes)
      .add("to", block.getTo() * elementBytes)
      .add("input_row", getBytes(from) / rows)
      .add("output_row", getBytes(to) / rows)
      .add("input_ring", getRing(from, rows))
      .add("output_ring", getRing(to, rows))
      .add("rank", int64_t(items.size()));
  std::string description = addDescription("crimp_copy_layer", 28, fields.str(),
                                           "_part" + Twine(number));
  Datum &list = addDatum(Datum::Role::Description, "_axes" + Twine(number),
                         "crimp_copy_axis");
  list.initializer = Initializer::formatList(items);
  list.length = items.size();
  list.flashBytes = 12 * *list.length;
  step.calls.push_back(
      {Kernel::Copy,
       {description, list.name, getAddress(from), getAddress(to)},
       rows});
}

LogicalResult StepWriter::write(CopyOp copy) {
  if (copy.getFill())
    step.calls.push_back(
        {Kernel::Fill,
         {addDescription("crimp_map", 8, describeMap(copy, getBytes(copy)),
                         "_fill"),
          std::to_string(*copy.getFill()), getAddress(copy)},
         getMapRows()});
  for (auto [number, input, block] : llvm::enumerate(
           copy.getInputs(), copy.getBlocks().getAsRange<BlockAttr>()))
    addCopy(input, copy, block, number);
  return success();
}

LogicalResult StepWriter::write(StoreOp store) {
  addCopy(store.getInput(), store.getState(), store.getBlock(), 0);
  return success();
}

LogicalResult StepWriter::write(ResizeOp resize) {
  Initializer fields;
  fields.add("input", describeImage(resize.getInput()))
      .add("output", describeImage(resize))
      .add("batches", getShape(resize)[0]);
  return addCall({addDescription("crimp_resize_layer", 20, fields.str()),
                  addWords("_sources", resize.getSources())},
                 0);
}
