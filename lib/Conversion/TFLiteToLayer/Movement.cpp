//===- Movement.cpp - Operators that only move elements -------------------===//

#include "Operator.h"

#include "mlir/IR/TypeUtilities.h"

using namespace mlir;
using namespace crimp;
using namespace crimp::tfl;
using layer::BlockAttr;
using layer::getStrides;

static Value createCopy(Operator &op, Shape shape, ValueRange inputs,
                        ArrayRef<Attribute> blocks,
                        IntegerAttr fill = nullptr) {
  return op.create<layer::CopyOp>(op.getType().clone(shape), inputs,
                                  op.to.builder.getArrayAttr(blocks), fill);
}

/// A tensor of `sizes`, taken from the operand at `position`.
static Value gather(Operator &op, unsigned position, Shape sizes, int64_t first,
                    Shape strides) {
  return createCopy(op, sizes, op.read(position),
                    BlockAttr::get(op.getContext(), sizes, first, strides, 0,
                                   getStrides(sizes)));
}

/// Puts a whole tensor of `sizes` into one of `shape`.
static BlockAttr getPlacement(Operator &op, Shape sizes, int64_t first,
                              Shape shape) {
  return BlockAttr::get(op.getContext(), sizes, 0, getStrides(sizes), first,
                        getStrides(shape));
}

static bool expectRank(Operator &op, size_t most) {
  return op.expect(op.getInputShape().size() <= most,
                   "has more axes than TFLM takes");
}

static bool differOnlyAlong(Shape a, Shape b, size_t axis) {
  return a.size() == b.size() && a.take_front(axis) == b.take_front(axis) &&
         a.drop_front(axis + 1) == b.drop_front(axis + 1);
}

/// TFLM goes by the output's shape too.
void tfl::lowerReshape(Operator &op) {
  if (op.expectShapes(layer::getBytes(op.getInput()) ==
                      layer::getBytes(op.getOutput())))
    op.write(op.read());
}

/// The byte that the padding repeats.
static int32_t getFill(Operator &op) {
  Type type = op.getType().getElementType();
  const Quantization out = Quantization::getStored(op.getOutput());
  op.expect(!type.isUnsignedInteger(), describeElements(op.getOutput()));
  Value value = op.getInput(2);
  if (!value) {
    op.expect(!type.isInteger(8) || llvm::isInt<8>(out.zero),
              "has a zero point that its type cannot hold");
    return type.isInteger(8) ? out.zero : 0;
  }
  ArrayRef<uint8_t> bytes =
      op.to.getFixedBytes(value).value_or(ArrayRef<uint8_t>());
  op.expect(getElementTypeOrSelf(value) == type &&
                bytes.size() * 8 == type.getIntOrFloatBitWidth(),
            "pads with something other than one constant");
  op.expect(!type.isInteger(8) || Quantization::getStored(value) == out,
            "changes the scale or zero point");
  return op.expect(llvm::all_equal(bytes),
                   "pads with a value whose bytes differ")
             ? llvm::SignExtend32<8>(bytes.front())
             : 0;
}

void tfl::lowerPad(Operator &op) {
  Shape in = op.getInputShape(), out = op.getOutputShape();
  const Integers margins = op.getIntegers(1, "paddings");
  const int32_t fill = getFill(op);
  if (!expectRank(op, 5) || !op.expectShapes(in.size() == out.size() &&
                                             margins.size() == 2 * in.size()))
    return;
  int64_t first = 0;
  for (auto [axis, stride] : llvm::enumerate(getStrides(out))) {
    const int64_t before = margins[2 * axis], after = margins[(2 * axis) + 1];
    if (!op.expectShapes(before >= 0 && after >= 0 &&
                         before + in[axis] + after == out[axis]))
      return;
    first += before * stride;
  }
  op.write(createCopy(op, out, op.read(), getPlacement(op, in, first, out),
                      op.to.builder.getSI32IntegerAttr(fill)));
}

/// CONCATENATION, or PACK, which first gives each input the axis.
void tfl::lowerJoin(Operator &op) {
  Shape out = op.getOutputShape();
  const size_t axis = op.getAxis(op.options.getInt("axis"), out.size());
  const bool isPack = op.is("PACK");
  const auto count = unsigned(op.source.getInputs().size());
  op.expect(op.options.getInt("fused_activation_function") == 0,
            "has a fused activation");
  op.expect(isPack || count <= kMaxConcatenated,
            "has more inputs than TFLM takes");
  op.expectShapes(!isPack || op.options.getInt("values_count") == count);
  SmallVector<Value> inputs;
  SmallVector<Attribute> blocks;
  int64_t start = 0;
  for (unsigned position = 0; position < count; ++position) {
    Integers sizes(op.getInputShape(position));
    if (isPack && axis <= sizes.size())
      sizes.insert(sizes.begin() + axis, 1);
    op.expect(isPack || !op.getType().getElementType().isInteger(8) ||
                  Quantization::getStored(op.getInput(position)) ==
                      Quantization::getStored(op.getOutput()),
              "changes the scale or zero point");
    if (op.isRefused() || !op.expectShapes(differOnlyAlong(sizes, out, axis)))
      return;
    inputs.push_back(op.read(position));
    blocks.push_back(
        getPlacement(op, sizes, start * getStrides(out)[axis], out));
    start += sizes[axis];
  }
  if (op.expectShapes(start == out[axis]))
    op.write(createCopy(op, out, inputs, blocks));
}

