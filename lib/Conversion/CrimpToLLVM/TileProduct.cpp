//===- TileProduct.cpp - The loops of a convolution or a product ----------===//
//
// For each tile of output channels, and each block of pixels in turn: copy
// their windows into rows, unless they are rows already, multiply these by each
// block of the tile's weights, and finish the sums.
//
//===----------------------------------------------------------------------===//

#include "Products.h"
#include "TileBuilder.h"
#include "mlir/Dialect/Arith/Utils/Utils.h"
#include "mlir/Dialect/LLVMIR/LLVMDialect.h"
#include "mlir/Dialect/Linalg/Transforms/Transforms.h"
#include "mlir/Dialect/Vector/IR/VectorOps.h"
#include "mlir/IR/Matchers.h"

using namespace mlir;
using namespace crimp;

constexpr int64_t kLowestByte = -128;

namespace {
class ProductBuilder : TileBuilder {
public:
  explicit ProductBuilder(const Product &product)
      : TileBuilder(product.op), blocking(product.blocking),
        packedWeights(product.packedWeights),
        sumType(getElementTypeOrSelf(target.getInit())) {
    int64_t neutral = blocking.dot == DotProduct::Vnni ? kLowestByte : 0;
    Value zeroPoint = target.getZeroPoint(0);
    hasZeroPointRow =
        blocking.multipliesBytes() &&
        (zeroPoint ? getConstantIntValue(zeroPoint) : 0) != neutral;
  }

  Value build();

private:
  Value buildTile(Point point, int64_t channels, int64_t width, Value result);
  Value readWeights(const Point &point, int64_t channels, int64_t width);
  Values getWindows(Value firstPixel, Point point);
  Value copyWindows(Value firstPixel, Point point);
  Value copyWindow(Value row, Point &point, Value windows);
  Value multiply(ValueRange windows, Value weights, Value start, Value init);
  Value multiplyAdd(Value inputs, Value weights, Value sums);

  Value widen(Value value, Type element, Value zeroPoint);
  Value toWindow(Value input);
  Value read(Value tensor, ValueRange start, int64_t count) {
    return vector::TransferReadOp::create(
        *this, VectorType::get(count, getElementTypeOrSelf(tensor)), tensor,
        start, std::nullopt, ArrayRef(true));
  }
  /// Repeats the elements of a vector, or drops the last ones.
  Value resize(Value vector, int64_t count);

  const Blocking &blocking;
  Value packedWeights;
  Type sumType;
  /// Bytes cannot have their zero point taken off. Then one more window holds
  /// just that, and its sums are taken off the others'.
  bool hasZeroPointRow = false;
};
} // namespace

Value ProductBuilder::widen(Value value, Type element, Value zeroPoint) {
  auto convert = [&](Value from) -> Value {
    if (!isa<VectorType>(from.getType()))
      return convertScalarToDtype(*this, getLoc(), from, element, false);
    auto type = cast<VectorType>(from.getType()).clone(element);
    if (type == from.getType())
      return from;
    if (element.isFloat())
      return arith::ExtFOp::create(*this, type, from);
    return arith::ExtSIOp::create(*this, type, from);
  };
  value = convert(value);
  if (!zeroPoint || blocking.multipliesBytes())
    return value;
  zeroPoint = convert(zeroPoint);
  if (auto type = dyn_cast<VectorType>(value.getType()))
    zeroPoint = vector::BroadcastOp::create(*this, type, zeroPoint);
  return arith::SubIOp::create(*this, value, zeroPoint);
}

/// An element of the input, as it is multiplied.
Value ProductBuilder::toWindow(Value input) {
  input = widen(input, blocking.windowType, target.getZeroPoint(0));
  if (blocking.dot != DotProduct::Vnni)
    return input;
  // VNNI takes one factor without a sign.
  return createOrFold<arith::SubIOp>(
      input, arith::ConstantIntOp::create(*this, kLowestByte, 8));
}

