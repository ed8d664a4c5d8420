//===- Movement.cpp - Operators that only move elements -------------------===//

#include "Rules.h"

using namespace mlir;
using namespace crimp;
using namespace crimp::layer;
using namespace crimp::tfl;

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
  if (op.expectShapes(getBytes(op.getInput()) == getBytes(op.getOutput())))
    op.write(op.read());
}

/// The element that the padding repeats.
static SmallVector<uint8_t> getFill(Operator &op) {
  const Quantization out = Quantization::getStored(op.getOutput());
  const size_t size = getElementBytes(op.getOutput());
  Value value = op.getInput(2);
  if (!value) {
    op.expect(!op.isInt(8) || llvm::isInt<8>(out.zero),
              "has a zero point that its type cannot hold");
    return SmallVector<uint8_t>(size, op.isInt(8) ? out.zero : 0);
  }
  ArrayRef<uint8_t> bytes =
      op.to.getFixedBytes(value).value_or(ArrayRef<uint8_t>());
  op.expect(getElementTypeOrSelf(value) == op.getType().getElementType() &&
                bytes.size() == size,
            "pads with something other than one constant");
  op.expect(!op.isInt(8) || Quantization::getStored(value) == out,
            "changes the scale or zero point");
  return SmallVector<uint8_t>(bytes);
}

/// What lies before the input along each axis.
static Integers getMargins(Operator &op) {
  Shape in = op.getInputShape(), out = op.getOutputShape();
  const Integers margins =
      op.getIntegers(1, "paddings", /*mayBeWide=*/op.is("MIRROR_PAD"));
  Integers before;
  if (!expectRank(op, 5) || !op.expectShapes(in.size() == out.size() &&
                                             margins.size() == 2 * in.size()))
    return before;
  for (size_t axis = 0; axis < in.size(); ++axis) {
    before.push_back(margins[2 * axis]);
    const int64_t after = margins[(2 * axis) + 1];
    op.expectShapes(before.back() >= 0 && after >= 0 &&
                    before.back() + in[axis] + after == out[axis]);
  }
  return before;
}

void tfl::lowerPad(Operator &op) {
  const SmallVector<uint8_t> fill = getFill(op);
  const Integers before = getMargins(op);
  if (!op.isRefused())
    op.write(op.pad(op.read(), before, op.getOutputShape(), fill));
}

void tfl::lowerMirrorPad(Operator &op) {
  // A reflection does not repeat the edge itself.
  const int64_t skipped = op.options.getInt("mode") == 0 ? 1 : 0;
  Value value = op.read();
  for (auto [axis, before] : llvm::enumerate(getMargins(op))) {
    Integers shape(getShape(value));
    const Walk from(shape);
    const int64_t size = std::exchange(shape[axis], op.getOutputShape()[axis]);
    const int64_t after = shape[axis] - size - before;
    if (!op.expectShapes(std::max(before, after) + skipped <= size))
      return;
    const Walk to(shape);
    SmallVector<LayerBuilder::Part, 1> parts = {
        {value, from, to.slice(axis, before, size)}};
    if (before != 0)
      parts.push_back({value,
                       from.slice(axis, before - 1 + skipped, before, -1),
                       to.slice(axis, 0, before)});
    if (after != 0)
      parts.push_back({value, from.slice(axis, size - 1 - skipped, after, -1),
                       to.slice(axis, before + size, after)});
    value = parts.size() > 1 ? op.assemble(shape, parts) : value;
  }
  if (!op.isRefused())
    op.write(value);
}

/// CONCATENATION, or PACK, which first gives each input the axis.
void tfl::lowerJoin(Operator &op) {
  Shape out = op.getOutputShape();
  const size_t axis = op.getAxis(op.options.getInt("axis"), out.size());
  const bool isPack = op.is("PACK");
  const auto count = unsigned(op.source.getInputs().size());
  op.expect(op.options.getInt("fused_activation_function") == 0,
            "has a fused activation");
  op.expectShapes(!isPack || op.options.getInt("values_count") == count);
  SmallVector<LayerBuilder::Part, 1> parts;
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
    parts.push_back({op.read(position), Walk(sizes),
                     Walk(out).slice(axis, start, sizes[axis])});
    start += sizes[axis];
  }
  if (op.expectShapes(start == out[axis]))
    op.write(op.assemble(out, parts));
}

/// Cuts the operand at `position` into the outputs, which lack `axis` if
/// `dropsAxis`.
static void writeParts(Operator &op, unsigned position, int64_t signedAxis,
                       bool dropsAxis) {
  Shape in = op.getInputShape(position);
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
    op.write(
        op.gather(op.read(position), Walk(in).slice(axis, start, sizes[axis])),
        part);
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
  op.write(op.gather(op.read(), Walk::get(out, strides, first)));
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
    op.write(op.gather(op.read(), Walk::get(sizes, strides, first)));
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
  Value result =
      op.gather(op.read(), Walk(op.getInputShape()).transpose(order));
  if (op.expectShapes(getShape(result) == op.getOutputShape()))
    op.write(result);
}