/// Cuts the operand at `position` into the outputs, which lack `axis` if
/// `dropsAxis`.
static void writeParts(Operator &op, unsigned position, int64_t signedAxis,
                       bool dropsAxis) {
  Shape in = op.getInputShape(position);
  const Integers strides = getStrides(in);
  const size_t axis = op.getAxis(signedAxis, in.size());
  const Location whole = op.loc;
  int64_t start = 0;
  for (unsigned part = 0; part < op.source.getNumResults(); ++part) {
    Integers sizes(op.getOutputShape(part));
    if (dropsAxis && axis <= sizes.size())
      sizes.insert(sizes.begin() + axis, 1);
    if (op.isRefused() || !op.expectShapes(differOnlyAlong(sizes, in, axis)))
      return;
    StringAttr name = getTensorName(op.getOutput(part));
    op.loc =
        name && !name.empty() ? NameLoc::get(name, op.source.getLoc()) : whole;
    op.write(gather(op, position, sizes, start * strides[axis], strides), part);
    start += sizes[axis];
  }
  op.expectShapes(start == in[axis]);
}

/// SPLIT or SPLIT_V. TFLM takes the parts' sizes from the outputs.
void tfl::lowerSplit(Operator &op) {
  const bool isEven = op.is("SPLIT");
  const Integers axis = op.getIntegers(isEven ? 0 : 2, "axis");
  if (op.expectShapes(axis.size() == 1))
    writeParts(op, isEven ? 1 : 0, axis.front(), /*dropsAxis=*/false);
}

void tfl::lowerUnpack(Operator &op) {
  op.expectShapes(op.options.getInt("num") == op.source.getNumResults());
  writeParts(op, 0, op.options.getInt("axis"), /*dropsAxis=*/true);
}

void tfl::lowerSlice(Operator &op) {
  Shape in = op.getInputShape(), out = op.getOutputShape();
  const Integers begins = op.getIntegers(1, "start", /*mayBeWide=*/true);
  const Integers sizes = op.getIntegers(2, "size", /*mayBeWide=*/true);
  if (!expectRank(op, 5) ||
      !op.expectShapes(llvm::all_equal(
          {in.size(), out.size(), begins.size(), sizes.size()})))
    return;
  const Integers strides = getStrides(in);
  int64_t first = 0;
  for (auto [axis, begin] : llvm::enumerate(begins)) {
    const int64_t rest = in[axis] - begin;
    if (!op.expectShapes(begin >= 0 && out[axis] <= rest &&
                         out[axis] == (sizes[axis] == -1 ? rest : sizes[axis])))
      return;
    first += begin * strides[axis];
  }
  op.write(gather(op, 0, out, first, strides));
}

void tfl::lowerStridedSlice(Operator &op) {
  Shape in = op.getInputShape();
  const Integers begins = op.getIntegers(1, "start"),
                 ends = op.getIntegers(2, "end"),
                 steps = op.getIntegers(3, "strides");
  op.expect(!op.options.getInt("ellipsis_mask") &&
                !op.options.getInt("new_axis_mask") &&
                !op.options.getInt("offset"),
            "has an ellipsis, a new axis or an offset, which TFLM ignores");
  if (!expectRank(op, 4) ||
      !op.expectShapes(llvm::all_equal({in.size(), begins.size(), ends.size(),
                                        steps.size()}) &&
                       !llvm::is_contained(steps, 0)))
    return;
  Integers sizes, shape, strides = getStrides(in);
  int64_t first = 0;
  for (size_t axis = 0; axis < in.size(); ++axis) {
    const int64_t size = in[axis], step = steps[axis];
    auto isIn = [&](StringRef mask) {
      return ((op.options.getInt(mask) >> axis) & 1) != 0;
    };
    // Going backwards, both ends lie one lower.
    const int64_t low = step > 0 ? 0 : -1, high = low + size;
    auto resolve = [&](int64_t index, StringRef mask, bool isLow) {
      if (isIn(mask))
        return isLow ? low : high;
      return std::clamp(index < 0 ? index + size : index, low, high);
    };
    const int64_t begin = resolve(begins[axis], "begin_mask", step > 0);
    const bool shrinks = isIn("shrink_axis_mask");
    const int64_t end = shrinks ? std::min(begin + 1, size)
                                : resolve(ends[axis], "end_mask", step < 0);
    sizes.push_back(llvm::divideCeilSigned(end - begin, step));
    if (!op.expectShapes(sizes.back() > 0))
      return;
    if (!shrinks)
      shape.push_back(sizes.back());
    first += begin * strides[axis];
    strides[axis] *= sizes.back() > 1 ? step : 1;
  }
  if (op.expectShapes(Shape(shape) == op.getOutputShape()))
    op.write(gather(op, 0, sizes, first, strides));
}

Value tfl::transposeInput(Operator &op, Shape order) {
  Shape in = op.getInputShape();
  const Integers own = getStrides(in);
  Integers sizes, strides;
  for (int64_t axis : order) {
    sizes.push_back(in[axis]);
    strides.push_back(own[axis]);
  }
  return gather(op, 0, sizes, 0, strides);
}

void tfl::lowerTranspose(Operator &op) {
  const Integers order = op.getIntegers(1, "permutation");
  Integers sorted = order;
  llvm::sort(sorted);
  if (!expectRank(op, 5) ||
      !op.expect(
          llvm::equal(sorted, llvm::seq(int64_t(op.getInputShape().size()))),
          "does not name each axis once"))
    return;
  Value result = transposeInput(op, order);
  if (op.expectShapes(layer::getShape(result) == op.getOutputShape()))
    op.write(result);
}
