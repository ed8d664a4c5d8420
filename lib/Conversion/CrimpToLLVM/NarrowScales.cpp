//===- NarrowScales.cpp - Rescale with the high word of a product ---------===//

#include "crimp/Conversion/CrimpToLLVM/CrimpToLLVM.h"
#include "mlir/Dialect/Arith/IR/Arith.h"
#include "mlir/Dialect/Linalg/IR/Linalg.h"
#include "mlir/Dialect/Tosa/IR/TosaOps.h"
#include "mlir/IR/Matchers.h"

namespace crimp {
#define GEN_PASS_DEF_NARROWSCALESPASS
#include "crimp/Conversion/CrimpToLLVM/Passes.h.inc"
} // namespace crimp

using namespace mlir;
using namespace crimp;

/// Whether `shift` is a constant, or an element of one, that drops the low
/// word.
static bool dropsLowWord(Value shift) {
  auto drops = [](const APInt &bits) { return bits.uge(32) && bits.ult(64); };
  if (APInt bits; matchPattern(shift, m_ConstantInt(&bits)))
    return drops(bits);
  auto element = dyn_cast<BlockArgument>(shift);
  auto op = dyn_cast<linalg::GenericOp>(shift.getParentBlock()->getParentOp());
  DenseIntElementsAttr shifts;
  return element && op && element.getArgNumber() < op.getNumDpsInputs() &&
         matchPattern(op.getMatchingOpOperand(element)->get(),
                      m_Constant(&shifts)) &&
         llvm::all_of(shifts, drops);
}

static void narrow(tosa::ApplyScaleOp op) {
  if (!op.getValue().getType().isInteger(32) || !dropsLowWord(op.getShift()))
    return;
  ImplicitLocOpBuilder builder(op.getLoc(), op);
  Type word = builder.getI32Type(), wide = builder.getI64Type();
  auto constant = [&](Type type, int64_t value) -> Value {
    return arith::ConstantIntOp::create(builder, type, value);
  };
  Value shift = arith::ExtUIOp::create(builder, wide, op.getShift());
  Value round = arith::ShLIOp::create(
      builder, constant(wide, 1),
      arith::SubIOp::create(builder, shift, constant(wide, 1)));
  Value sum = arith::MulIOp::create(
      builder, arith::ExtSIOp::create(builder, wide, op.getValue()),
      builder.createOrFold<arith::ExtSIOp>(wide, op.getMultiplier()));
  if (op.getRoundingMode() == tosa::RoundingMode::DOUBLE_ROUND) {
    // 2^30 goes with the value's sign, and the sign bit is worth twice that.
    round = arith::AddIOp::create(builder, round, constant(wide, 1 << 30));
    sum = arith::SubIOp::create(
        builder, sum,
        arith::AndIOp::create(
            builder, arith::ExtUIOp::create(builder, wide, op.getValue()),
            constant(wide, int64_t{1} << 31)));
  }
  Value high = arith::TruncIOp::create(
      builder, word,
      arith::ShRUIOp::create(builder,
                             arith::AddIOp::create(builder, sum, round),
                             constant(wide, 32)));
  Value rest = arith::SubIOp::create(
      builder, arith::ExtUIOp::create(builder, word, op.getShift()),
      constant(word, 32));
  op->replaceAllUsesWith(arith::ShRSIOp::create(builder, high, rest));
  op.erase();
}

namespace {
struct NarrowScales : crimp::impl::NarrowScalesPassBase<NarrowScales> {
  void runOnOperation() override { getOperation().walk(narrow); }
};
} // namespace
