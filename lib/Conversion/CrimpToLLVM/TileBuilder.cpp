//===- TileBuilder.cpp - The loops and tiles of a windowed op -------------===//

#include "TileBuilder.h"

#include "mlir/Dialect/Affine/IR/AffineOps.h"
#include "mlir/Dialect/Arith/Utils/Utils.h"
#include "mlir/Dialect/Linalg/Transforms/Transforms.h"
#include "mlir/Dialect/SCF/IR/SCF.h"

using namespace mlir;
using namespace crimp;

/// A longer run is better left to a loop.
constexpr int64_t kLongestVector = 64;

TileBuilder::TileBuilder(const WindowedOp &target)
    : ImplicitLocOpBuilder(target.op->getLoc(),
                           target.getResult().getDefiningOp()),
      target(target) {}

TileBuilder::Values
TileBuilder::loop(int64_t count, ValueRange carried,
                  function_ref<Values(Value, ValueRange)> body) {
  if (count == 0)
    return carried;
  if (count == 1)
    return body(index(0), carried);
  Value zero = index(0), end = index(count), one = index(1);
  auto op = scf::ForOp::create(*this, zero, end, one, carried);
  op->setAttr(kTileLoopAttr, getUnitAttr());
  InsertionGuard guard(*this);
  setInsertionPointToStart(op.getBody());
  scf::YieldOp::create(*this,
                       body(op.getInductionVar(), op.getRegionIterArgs()));
  return op.getResults();
}

Value TileBuilder::loop(int64_t count, Value carried,
                        function_ref<Value(Value, Value)> body) {
  return loop(count, ValueRange(carried),
              [&](Value step, ValueRange values) {
                return Values{body(step, values.front())};
              })
      .front();
}

Value TileBuilder::nest(ArrayRef<unsigned> loops, Point &point, Value carried,
                        function_ref<Value(Value)> body) {
  if (loops.empty())
    return body(carried);
  return loop(target.ranges[loops.front()], carried,
              [&](Value step, Value inner) {
                point[loops.front()] = step;
                return nest(loops.drop_front(), point, inner, body);
              });
}

Value TileBuilder::index(OpFoldResult value) {
  return getValueOrCreateConstantIndexOp(*this, getLoc(), value);
}

Value TileBuilder::advance(OpFoldResult base, OpFoldResult count,
                           int64_t step) {
  return index(affine::makeComposedFoldedAffineApply(
      *this, getLoc(), getAffineDimExpr(0) + getAffineDimExpr(1) * step,
      {base, count}));
}

void TileBuilder::delinearize(Value number, ArrayRef<unsigned> loops,
                              Point &point) {
  for (auto [position, loop] : llvm::enumerate(loops)) {
    if (target.ranges[loop] == 1)
      continue;
    Value step = index(target.count(loops.drop_front(position + 1)));
    point[loop] = createOrFold<arith::DivUIOp>(number, step);
    number = createOrFold<arith::RemUIOp>(number, step);
  }
}

Value TileBuilder::makeEmpty(ArrayRef<int64_t> shape, Type element) {
  return tensor::EmptyOp::create(*this, shape, element);
}

/// Ones, but for `count` at `axis`.
static Point getSizes(Builder &builder, size_t rank, size_t axis,
                      int64_t count) {
  Point sizes(rank, builder.getIndexAttr(1));
  sizes[axis] = builder.getIndexAttr(count);
  return sizes;
}

Value TileBuilder::slice(Value tensor, ArrayRef<OpFoldResult> start,
                         int64_t count, std::optional<unsigned> axis) {
  size_t rank = start.size();
  return tensor::ExtractSliceOp::create(
      *this, getTensorType(tensor).clone({count}), tensor, start,
      getSizes(*this, rank, axis.value_or(rank - 1), count),
      Point(rank, getIndexAttr(1)));
}

Value TileBuilder::insert(Value tile, Value tensor,
                          ArrayRef<OpFoldResult> start) {
  size_t rank = start.size();
  return tensor::InsertSliceOp::create(
      *this, tile, tensor, start,
      getSizes(*this, rank, rank - 1, getTensorType(tile).getNumElements()),
      Point(rank, getIndexAttr(1)));
}

Point TileBuilder::locate(unsigned operand, const Point &point) {
  return affine::makeComposedFoldedMultiResultAffineApply(
      *this, getLoc(), target.getMap(operand), point);
}

Value TileBuilder::readInput(const Point &point, int64_t count, Type type,
                             function_ref<Value(Value)> use) {
  Point start = locate(0, point);
  Value isInside;
  tensor::PadOp pad = target.pad;
  for (auto [axis, size] :
       llvm::enumerate(getTensorType(target.source).getShape())) {
    if (!pad ||
        (pad.getStaticLow()[axis] == 0 && pad.getStaticHigh()[axis] == 0))
      continue;
    Value position = createOrFold<arith::SubIOp>(
        index(start[axis]), index(pad.getStaticLow()[axis]));
    // Without a sign, what lies before the input lies beyond it too.
    Value holds = createOrFold<arith::CmpIOp>(arith::CmpIPredicate::ult,
                                              position, index(size));
    start[axis] = position;
    isInside = isInside ? createOrFold<arith::AndIOp>(isInside, holds) : holds;
  }
  if (!isInside)
    return use(slice(target.source, start, count));
  auto branch = scf::IfOp::create(*this, type, isInside,
                                  /*withElseRegion=*/true);
  InsertionGuard guard(*this);
  setInsertionPointToStart(branch.thenBlock());
  scf::YieldOp::create(*this, use(slice(target.source, start, count)));
  setInsertionPointToStart(branch.elseBlock());
  scf::YieldOp::create(*this, use(pad.getConstantPaddingValue()));
  return branch.getResult(0);
}