Value ProductBuilder::resize(Value vector, int64_t count) {
  int64_t size = cast<VectorType>(vector.getType()).getNumElements();
  if (size == count)
    return vector;
  return vector::ShuffleOp::create(
      *this, vector, vector,
      llvm::map_to_vector(llvm::seq(count),
                          [&](int64_t place) { return place % size; }));
}

/// Adds the products of one group of `inputs` with each group of `weights`.
Value ProductBuilder::multiplyAdd(Value inputs, Value weights, Value sums) {
  int64_t count = cast<VectorType>(sums.getType()).getNumElements();
  if (sumType.isFloat())
    return arith::AddFOp::create(
        *this, sums,
        arith::MulFOp::create(*this, resize(inputs, count), weights));
  if (blocking.dot == DotProduct::None)
    return arith::AddIOp::create(
        *this, sums,
        arith::MulIOp::create(*this,
                              resize(widen(inputs, sumType, nullptr), count),
                              widen(weights, sumType, nullptr)));

  // The narrowest vector that holds the sums.
  int64_t lanes =
      std::max(int64_t(llvm::bit_ceil(uint64_t(count))), int64_t{4});
  auto wide = VectorType::get(lanes, sumType);
  weights = resize(weights, lanes * blocking.group);
  // A group is as wide as a sum, which lets one load fill all lanes with it.
  inputs =
      vector::BitCastOp::create(*this, VectorType::get(1, sumType), inputs);
  inputs = vector::BitCastOp::create(*this, weights.getType(),
                                     resize(inputs, lanes));
  auto call = [&](const Twine &name, ValueRange operands) {
    return resize(LLVM::CallIntrinsicOp::create(*this, wide,
                                                getStringAttr(name), operands)
                      .getResult(0),
                  count);
  };
  if (blocking.dot == DotProduct::AArch64)
    return call("llvm.aarch64.neon.sdot",
                {resize(sums, lanes), weights, inputs});
  if (blocking.dot == DotProduct::Vnni)
    return call("llvm.x86.avx512.vpdpbusd." + Twine(32 * lanes),
                {resize(sums, lanes), inputs, weights});
  StringRef name = "llvm.x86.avx512.pmaddw.d.512";
  if (lanes < 16)
    name = lanes == 8 ? "llvm.x86.avx2.pmadd.wd" : "llvm.x86.sse2.pmadd.wd";
  return arith::AddIOp::create(*this, sums, call(name, {inputs, weights}));
}

/// The sums of one block, a row for each pixel. They stay in registers for the
/// whole window, so each is added up in the same order whatever the blocking.
Value ProductBuilder::multiply(ValueRange windows, Value weights, Value start,
                               Value init) {
  int64_t width = getTensorType(init).getNumElements();
  auto rows = int64_t(windows.size());
  int64_t columns = llvm::divideCeilSigned(width, blocking.lanes);
  auto getLanes = [&](int64_t column) {
    return std::min(blocking.lanes, width - (column * blocking.lanes));
  };
  Values sums;
  for (int64_t cell : llvm::seq(rows * columns)) {
    int64_t column = cell % columns;
    Value first = read(init, index(column * blocking.lanes), getLanes(column));
    if (cell / columns == blocking.rows)
      first = arith::ConstantOp::create(*this, getZeroAttr(first.getType()));
    sums.push_back(first);
  }

  int64_t group = blocking.group;
  sums = loop(blocking.depth / group, sums, [&](Value step, ValueRange old) {
    Values parts, next;
    for (int64_t column : llvm::seq(columns)) {
      Value place = advance(advance(start, step, width * group), index(column),
                            blocking.lanes * group);
      parts.push_back(widen(read(weights, place, getLanes(column) * group),
                            blocking.windowType, target.getZeroPoint(1)));
    }
    for (Value window : windows) {
      Value inputs = read(window, advance(index(0), step, group), group);
      for (Value part : parts)
        next.push_back(multiplyAdd(inputs, part, old[next.size()]));
    }
    return next;
  });

  Value block = makeEmpty({blocking.rows, width}, sumType);
  for (int64_t cell : llvm::seq(blocking.rows * columns)) {
    int64_t column = cell % columns;
    Value sum = sums[cell];
    if (hasZeroPointRow)
      sum = arith::SubIOp::create(*this, sum,
                                  sums[(blocking.rows * columns) + column]);
    block = vector::TransferWriteOp::create(
                *this, sum, block,
                {index(cell / columns), index(column * blocking.lanes)},
                ArrayRef(true))
                .getResult();
  }
  return block;
}

