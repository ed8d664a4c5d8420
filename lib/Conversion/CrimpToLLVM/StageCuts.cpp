//===- StageCuts.cpp - Where to cut a function into stages ----------------===//
//
// Costs are in multiply-adds of a vectorized loop.
//
//===----------------------------------------------------------------------===//

#include "StageCuts.h"

#include "crimp/Dialect/Crimp/IR/Tensors.h"
#include "mlir/Dialect/Tosa/IR/TosaOps.h"
#include "mlir/Transforms/RegionUtils.h"

using namespace mlir;
using namespace crimp;

/// To start an innermost loop, to touch an element, and to decode a weight.
constexpr double kLoopCost = 2;
constexpr double kElementCost = 3;
constexpr double kDecodeCost = 16;

bool crimp::isCopiedToStages(Operation *op) {
  return isa<ConstantOp, DecodeOp>(op) || op->hasTrait<OpTrait::ConstantLike>();
}

llvm::SetVector<Value> crimp::getValuesRead(Operation *op) {
  llvm::SetVector<Value> values(op->operand_begin(), op->operand_end());
  getUsedValuesDefinedAbove(op->getRegions(), values);
  return values;
}

static double countElements(Value value) {
  auto type = dyn_cast<RankedTensorType>(value.getType());
  return type && type.hasStaticShape() ? double(type.getNumElements()) : 0;
}

static double getDimension(Value value, int64_t axis) {
  auto type = dyn_cast<RankedTensorType>(value.getType());
  return type && type.hasStaticShape()
             ? double(type.getDimSize((axis + type.getRank()) % type.getRank()))
             : 1;
}

static double getArithmeticCost(Operation *op) {
  if (op->getNumResults() == 0 || isa<tosa::ReshapeOp>(op) ||
      isCopiedToStages(op))
    return 0;
  double results = countElements(op->getResult(0));
  if (isa<tosa::Conv2DOp, tosa::Conv3DOp, tosa::TransposeConv2DOp>(op)) {
    Value weights = op->getOperand(1);
    return results * countElements(weights) / getDimension(weights, 0) *
           (1 + (kLoopCost / getDimension(weights, -1)));
  }
  if (auto conv = dyn_cast<tosa::DepthwiseConv2DOp>(op))
    return results * getDimension(conv.getWeight(), 0) *
           getDimension(conv.getWeight(), 1) * kElementCost;
  if (auto matmul = dyn_cast<tosa::MatMulOp>(op))
    return results * getDimension(matmul.getA(), -1) * kElementCost;
  for (Value operand : op->getOperands())
    results = std::max(results, countElements(operand));
  return results * kElementCost;
}

/// The body of a loop counts once, since its trip count is not known.
static double getCost(Operation *root) {
  double cost = 0;
  root->walk([&](Operation *op) {
    cost += getArithmeticCost(op);
    for (Value operand : op->getOperands())
      if (isa_and_present<ConstantOp, DecodeOp>(operand.getDefiningOp()))
        cost += countElements(operand) * kDecodeCost;
  });
  return cost;
}

namespace {
/// The place before an operator.
struct Gap {
  double costBefore = 0;
  int64_t bytesCrossing = 0;
  /// Of the values crossing, those that no function could return.
  int64_t obstacles = 0;
};
} // namespace

static bool canBePassed(Value value) {
  auto type = dyn_cast<RankedTensorType>(value.getType());
  return type && getByteSize(type) && type.getElementType().isIntOrFloat() &&
         llvm::is_contained({1, 8, 16, 32, 64}, type.getElementTypeBitWidth());
}

static std::vector<Gap> measureGaps(ArrayRef<Operation *> ops) {
  DenseMap<Value, size_t> lastReader;
  for (auto [index, op] : llvm::enumerate(ops))
    for (Value value : getValuesRead(op))
      lastReader[value] = index;

  std::vector<Gap> gaps(1);
  for (auto [index, op] : llvm::enumerate(ops)) {
    Gap gap = gaps.back();
    gap.costBefore += getCost(op);
    auto count = [&](Value value, int64_t sign) {
      gap.bytesCrossing += sign * getByteSize(value.getType()).value_or(0);
      gap.obstacles += canBePassed(value) ? 0 : sign;
    };
    for (Value result : op->getResults())
      if (!result.use_empty())
        count(result, +1);
    for (Value value : getValuesRead(op))
      if (lastReader[value] == index && value.getDefiningOp() &&
          !isCopiedToStages(value.getDefiningOp()))
        count(value, -1);
    gaps.push_back(gap);
  }
  return gaps;
}

std::vector<SmallVector<Operation *>>
crimp::cutIntoStages(func::FuncOp function, unsigned count) {
  SmallVector<Operation *> ops;
  for (Operation &op : function.front())
    if (!isCopiedToStages(&op))
      ops.push_back(&op);
  std::vector<Gap> gaps = measureGaps(ops);
  // Each stage needs an operator besides the return.
  SmallVector<size_t> places;
  for (size_t place = 1; place + 1 < ops.size(); ++place)
    if (gaps[place].obstacles == 0 && gaps[place].bytesCrossing > 0)
      places.push_back(place);

  std::vector<SmallVector<Operation *>> stages;
  ArrayRef<size_t> remaining = places;
  size_t start = 0;
  for (size_t left = std::min<size_t>(count, places.size() + 1); left > 1;
       --left) {
    double done = gaps[start].costBefore;
    double ideal = done + ((gaps.back().costBefore - done) / double(left));
    // Of two cuts that are about as even, the narrower one is better.
    auto getPenalty = [&](size_t place) {
      return std::abs(gaps[place].costBefore - ideal) +
             (kElementCost * double(gaps[place].bytesCrossing));
    };
    const size_t *best = llvm::min_element(
        remaining.drop_back(left - 2),
        [&](size_t a, size_t b) { return getPenalty(a) < getPenalty(b); });
    stages.emplace_back(ops.begin() + start, ops.begin() + *best);
    start = *best;
    remaining = {best + 1, remaining.end()};
  }
  stages.emplace_back(ops.begin() + start, ops.end());
  return stages;
}
