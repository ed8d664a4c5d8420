//===- CheckCompilable.cpp - Refuse what cannot be lowered ----------------===//

#include "crimp/Conversion/CrimpToLLVM/CrimpToLLVM.h"
#include "mlir/Dialect/Tosa/IR/TosaOps.h"
#include "mlir/IR/Matchers.h"
#include "llvm/ADT/TypeSwitch.h"

namespace crimp {
#define GEN_PASS_DEF_CHECKCOMPILABLEPASS
#include "crimp/Conversion/CrimpToLLVM/Passes.h.inc"
} // namespace crimp

using namespace mlir;
using namespace crimp;

static bool isSupportedElement(Type type) {
  if (auto integer = dyn_cast<IntegerType>(type))
    return llvm::is_contained({1, 4, 8, 16, 32, 48, 64}, integer.getWidth());
  return isa<IndexType, Float16Type, BFloat16Type, Float32Type, Float64Type>(
      type);
}

static LogicalResult checkType(Value value, Operation *owner) {
  auto tensor = dyn_cast<TensorType>(value.getType());
  if (!tensor)
    return success();
  if (!tensor.hasStaticShape())
    return emitError(value.getLoc())
           << "'" << owner->getName() << "' has the dynamic shape " << tensor
           << "; export the model with fixed shapes, or fix a batch with "
              "--batch";
  if (!isSupportedElement(tensor.getElementType()))
    return emitError(value.getLoc())
           << "'" << owner->getName() << "' has the unsupported element type "
           << tensor.getElementType();
  return success();
}

/// A caller's tensors are C arrays.
static LogicalResult checkSignature(func::FuncOp function) {
  if (function.isExternal())
    return function.emitError() << "@" << function.getName() << " has no body";
  if (!function.getBody().hasOneBlock())
    return function.emitError("branches between blocks are not supported");
  for (Type type : llvm::concat<const Type>(function.getArgumentTypes(),
                                            function.getResultTypes())) {
    auto tensor = dyn_cast<TensorType>(type);
    Type element = tensor ? tensor.getElementType() : nullptr;
    if (!tensor || element.isIndex() || element.isInteger(4) ||
        element.isInteger(48))
      return function.emitError()
             << "@" << function.getName() << " takes or returns " << type
             << ", but only tensors of C's types can be passed";
  }
  return success();
}

static bool changesOnlySign(Operation *cast) {
  if (cast->getNumOperands() != 1 || cast->getNumResults() != 1)
    return false;
  auto from = dyn_cast<RankedTensorType>(cast->getOperand(0).getType());
  auto to = dyn_cast<RankedTensorType>(cast->getResult(0).getType());
  return from && to && from.getShape() == to.getShape() &&
         from.getElementType().isInteger() &&
         to.getElementType().isInteger(from.getElementTypeBitWidth());
}

static bool isSupported(Operation *op) {
  if (isa<CallOpInterface, tosa::CustomOp, tosa::VariableOp,
          tosa::VariableReadOp, tosa::VariableWriteOp, KeepOp, NamedDataOp>(op))
    return false;
  if (op->hasTrait<OpTrait::tosa::TosaShapeOperator>())
    return isa<tosa::ConstShapeOp>(op);
  if (isa<UnrealizedConversionCastOp>(op))
    return changesOnlySign(op);
  if (isa<ModuleOp>(op))
    return !op->getParentOp();
  return llvm::is_contained(
      {"arith", "crimp", "func", "math", "scf", "tensor", "tosa"},
      op->getName().getDialectNamespace());
}

static SmallVector<Value, 2> getZeroPoints(Operation *op) {
  using Values = SmallVector<Value, 2>;
  return llvm::TypeSwitch<Operation *, Values>(op)
      .Case<tosa::Conv2DOp, tosa::Conv3DOp, tosa::DepthwiseConv2DOp,
            tosa::TransposeConv2DOp>([](auto conv) -> Values {
        return {conv.getInputZp(), conv.getWeightZp()};
      })
      .Case([](tosa::AvgPool2dOp pool) -> Values {
        return {pool.getInputZp(), pool.getOutputZp()};
      })
      .Case([](tosa::MatMulOp matmul) -> Values {
        return {matmul.getAZp(), matmul.getBZp()};
      })
      .Case([](tosa::NegateOp negate) -> Values {
        return {negate.getInput1Zp(), negate.getOutputZp()};
      })
      .Default([](Operation *) { return Values(); });
}

