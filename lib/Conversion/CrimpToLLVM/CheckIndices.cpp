//===- CheckIndices.cpp - No index leads outside its tensor ---------------===//

#include "crimp/Conversion/CrimpToLLVM/CrimpToLLVM.h"
#include "mlir/Dialect/Arith/Utils/Utils.h"
#include "mlir/Dialect/ControlFlow/IR/ControlFlowOps.h"
#include "mlir/Dialect/SCF/IR/SCF.h"
#include "mlir/Dialect/Tensor/IR/Tensor.h"
#include "mlir/Dialect/Tosa/IR/TosaOps.h"
#include "llvm/ADT/TypeSwitch.h"

namespace crimp {
#define GEN_PASS_DEF_CHECKINDICESPASS
#include "crimp/Conversion/CrimpToLLVM/Passes.h.inc"
} // namespace crimp

using namespace mlir;
using namespace crimp;

static ArrayRef<int64_t> getShape(Value tensor) {
  return cast<ShapedType>(tensor.getType()).getShape();
}

/// Without a sign, a negative index is a very large one.
static void assertBelow(ImplicitLocOpBuilder &builder, Value index,
                        int64_t size) {
  Value wide = convertScalarToDtype(builder, builder.getLoc(), index,
                                    builder.getI64Type(), false);
  Value isInside = builder.createOrFold<arith::CmpIOp>(
      arith::CmpIPredicate::ult, wide,
      arith::ConstantIntOp::create(builder, size, 64));
  cf::AssertOp::create(builder, isInside, "index out of range");
}

/// Gathers and scatters both index the middle one of three axes.
static void checkRows(ImplicitLocOpBuilder &builder, Value table,
                      Value indices) {
  auto repeat = [&](int64_t value) {
    return SmallVector<Value>(getShape(indices).size(),
                              arith::ConstantIndexOp::create(builder, value));
  };
  scf::buildLoopNest(
      builder, builder.getLoc(), repeat(0),
      getValueOrCreateConstantIndexOp(
          builder, builder.getLoc(),
          getAsIndexOpFoldResult(builder.getContext(), getShape(indices))),
      repeat(1), [&](OpBuilder &, Location, ValueRange position) {
        assertBelow(builder,
                    tensor::ExtractOp::create(builder, indices, position),
                    getShape(table)[1]);
      });
}

static void checkElement(ImplicitLocOpBuilder &builder, Value tensor,
                         ValueRange position) {
  for (auto [index, size] : llvm::zip_equal(position, getShape(tensor)))
    assertBelow(builder, index, size);
}

static void checkSlice(ImplicitLocOpBuilder &builder, Value tensor,
                       OffsetSizeAndStrideOpInterface slice) {
  for (auto [offset, count, stride, size] :
       llvm::zip_equal(slice.getMixedOffsets(), slice.getMixedSizes(),
                       slice.getMixedStrides(), getShape(tensor))) {
    // The verifier has checked what is constant.
    if (llvm::all_of(std::array{offset, count, stride},
                     llvm::IsaPred<Attribute>) ||
        isZeroInteger(count))
      continue;
    auto materialize = [&](OpFoldResult value) {
      return getValueOrCreateConstantIndexOp(builder, builder.getLoc(), value);
    };
    assertBelow(builder, materialize(offset), size);
    if (isOneInteger(count))
      continue;
    // A huge stride could wrap around, and end inside.
    if (auto value = dyn_cast<Value>(stride))
      assertBelow(builder, value, size);
    ArithBuilder math(builder, builder.getLoc());
    Value steps = math.sub(materialize(count),
                           arith::ConstantIndexOp::create(builder, 1));
    assertBelow(
        builder,
        math.add(materialize(offset), math.mul(steps, materialize(stride))),
        size);
  }
}

static void checkIndicesOf(Operation *op) {
  ImplicitLocOpBuilder builder(op->getLoc(), op);
  llvm::TypeSwitch<Operation *>(op)
      .Case<tosa::GatherOp, tosa::ScatterOp>([&](auto typed) {
        checkRows(builder, op->getOperand(0), typed.getIndices());
      })
      .Case([&](tensor::ExtractOp extract) {
        checkElement(builder, extract.getTensor(), extract.getIndices());
      })
      .Case([&](tensor::InsertOp insert) {
        checkElement(builder, insert.getDest(), insert.getIndices());
      })
      .Case([&](tensor::ExtractSliceOp slice) {
        checkSlice(builder, slice.getSource(), slice);
      })
      .Case([&](tensor::InsertSliceOp slice) {
        checkSlice(builder, slice.getDest(), slice);
      });
}

namespace {
struct CheckIndices : crimp::impl::CheckIndicesPassBase<CheckIndices> {
  void runOnOperation() override { getOperation().walk(checkIndicesOf); }
};
} // namespace
