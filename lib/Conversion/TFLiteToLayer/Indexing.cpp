//===- Indexing.cpp - Operators that take computed indices ----------------===//

#include "Weighted.h"

using namespace mlir;
using namespace crimp;
using namespace crimp::layer;
using namespace crimp::tfl;

static bool expectIndices(Operator &op, Value indices) {
  const std::string cause = op.to.whyNotHeld(indices);
  return op.expect(cause.empty(), cause) &&
         op.expect(holdsIntegers(indices, 32),
                   "has indices that are not int32");
}

/// Whether the output has the axes of `parts`, one after the other.
static bool expectResult(Operator &op, Value table, ArrayRef<Shape> parts) {
  Integers shape;
  for (Shape part : parts)
    llvm::append_range(shape, part);
  return op.expect(getElementTypeOrSelf(table) == op.getType().getElementType(),
                   "mixes element types") &&
         op.expectShapes(Shape(shape) == op.getOutputShape());
}

/// Rows along the first axis of `table`, one for each index.
static Value takeRows(Operator &op, Value table, Value indices) {
  const int64_t rows = getShape(table).front(),
                count = getElementCount(indices),
                length = getElementCount(table) / rows;
  Type element = getElementTypeOrSelf(table);
  auto constant = table.getDefiningOp<ConstantOp>();
  if (!constant || !(element.isF32() || element.isSignlessInteger(8)))
    return op.create<TakeOp>(
        RankedTensorType::get({1, 1, count, length}, element),
        op.reshape(table, {1, 1, rows, length}),
        op.reshape(indices, {1, count, 1}));
  Value weights = op.builder.clone(*constant)->getResult(0);
  weights.setType(RankedTensorType::get({rows, length}, element));
  return op.create<EmbeddingOp>(RankedTensorType::get({count, length}, element),
                                indices, weights, nullptr, nullptr, rows,
                                nullptr, nullptr, nullptr);
}

void tfl::lowerGather(Operator &op) {
  Shape table = op.getInputShape(0), indices = op.getInputShape(1);
  const size_t axis = op.getAxis(op.options.getInt("axis"), table.size());
  const int64_t written = op.options.getInt("batch_dims");
  const size_t shared = written < 0 ? written + indices.size() : written;
  if (!expectIndices(op, op.getInput(1)) ||
      !op.expectShapes(shared <= std::min(axis, indices.size()) &&
                       table.take_front(shared) ==
                           indices.take_front(shared)) ||
      !expectResult(op, op.getInput(),
                    {table.take_front(axis), indices.drop_front(shared),
                     table.drop_front(axis + 1)}))
    return;
  Value values = op.read(0), places = op.read(1);
  if (axis == 0)
    return op.write(takeRows(op, values, places));
  const int64_t batches = llvm::product_of(table.take_front(shared)),
                outer = llvm::product_of(table.take_front(axis)) / batches,
                count = llvm::product_of(indices) / batches,
                length = llvm::product_of(table.drop_front(axis + 1));
  values = op.reshape(values, {batches, outer, table[axis], length});
  op.write(
      op.create<TakeOp>(op.getType().clone({batches, outer, count, length}),
                        values, op.reshape(places, {batches, count, 1})));
}

void tfl::lowerGatherNd(Operator &op) {
  Shape table = op.getInputShape(0), indices = op.getInputShape(1);
  if (!expectIndices(op, op.getInput(1)) ||
      !op.expectShapes(!indices.empty() &&
                       indices.back() <= int64_t(table.size())))
    return;
  const int64_t rank = indices.back(), count = llvm::product_of(indices) / rank;
  if (!expectResult(op, op.getInput(),
                    {indices.drop_back(), table.drop_front(rank)}))
    return;
  Integers shape = {1, 1};
  llvm::append_range(shape, table.take_front(rank));
  shape.push_back(llvm::product_of(table.drop_front(rank)));
  Value values = op.reshape(op.read(0), shape);
  op.write(op.create<TakeOp>(op.getType().clone({1, 1, count, shape.back()}),
                             values, op.reshape(op.read(1), {1, count, rank})));
}

void tfl::lowerEmbeddingLookup(Operator &op) {
  Value table = op.getInput(1);
  if (!expectIndices(op, op.getInput(0)) ||
      !op.expectShapes(table && op.getInputShape(0).size() == 1 &&
                       getShape(table).size() >= 2))
    return;
  const bool isHybrid = op.isFloat() && !holdsFloats(table);
  const std::string cause = isHybrid ? "" : op.to.whyNotHeld(table);
  const Weights weights =
      isHybrid ? Weights::read(op, 1, getShape(table).size()) : Weights();
  if (!op.expect(cause.empty(), cause) ||
      !expectResult(op, isHybrid ? op.getOutput() : table,
                    {op.getInputShape(0), getShape(table).drop_front()}))
    return;
  Value indices = op.read(0);
  Value rows =
      takeRows(op, isHybrid ? weights.create(op) : op.read(1), indices);
  if (weights.scales.empty())
    return op.write(rows);
  const bool hasOneScale = weights.scales.size() == 1;
  rows = op.create<ConvertOp>(
      op.getType().clone(getShape(rows)), rows, 0, 0,
      APFloat(hasOneScale ? weights.scales.front() : 1.0F), 0, 0);
  if (hasOneScale)
    return op.write(rows);
  Value scales =
      op.createConstant(op.builder.getF32Type(), weights.shape.front(),
                        toBytes<float>(weights.scales));
  op.write(
      op.combine(BinaryKind::Multiply, rows, takeRows(op, scales, indices)));
}

void tfl::lowerUpdateSlice(Operator &op) {
  Shape whole = op.getInputShape(0), part = op.getInputShape(1);
  if (!expectIndices(op, op.getInput(2)) ||
      !expectResult(op, op.getInput(0), whole) ||
      !expectResult(op, op.getInput(1), whole) ||
      !op.expectShapes(getElementCount(op.getInput(2)) ==
                           int64_t(whole.size()) &&
                       llvm::equal(part, whole, std::less_equal<>())))
    return;
  Value result = op.createVariable(op.read(0)), update = op.read(1);
  op.store(update, result, op.read(2));
  op.write(result);
}
