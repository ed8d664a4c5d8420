//===- TileAndFuse.cpp - Windowed ops, a tile at a time -------------------===//

#include "Products.h"
#include "TileBuilder.h"
#include "mlir/Dialect/Affine/IR/AffineOps.h"
#include "mlir/Dialect/LLVMIR/LLVMDialect.h"
#include "mlir/Dialect/SCF/IR/SCF.h"
#include "mlir/Dialect/UB/IR/UBOps.h"
#include "mlir/Dialect/Vector/IR/VectorOps.h"

namespace crimp {
#define GEN_PASS_DEF_TILEANDFUSEPASS
#include "crimp/Conversion/CrimpToLLVM/Passes.h.inc"
} // namespace crimp

using namespace mlir;
using namespace crimp;

/// Scratch memory is free below the most that any op's activations take. Beyond
/// that it may add this fraction, or so many bytes.
constexpr int64_t kScratchFraction = 4;
constexpr int64_t kLeastScratchBytes = 2560;

static SmallVector<WindowedOp, 0> findWindowedOps(func::FuncOp function) {
  SmallVector<WindowedOp, 0> found;
  function.walk([&](linalg::LinalgOp op) {
    if (std::optional<WindowedOp> windowed = WindowedOp::match(op))
      found.push_back(std::move(*windowed));
  });
  return found;
}

static int64_t findArenaGoal(ArrayRef<WindowedOp> ops) {
  int64_t peak = 0;
  for (const WindowedOp &op : ops)
    peak = std::max(peak, op.getActivationBytes());
  return peak + std::max(peak / kScratchFraction, kLeastScratchBytes);
}

namespace {
struct TileAndFuse : crimp::impl::TileAndFusePassBase<TileAndFuse> {
  using Base::Base;

  LogicalResult initialize(MLIRContext *context) override {
    unsigned widest = dot == DotProduct::AArch64 ? 128 : 512;
    if (dot == DotProduct::None || (vectorBits >= 128 && vectorBits <= widest))
      return success();
    return emitError(UnknownLoc::get(context))
           << "those dot products have no vectors of " << vectorBits.getValue()
           << " bits; change vector-bits or dot";
  }

  void runOnOperation() override {
    SmallVector<Product, 0> products;
    // Until all are built, each op must still find what it matched.
    SmallVector<std::pair<Value, Value>> replacements;
    for (auto function : getOperation().getOps<func::FuncOp>()) {
      SmallVector<WindowedOp, 0> ops = findWindowedOps(function);
      int64_t goal = findArenaGoal(ops);
      for (const WindowedOp &op : ops) {
        if (!op.isProduct()) {
          replacements.emplace_back(op.getResult(),
                                    tileChannelwise(op, vectorBits));
          continue;
        }
        bool isPlain = op.getWeights().get().getDefiningOp<ConstantOp>();
        products.push_back(
            {op,
             Blocking::choose(op, {vectorBits, dot},
                              goal - op.getActivationBytes(), !isPlain),
             nullptr});
      }
    }
    packWeights(getOperation(), products);
    for (const Product &product : products)
      replacements.emplace_back(product.op.getResult(), tileProduct(product));
    for (auto [result, tiled] : replacements)
      result.replaceAllUsesWith(tiled);
  }
};
} // namespace