Value ProductBuilder::copyWindow(Value row, Point &point, Value windows) {
  ArrayRef<unsigned> loops = target.windowLoops;
  int64_t count = 1;
  if (target.walksChannels())
    count = target.ranges[loops.consume_back()];

  return nest(loops, point, windows, [&](Value inner) {
    Value place = index(0);
    for (unsigned loop : target.windowLoops)
      place = advance(point[loop], place, target.ranges[loop]);
    return readInput(point, count, inner.getType(), [&](Value input) {
      Value copy =
          map(input, slice(inner, {row, place}, count),
              [&](ValueRange elements) { return toWindow(elements.front()); });
      return insert(copy, inner, {row, place});
    });
  });
}

/// The windows of one block of pixels, each as a row.
Value ProductBuilder::copyWindows(Value firstPixel, Point point) {
  int64_t rows = blocking.rows + (hasZeroPointRow ? 1 : 0);
  int64_t window = target.count(target.windowLoops);
  Value windows = makeEmpty({rows, blocking.depth}, blocking.windowType);
  auto fillRow = [&](Value value, const Point &start, int64_t count) {
    Value filled = map({}, slice(windows, start, count),
                       [&](ValueRange) { return value; });
    windows = insert(filled, windows, start);
  };
  Value zero =
      arith::ConstantOp::create(*this, getZeroAttr(blocking.windowType));
  if (Value zeroPoint = target.getZeroPoint(0); hasZeroPointRow)
    fillRow(toWindow(zeroPoint ? zeroPoint : zero),
            {index(blocking.rows), index(0)}, window);
  for (int64_t row = 0; row < rows && window != blocking.depth; ++row)
    fillRow(zero, {index(row), index(window)}, blocking.depth - window);

  return loop(blocking.rows, windows, [&](Value row, Value inner) {
    delinearize(advance(firstPixel, row, 1), target.pixelLoops, point);
    return copyWindow(row, point, inner);
  });
}

/// A tensor of one axis for each row of a block.
TileBuilder::Values ProductBuilder::getWindows(Value firstPixel, Point point) {
  Values rows;
  if (blocking.copiesWindows) {
    Value windows = copyWindows(firstPixel, point);
    for (int64_t row : llvm::seq(getTensorType(windows).getDimSize(0)))
      rows.push_back(slice(windows, {index(row), index(0)}, blocking.depth));
    return rows;
  }
  for (int64_t row : llvm::seq(blocking.rows)) {
    delinearize(advance(firstPixel, index(row), 1), target.pixelLoops, point);
    rows.push_back(slice(target.source, locate(0, point), blocking.depth));
  }
  return rows;
}