static bool isConstant(Value value) {
  DenseElementsAttr constant;
  return matchPattern(value, m_Constant(&constant));
}

static bool isUnsigned(Type type) {
  return getElementTypeOrSelf(type).isUnsignedInteger();
}

/// TOSA 1.0 has no unsigned arithmetic, and most lowerings take it for signed.
static bool mishandlesUnsigned(Operation *op) {
  if (!isa<tosa::TosaDialect>(op->getDialect()) ||
      (llvm::none_of(op->getOperandTypes(), isUnsigned) &&
       llvm::none_of(op->getResultTypes(), isUnsigned)))
    return false;
  if (auto cast = dyn_cast<tosa::CastOp>(op))
    return !cast.getType().getElementType().isFloat();
  return !isa<tosa::ConstOp, tosa::IdentityOp, tosa::MaxPool2dOp,
              tosa::RescaleOp, tosa::ReshapeOp, tosa::ReverseOp, tosa::TileOp,
              tosa::TransposeOp>(op);
}

/// Refuses the forms of supported operators that would be lowered wrongly.
static LogicalResult checkForm(Operation *op) {
  if (!llvm::all_of(getZeroPoints(op), isConstant))
    return emitError(op->getLoc())
           << "the zero points of '" << op->getName() << "' must be constants";
  if (isa<tosa::RescaleOp>(op) &&
      !llvm::all_of(op->getOperands().drop_front(), isConstant))
    return emitError(op->getLoc(), "the multiplier, shift and zero points of "
                                   "'tosa.rescale' must be constants");
  if (mishandlesUnsigned(op))
    return emitError(op->getLoc())
           << "'" << op->getName() << "' is not supported on these unsigned "
           << "tensors; convert them with 'tosa.rescale'";
  if (auto cast = dyn_cast<tosa::CastOp>(op)) {
    Type from = getElementTypeOrSelf(cast.getInput());
    Type to = getElementTypeOrSelf(cast.getType());
    if ((from.isF16() && to.isBF16()) || (from.isBF16() && to.isF16()))
      return emitError(op->getLoc(),
                       "a cast between f16 and bf16 must go through f32");
  }
  if (auto table = dyn_cast<tosa::TableOp>(op)) {
    int64_t needed =
        getElementTypeOrSelf(table.getInput1()).isInteger(8) ? 256 : 513;
    if (ShapedType type = table.getTable().getType();
        type.hasStaticShape() && type.getNumElements() < needed)
      return emitError(op->getLoc())
             << "'tosa.table' would read past its table, which needs " << needed
             << " entries";
  }
  if (auto pool = dyn_cast<tosa::MaxPool2dOp>(op);
      pool && pool.getType().getElementType().isFloat() &&
      pool.getNanMode() == tosa::NanPropagationMode::IGNORE)
    return emitError(op->getLoc(), "'tosa.max_pool2d' is not supported with "
                                   "nan_mode = IGNORE; use PROPAGATE");
  return success();
}

static LogicalResult check(Operation *op) {
  if (auto call = dyn_cast<func::CallOp>(op))
    return emitError(op->getLoc())
           << "the call of @" << call.getCallee()
           << " cannot be inlined; it is recursive, or has no body";
  if (!isSupported(op))
    return emitError(op->getLoc())
           << "the operator '" << op->getName() << "' is not supported";
  if (auto function = dyn_cast<func::FuncOp>(op))
    if (failed(checkSignature(function)))
      return failure();

  SmallVector<Value> values(op->getResults());
  for (Region &region : op->getRegions())
    for (Block &block : region)
      llvm::append_range(values, block.getArguments());
  for (Value value : values)
    if (failed(checkType(value, op)))
      return failure();
  return checkForm(op);
}

namespace {
struct CheckCompilable : crimp::impl::CheckCompilablePassBase<CheckCompilable> {
  void runOnOperation() override {
    if (getOperation()
            .walk<WalkOrder::PreOrder>(
                [](Operation *op) { return WalkResult(check(op)); })
            .wasInterrupted())
      return signalPassFailure();
    markAllAnalysesPreserved();
  }
};
} // namespace
