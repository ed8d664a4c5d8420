//===- Movement.cpp - TOSA operators that only move elements --------------===//

#include "Converter.h"

#include "mlir/Dialect/Tosa/Utils/ConversionUtils.h"

using namespace mlir;
using namespace crimp;
using namespace crimp::layer;

/// Empty unless `shape` is a constant.
static Integers readShape(Value shape) {
  Integers values;
  if (Operation *writer = shape.getDefiningOp())
    tosa::getConstShapeValues(writer, values);
  return values;
}

std::optional<Walk> TosaConverter::getWalk(Operation *op) {
  if (!isa<tosa::TransposeOp, tosa::SliceOp, tosa::ReverseOp, tosa::TileOp>(op))
    return std::nullopt;
  Shape in = getShape(op->getOperand(0)), out = getShape(op->getResult(0));
  Walk walk(in);
  if (auto transpose = dyn_cast<tosa::TransposeOp>(op))
    return walk.transpose(llvm::to_vector_of<int64_t>(transpose.getPerms()));
  if (auto reverse = dyn_cast<tosa::ReverseOp>(op)) {
    const size_t axis = reverse.getAxis();
    return axis < in.size() ? walk.slice(axis, in[axis] - 1, in[axis], -1)
                            : walk;
  }
  if (auto slice = dyn_cast<tosa::SliceOp>(op)) {
    const Integers starts = readShape(slice.getStart());
    for (size_t axis = 0; axis < in.size(); ++axis) {
      if (axis >= starts.size() || starts[axis] < 0 ||
          starts[axis] > in[axis] - out[axis])
        return std::nullopt;
      walk = walk.slice(axis, starts[axis], out[axis]);
    }
    return walk;
  }
  Walk tiles;
  for (auto [whole, size, stride] : llvm::zip_equal(out, in, walk.strides)) {
    tiles.sizes.append({whole / size, size});
    tiles.strides.append({0, stride});
  }
  return tiles;
}

Value TosaConverter::lowerPad(tosa::PadOp op) {
  const Integers margins = readShape(op.getPadding());
  ArrayRef<uint8_t> value = constants.getBytes(op.getPadConst());
  if (value.empty() || margins.empty() || *llvm::min_element(margins) < 0)
    return refuse("has margins or a value that are not constant");
  Integers before;
  for (size_t place = 0; place < margins.size(); place += 2)
    before.push_back(margins[place]);
  return pad(read(op.getInput1()), before, getShape(op), value);
}

Value TosaConverter::lowerGather(tosa::GatherOp op) {
  Shape table = getShape(op.getValues()), out = getShape(op);
  Type element = getElementTypeOrSelf(op.getResult());
  Value indices = read(op.getIndices());
  if (ArrayRef<uint8_t> bytes = constants.getBytes(op.getValues());
      !bytes.empty() && table[0] == 1 &&
      (element.isF32() || element.isSignlessInteger(8)))
    return create<EmbeddingOp>(
        RankedTensorType::get(out.drop_front(), element), indices,
        createConstant(element, table.drop_front(), bytes), nullptr, nullptr,
        table[1], nullptr, nullptr, nullptr);
  Value values =
      reshape(read(op.getValues()), {table[0], 1, table[1], table[2]});
  return create<TakeOp>(
      RankedTensorType::get({out[0], 1, out[1], out[2]}, element), values,
      reshape(indices, {out[0], out[1], 1}));
}

Value TosaConverter::lowerResize(tosa::ResizeOp op) {
  const Integers scales = readShape(op.getScale()),
                 offsets = readShape(op.getOffset());
  const bool isBilinear = op.getMode() == tosa::ResizeMode::BILINEAR;
  if (scales.size() != 4 || offsets.size() != 2 ||
      *llvm::min_element(scales) < 1 ||
      !llvm::all_of(llvm::concat<const int64_t>(scales, offsets),
                    llvm::isInt<32>) ||
      (isBilinear && !holdsFloats(op)))
    return refuse("blends integers, or has no constant scale");
  SmallVector<int32_t> sources;
  for (size_t axis : {0, 1}) {
    const int64_t unit = scales[2 * axis],
                  last = getShape(op.getInput())[axis + 1] - 1;
    auto getInside = [&](int64_t index) {
      return int32_t(std::clamp<int64_t>(index, 0, last));
    };
    for (int64_t i = 0; i < getShape(op)[axis + 1]; ++i) {
      const int64_t place = (i * scales[(2 * axis) + 1]) + offsets[axis];
      const int64_t index = llvm::divideFloorSigned(place, unit),
                    rest = place - (index * unit);
      if (isBilinear)
        sources.append({getInside(index), getInside(index + 1),
                        llvm::bit_cast<int32_t>(float(rest) / float(unit))});
      else
        sources.push_back(getInside(index + (2 * rest >= unit ? 1 : 0)));
    }
  }
  return create<ResizeOp>(op.getType(), read(op.getInput()), sources,
                          isBilinear);
}
