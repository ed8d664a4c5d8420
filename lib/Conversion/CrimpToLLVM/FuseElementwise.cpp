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

static bool shouldFuse(OpOperand *operand) {
  Operation *producer = operand->get().getDefiningOp();
  if (!producer || !producer->hasOneUse() ||
      producer->getBlock() != operand->getOwner()->getBlock() ||
      llvm::any_of(producer->getOperands(), isWeights))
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
