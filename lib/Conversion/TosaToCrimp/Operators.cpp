//===- Operators.cpp - What the passes know of TOSA's operators -----------===//

#include "Operators.h"

#include "crimp/Conversion/TosaToCrimp/TosaToCrimp.h"
#include "mlir/Dialect/Arith/IR/Arith.h"
#include "mlir/Dialect/Tosa/Transforms/Passes.h"
#include "mlir/Dialect/Utils/IndexingUtils.h"
#include "mlir/IR/Matchers.h"

using namespace mlir;
using namespace crimp;

ElementsAttr crimp::getInlineElements(Operation *op) {
  Attribute value;
  if (auto constant = dyn_cast<tosa::ConstOp>(op))
    value = constant.getProperties().values;
  else if (auto constant = dyn_cast<arith::ConstantOp>(op))
    value = constant.getProperties().value;
  auto elements = dyn_cast_if_present<ElementsAttr>(value);
  return elements && isa<RankedTensorType>(elements.getType()) ? elements
                                                               : nullptr;
}

void crimp::setInlineElements(Operation *constant, ElementsAttr elements) {
  if (auto tosaConstant = dyn_cast<tosa::ConstOp>(constant))
    tosaConstant.setValuesAttr(elements);
  else
    cast<arith::ConstantOp>(constant).setValueAttr(elements);
}

Operation *crimp::createInlineConstant(OpBuilder &builder, Location loc,
                                       ElementsAttr elements) {
  return tosa::ConstOp::create(builder, loc, elements.getType(), elements);
}

void crimp::insertTosaDialect(DialectRegistry &registry) {
  registry.insert<tosa::TosaDialect>();
}

void crimp::populateDecompositions(RewritePatternSet &patterns) {
  tosa::populateTosaDecomposeTransposeConv(patterns.getContext(), patterns);
}

/// Decomposing a strided convolution pads its kernel, if only by nothing.
static bool padsNothing(Operation *op) {
  if (!isa<tosa::PadOp>(op) || op->getNumOperands() < 2)
    return false;
  auto shape = op->getOperand(1).getDefiningOp<tosa::ConstShapeOp>();
  DenseIntElementsAttr padding = shape ? shape.getValuesAttr() : nullptr;
  return padding && padding.isSplat() &&
         padding.getSplatValue<APInt>().isZero();
}

bool crimp::isRearranging(Operation *op) {
  return isa<tosa::IdentityOp, tosa::ReshapeOp, tosa::ReverseOp, tosa::SliceOp,
             tosa::TransposeOp>(op) ||
         padsNothing(op);
}

// Each of these starts from the input's own strides.

static bool describe(tosa::TransposeOp op, ArrayRef<int64_t> shape,
                     Rearrangement &result) {
  SmallVector<int64_t> permutation(op.getPerms());
  result.strides = applyPermutation(result.strides, permutation);
  return llvm::equal(result.type.getShape(),
                     applyPermutation(shape, permutation));
}

static bool describe(tosa::ReverseOp op, ArrayRef<int64_t> shape,
                     Rearrangement &result) {
  if (op.getAxis() >= shape.size())
    return false;
  int64_t &stride = result.strides[op.getAxis()];
  result.offset = stride * (shape[op.getAxis()] - 1);
  stride = -stride;
  return result.type.getShape() == shape;
}

static bool describe(tosa::SliceOp op, ArrayRef<int64_t> shape,
                     Rearrangement &result) {
  DenseIntElementsAttr starts;
  DenseIntElementsAttr sizes;
  if (!matchPattern(op.getStart(), m_Constant(&starts)) ||
      !matchPattern(op.getSize(), m_Constant(&sizes)) ||
      starts.size() != int64_t(shape.size()) ||
      !llvm::equal(sizes.getValues<int64_t>(), result.type.getShape()))
    return false;
  for (auto [start, size, whole, stride] :
       llvm::zip(starts.getValues<int64_t>(), result.type.getShape(), shape,
                 result.strides)) {
    if (start < 0 || start > whole - size)
      return false;
    result.offset += start * stride;
  }
  return true;
}

std::optional<Rearrangement> Rearrangement::match(Operation *op) {
  if (!isRearranging(op))
    return std::nullopt;
  auto input = dyn_cast<RankedTensorType>(op->getOperand(0).getType());
  auto type = dyn_cast<RankedTensorType>(op->getResult(0).getType());
  if (!input || !type || !input.hasStaticShape() || !type.hasStaticShape() ||
      input.getElementType() != type.getElementType())
    return std::nullopt;

  Rearrangement result{type, 0, {}};
  bool isSound = TypeSwitch<Operation *, bool>(op)
                     .Case<tosa::TransposeOp, tosa::ReverseOp, tosa::SliceOp>(
                         [&](auto moving) {
                           result.strides = computeStrides(input.getShape());
                           return input.getRank() == type.getRank() &&
                                  describe(moving, input.getShape(), result);
                         })
                     .Default(input.getNumElements() == type.getNumElements());
  return isSound ? std::optional(result) : std::nullopt;
}