/// One tile of packed weights.
Value ProductBuilder::readWeights(const Point &point, int64_t channels,
                                  int64_t width) {
  OpFoldResult channel = point[target.channelLoop];
  OpFoldResult batch = target.batchLoops.empty()
                           ? getIndexAttr(0)
                           : point[target.batchLoops.front()];
  if (packedWeights) {
    Value row = advance(channel, batch, target.getChannels());
    return slice(packedWeights, {advance(index(0), row, blocking.depth)},
                 channels * blocking.depth);
  }

  // With the window as one axis, a tile is a matrix.
  AffineMap loops = target.getMap(1);
  SmallVector<ReassociationIndices> axes;
  Point start, sizes;
  int64_t windowAxis = -1, channelAxis = -1;
  SmallVector<int64_t> shape;
  for (unsigned axis : llvm::seq(loops.getNumResults())) {
    unsigned loop = loops.getDimPosition(axis);
    bool isWindow = llvm::is_contained(target.windowLoops, loop);
    if (isWindow && windowAxis >= 0) {
      axes.back().push_back(axis);
      continue;
    }
    int64_t size = 1;
    if (isWindow || loop == target.channelLoop) {
      (isWindow ? windowAxis : channelAxis) = int64_t(shape.size());
      size = isWindow ? target.count(target.windowLoops) : channels;
      shape.push_back(size);
    }
    axes.push_back({axis});
    start.push_back(point[loop]);
    sizes.push_back(getIndexAttr(size));
  }
  Value weights =
      createOrFold<tensor::CollapseShapeOp>(target.getWeights().get(), axes);
  Value matrix = tensor::ExtractSliceOp::create(
      *this, getTensorType(weights).clone(shape), weights, start, sizes,
      Point(start.size(), getIndexAttr(1)));

  SmallVector<int64_t> order{channelAxis, windowAxis};
  Point tiles = getAsIndexOpFoldResult(getContext(), {width, blocking.group});
  std::optional<Value> padding;
  if (shape[windowAxis] != blocking.depth)
    padding = arith::ConstantOp::create(
        *this, getZeroAttr(getElementTypeOrSelf(weights)));
  auto pack =
      linalg::PackOp::create(*this, matrix,
                             linalg::PackOp::createDestinationTensor(
                                 *this, getLoc(), matrix, tiles, order, order),
                             order, tiles, padding, order);
  Value packed = tensor::CollapseShapeOp::create(
      *this, pack.getResult(), ReassociationIndices{0, 1, 2, 3});
  IRRewriter rewriter(*this);
  // It fails only on sizes that are not known.
  (void)linalg::lowerPack(rewriter, pack,
                          /*lowerPadLikeWithInsertSlice=*/false);
  return packed;
}

/// All pixels of `channels` channels, from those of `point` on.
Value ProductBuilder::buildTile(Point point, int64_t channels, int64_t width,
                                Value result) {
  Value weights = readWeights(point, channels, width);
  OpFoldResult firstChannel = point[target.channelLoop];
  int64_t pixels = target.count(target.pixelLoops);

  auto buildBlock = [&](Value firstPixel, ValueRange windows, Value block,
                        Value inner) {
    point[target.channelLoop] = advance(firstChannel, block, width);
    Value sums = multiply(windows, weights,
                          advance(index(0), block, width * blocking.depth),
                          readInit(point, width));
    return loop(blocking.rows, inner, [&](Value row, Value innermost) {
      delinearize(advance(firstPixel, row, 1), target.pixelLoops, point);
      return finish(point, slice(sums, {row, index(0)}, width), innermost);
    });
  };
  return loop(
      llvm::divideCeilSigned(pixels, blocking.rows), result,
      [&](Value step, Value outer) {
        Value firstPixel =
            createOrFold<arith::MinUIOp>(advance(index(0), step, blocking.rows),
                                         index(pixels - blocking.rows));
        Values windows = getWindows(firstPixel, point);
        return loop(channels / width, outer, [&](Value block, Value inner) {
          return buildBlock(firstPixel, windows, block, inner);
        });
      });
}

Value ProductBuilder::build() {
  int64_t channels = target.getChannels(), rest = channels % blocking.width;
  RankedTensorType type = getTensorType(target.getResult());
  Point point = getOrigin();
  return nest(
      target.batchLoops, point,
      makeEmpty(type.getShape(), type.getElementType()), [&](Value result) {
        result = loop(
            channels / blocking.tile, result, [&](Value step, Value inner) {
              point[target.channelLoop] =
                  advance(index(0), step, blocking.tile);
              return buildTile(point, blocking.tile, blocking.width, inner);
            });
        point[target.channelLoop] = getIndexAttr(channels - rest);
        return rest == 0 ? result : buildTile(point, rest, rest, result);
      });
}

Value crimp::tileProduct(const Product &product) {
  return ProductBuilder(product).build();
}