/// Look-ups, positions and calls of the C library gain nothing from vectors.
static bool isWorthVectorizing(linalg::LinalgOp op) {
  int64_t count = getTensorType(op->getResult(0)).getNumElements();
  return count > 1 && count <= kLongestVector &&
         llvm::all_of(op->getOperandTypes(), fitsVector) &&
         llvm::all_of(op.getBlock()->without_terminator(), [](Operation &step) {
           return isa<arith::ArithDialect>(step.getDialect());
         });
}

static Value vectorize(linalg::LinalgOp op) {
  IRRewriter rewriter(op);
  if (!isWorthVectorizing(op))
    return op->getResult(0);
  FailureOr<linalg::VectorizationResult> vectorized =
      linalg::vectorize(rewriter, op);
  if (failed(vectorized))
    return op->getResult(0);
  rewriter.eraseOp(op);
  return vectorized->replacements.front();
}

Value TileBuilder::map(ValueRange inputs, Value destination,
                       function_ref<Value(ValueRange)> body) {
  SmallVector<AffineMap> maps(inputs.size() + 1, getMultiDimIdentityMap(1));
  for (auto [input, map] : llvm::zip(inputs, maps))
    if (!isa<TensorType>(input.getType()))
      map = map.dropResult(0);
  return vectorize(linalg::GenericOp::create(
      *this, destination.getType(), inputs, destination, maps,
      utils::IteratorType::parallel,
      [&](OpBuilder &, Location, ValueRange elements) {
        linalg::YieldOp::create(*this, body(elements));
      }));
}

/// The tile of an elementwise `op` from `start` on, with `part` in the place of
/// its operand `whole`.
Value TileBuilder::tile(linalg::LinalgOp op, const Point &start, Value whole,
                        Value part, Value destination) {
  Point sizes = tensor::getMixedSizes(*this, getLoc(), destination);
  auto tiled =
      cast<linalg::LinalgOp>(cast<TilingInterface>(*op)
                                 .getTiledImplementation(*this, start, sizes)
                                 ->tiledOps.front());
  for (OpOperand *input : op.getDpsInputOperands())
    if (input->get() == whole)
      tiled->setOperand(input->getOperandNumber(), part);
  tiled.getDpsInitOperand(0)->set(destination);
  return vectorize(tiled);
}

static ReassociationIndices getAllAxes(size_t rank) {
  return llvm::to_vector<2>(llvm::seq(int64_t(rank)));
}

Value TileBuilder::readInit(const Point &point, int64_t count) {
  Value init = target.getInit();
  RankedTensorType type = getTensorType(init);
  SmallVector<int64_t> shape(type.getRank(), 1);
  shape[target.channelLoop] = count;
  Value values = tile(init.getDefiningOp<linalg::LinalgOp>(),
                      Point(ArrayRef(point).take_front(shape.size())), nullptr,
                      nullptr, makeEmpty(shape, type.getElementType()));
  return tensor::CollapseShapeOp::create(*this, values,
                                         getAllAxes(shape.size()));
}

Point TileBuilder::locateResult(const Point &point) {
  Point start = locate(target.op->getNumOperands() - 1, point);
  if (target.collapse) {
    OpFoldResult multiple = start.pop_back_val();
    start.back() = advance(multiple, start.back(), target.ranges[start.size()]);
  }
  return start;
}

Value TileBuilder::finish(const Point &point, Value sums, Value result) {
  Point start = locateResult(point);
  SmallVector<int64_t> shape(start.size(), 1);
  shape[std::min<size_t>(target.channelLoop, shape.size() - 1)] =
      getTensorType(sums).getNumElements();
  Point sizes = getAsIndexOpFoldResult(getContext(), shape);
  Point strides(shape.size(), getIndexAttr(1));

  Value part = tensor::ExpandShapeOp::create(
      *this, getTensorType(sums).clone(shape), sums, getAllAxes(shape.size()));
  Value whole = target.getSums();
  for (linalg::GenericOp step : target.epilogue) {
    Value destination =
        step == target.epilogue.back()
            ? tensor::ExtractSliceOp::create(*this, result, start, sizes,
                                             strides)
            : makeEmpty(shape, getElementTypeOrSelf(step.getType(0)));
    part = tile(step, start, whole, part, destination);
    whole = step.getResult(0);
  }
  return tensor::InsertSliceOp::create(*this, part, result, start, sizes,
                                       strides);
}
