//===- PrepareTosa.cpp - Steer around faults in upstream's lowerings ------===//

#include "WindowedOp.h"
#include "crimp/Conversion/CrimpToLLVM/CrimpToLLVM.h"
#include "crimp/Dialect/Crimp/IR/Tensors.h"
#include "mlir/Conversion/TosaToSCF/TosaToSCF.h"
#include "mlir/Dialect/Arith/IR/Arith.h"
#include "mlir/Dialect/SCF/IR/SCF.h"
#include "mlir/Dialect/Tensor/IR/Tensor.h"
#include "mlir/Dialect/Tosa/IR/TosaOps.h"
#include "mlir/Dialect/Tosa/Utils/ConversionUtils.h"
#include "mlir/Transforms/WalkPatternRewriteDriver.h"
#include "llvm/ADT/TypeSwitch.h"

namespace crimp {
#define GEN_PASS_DEF_PREPARETOSAPASS
#include "crimp/Conversion/CrimpToLLVM/Passes.h.inc"
} // namespace crimp

using namespace mlir;
using namespace crimp;

/// Keeps the folder of an operator from seeing where `operand` comes from.
static void hide(ImplicitLocOpBuilder &builder, OpOperand &operand) {
  operand.set(tosa::IdentityOp::create(builder, operand.get().getType(),
                                       operand.get()));
}

/// The folder takes NaN times zero for zero.
static void prepare(ImplicitLocOpBuilder &builder, tosa::MulOp op) {
  if (!op.getType().getElementType().isFloat())
    return;
  hide(builder, op.getInput1Mutable());
  hide(builder, op.getInput2Mutable());
}

/// The folder cancels two negations, although the first may saturate.
static void prepare(ImplicitLocOpBuilder &builder, tosa::NegateOp op) {
  hide(builder, op.getInput1Mutable());
}

/// The lowering sums in the result's type, and bf16 has only eight bits.
static void prepare(ImplicitLocOpBuilder &builder, tosa::MatMulOp op) {
  RankedTensorType type = getTensorType(op);
  if (!type.getElementType().isBF16())
    return;
  builder.setInsertionPointAfter(op);
  auto narrowed = tosa::CastOp::create(builder, type, op);
  op.getResult().replaceAllUsesExcept(narrowed, narrowed);
  op.getResult().setType(type.clone(builder.getF32Type()));
}

/// Exact rounding is one of the results that the inexact mode allows.
static void prepare(ImplicitLocOpBuilder &, tosa::RescaleOp op) {
  if (op.getRoundingMode() == tosa::RoundingMode::INEXACT_ROUND)
    op.setRoundingMode(tosa::RoundingMode::SINGLE_ROUND);
}

static Value repeatFirst(ImplicitLocOpBuilder &builder, Value input,
                         unsigned axis) {
  RankedTensorType type = getTensorType(input);
  RankedTensorType edgeType = withDim(type, axis, 1);
  Value edge = tosa::SliceOp::create(
      builder, edgeType, input,
      tosa::getTosaConstShape(builder, SmallVector<int64_t>(type.getRank())),
      tosa::getTosaConstShape(builder, edgeType.getShape()));
  return tosa::ConcatOp::create(builder,
                                withDim(type, axis, type.getDimSize(axis) + 1),
                                ValueRange{edge, input}, axis);
}

/// On integers, the lowering extrapolates before the first row or column, and
/// fails on a single pixel. A copy of that edge avoids both.
static void prepare(ImplicitLocOpBuilder &builder, tosa::ResizeOp op) {
  SmallVector<int64_t> scale;
  SmallVector<int64_t> offset;
  if (op.getMode() != tosa::ResizeMode::BILINEAR ||
      op.getType().getElementType().isFloat() ||
      !tosa::getConstShapeValues(op.getScale().getDefiningOp(), scale) ||
      !tosa::getConstShapeValues(op.getOffset().getDefiningOp(), offset))
    return;
  for (size_t i : {0, 1}) {
    while (offset[i] < 0 ||
           getTensorType(op.getInput()).getDimSize(i + 1) == 1) {
      op.getInputMutable().assign(repeatFirst(builder, op.getInput(), i + 1));
      offset[i] += scale[2 * i];
    }
  }
  op.getOffsetMutable().assign(tosa::getTosaConstShape(builder, offset));
}

/// A condition may have any rank, but the lowering reads it with no indices.
static void makeScalar(OpOperand &condition) {
  RankedTensorType type = getTensorType(condition.get());
  if (type.getRank() == 0)
    return;
  ImplicitLocOpBuilder builder(condition.getOwner()->getLoc(),
                               condition.getOwner());
  condition.set(tosa::ReshapeOp::create(
      builder, type.clone(ArrayRef<int64_t>()), condition.get(),
      tosa::getTosaConstShape(builder, {})));
}

namespace {
struct PrepareTosa : crimp::impl::PrepareTosaPassBase<PrepareTosa> {
  void runOnOperation() override {
    getOperation().walk([](Operation *op) {
      ImplicitLocOpBuilder builder(op->getLoc(), op);
      llvm::TypeSwitch<Operation *>(op)
          .Case<tosa::MatMulOp, tosa::MulOp, tosa::NegateOp, tosa::RescaleOp,
                tosa::ResizeOp>([&](auto typed) { prepare(builder, typed); })
          .Case([](tosa::IfOp branch) {
            makeScalar(branch.getConditionMutable());
          })
          .Case([](tosa::WhileOp loop) {
            makeScalar(loop.getCondGraph().front().back().getOpOperand(0));
          });
    });

    // `tosa-to-scf` goes from the outside in, and fails on nested loops.
    RewritePatternSet patterns(&getContext());
    tosa::populateTosaToSCFConversionPatterns(&patterns);
    walkAndApplyPatterns(getOperation(), std::move(patterns));
  }
};
} // namespace
