//===- StartFromInfinity.cpp - Let a maximum or minimum be infinite -------===//

#include "crimp/Conversion/CrimpToLLVM/CrimpToLLVM.h"
#include "mlir/Dialect/Arith/IR/Arith.h"
#include "mlir/Dialect/Linalg/IR/Linalg.h"
#include "mlir/Dialect/Tensor/IR/Tensor.h"

namespace crimp {
#define GEN_PASS_DEF_STARTFROMINFINITYPASS
#include "crimp/Conversion/CrimpToLLVM/Passes.h.inc"
} // namespace crimp

using namespace mlir;
using namespace crimp;

static void extendToInfinity(Value value) {
  auto constant =
      value ? value.getDefiningOp<arith::ConstantFloatOp>() : nullptr;
  if (!constant || !constant.value().isLargest())
    return;
  APFloat largest = constant.value();
  constant.setValueAttr(FloatAttr::get(
      constant.getType(),
      APFloat::getInf(largest.getSemantics(), largest.isNegative())));
}

namespace {
struct StartFromInfinity
    : crimp::impl::StartFromInfinityPassBase<StartFromInfinity> {
  void runOnOperation() override {
    getOperation().walk(
        [](linalg::FillOp fill) { extendToInfinity(fill.value()); });
    getOperation().walk([](linalg::PoolingNhwcMaxOp pool) {
      if (auto pad = pool.getInputs().front().getDefiningOp<tensor::PadOp>())
        extendToInfinity(pad.getConstantPaddingValue());
    });
  }
};
} // namespace
