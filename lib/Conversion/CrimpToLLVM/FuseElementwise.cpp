//===- FuseElementwise.cpp - Fuse, but keep weights apart -----------------===//

#include "crimp/Conversion/CrimpToLLVM/CrimpToLLVM.h"
#include "mlir/Dialect/Linalg/Transforms/Transforms.h"
#include "mlir/Transforms/GreedyPatternRewriteDriver.h"

namespace crimp {
#define GEN_PASS_DEF_FUSEELEMENTWISEPASS
#include "crimp/Conversion/CrimpToLLVM/Passes.h.inc"
} // namespace crimp

using namespace mlir;
using namespace crimp;

/// Plain constants count too, so that compression changes no arithmetic.
static bool isWeights(Value value) {
  Operation *op = value.getDefiningOp();
  while (
      isa_and_present<tensor::CollapseShapeOp, tensor::ExpandShapeOp,
                      tensor::ExtractSliceOp, UnrealizedConversionCastOp>(op))
    op = op->getOperand(0).getDefiningOp();
  return isa_and_present<ConstantOp, DecodeOp>(op);
}

/// Holding a bias for longer costs less than the activation that fusion saves.
static bool readsLargeWeights(Operation *op) {
  constexpr int64_t kLeastRatio = 16;
  auto count = [](Value value) {
    auto type = dyn_cast<ShapedType>(value.getType());
    return type && type.hasStaticShape() ? type.getNumElements() : 0;
  };
  return llvm::any_of(op->getOperands(), [&](Value operand) {
    return isWeights(operand) &&
           count(operand) > count(op->getResult(0)) / kLeastRatio;
  });
}

static bool shouldFuse(OpOperand *operand) {
  Operation *producer = operand->get().getDefiningOp();
  if (!producer || !producer->hasOneUse() ||
      producer->getBlock() != operand->getOwner()->getBlock() ||
      readsLargeWeights(producer))
    return false;
  // A broadcast would compute each element several times.
  auto consumer = dyn_cast<linalg::LinalgOp>(operand->getOwner());
  return consumer && consumer.getMatchingIndexingMap(operand).isPermutation();
}

namespace {
struct FuseElementwise : crimp::impl::FuseElementwisePassBase<FuseElementwise> {
  void runOnOperation() override {
    RewritePatternSet patterns(&getContext());
    linalg::populateElementwiseOpsFusionPatterns(patterns, shouldFuse);
    // Fusion that stops early is still right.
    (void)applyPatternsGreedily(getOperation(), std::move(patterns),
                                GreedyRewriteConfig().setUseTopDownTraversal());
  }
};
} // namespace
