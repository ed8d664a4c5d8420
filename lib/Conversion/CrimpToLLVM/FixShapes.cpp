//===- FixShapes.cpp - Give a dynamic batch a size ------------------------===//

#include "crimp/Conversion/CrimpToLLVM/CrimpToLLVM.h"
#include "crimp/Dialect/Crimp/IR/Tensors.h"
#include "mlir/Dialect/Tensor/IR/Tensor.h"
#include "mlir/Dialect/Tosa/IR/TosaOps.h"
#include "mlir/Dialect/Tosa/Transforms/Passes.h"

namespace crimp {
#define GEN_PASS_DEF_FIXSHAPESPASS
#include "crimp/Conversion/CrimpToLLVM/Passes.h.inc"
} // namespace crimp

using namespace mlir;
using namespace crimp;

static bool isDynamic(Type type) {
  return isa<TensorType>(type) && !cast<TensorType>(type).hasStaticShape();
}

static bool hasDynamicBatch(BlockArgument argument) {
  auto type = dyn_cast<RankedTensorType>(argument.getType());
  return type && type.getRank() > 0 && type.isDynamicDim(0);
}

/// Inference leaves a cast before each user that is not TOSA's.
static void inferSignature(func::FuncOp function) {
  Operation *terminator = function.front().getTerminator();
  for (OpOperand &result : terminator->getOpOperands())
    while (auto cast = result.get().getDefiningOp<tensor::CastOp>()) {
      if (!isDynamic(cast.getType()))
        break;
      result.set(cast.getSource());
      if (cast->use_empty())
        cast.erase();
    }
  function.setType(FunctionType::get(function.getContext(),
                                     function.front().getArgumentTypes(),
                                     terminator->getOperandTypes()));
}

/// The lowering takes a size of -1 for a dynamic result.
static void fixSize(tosa::SliceOp slice) {
  auto type = cast<ShapedType>(slice.getType());
  if (!type.hasStaticShape())
    return;
  OpBuilder builder(slice);
  slice.getSizeMutable().assign(tosa::ConstShapeOp::create(
      builder, slice.getLoc(), slice.getSize().getType(),
      builder.getIndexTensorAttr(type.getShape())));
}

namespace {
struct FixShapes : crimp::impl::FixShapesPassBase<FixShapes> {
  using Base::Base;

  void setBatch(func::FuncOp function) {
    // A TFLite model has a batch of 1 until its caller resizes it.
    bool isFromTFLite = function->getParentOp()->hasAttr("tfl.schema_version");
    if (batch == 0 && !isFromTFLite)
      return;
    if (batch > 1 && llvm::none_of(function.getArguments(), hasDynamicBatch))
      emitWarning(function.getLoc())
          << "@" << function.getName() << " has no dynamic batch to fix";
    OpBuilder builder = OpBuilder::atBlockBegin(&function.front());
    for (BlockArgument argument :
         llvm::make_filter_range(function.getArguments(), hasDynamicBatch)) {
      auto type = cast<RankedTensorType>(argument.getType());
      if (batch == 0)
        emitWarning(argument.getLoc())
            << type << " has a dynamic batch, which is fixed at 1 as in "
            << "TFLite; choose another with --batch";
      argument.setType(withDim(type, 0, std::max<int64_t>(batch, 1)));
      // Only TOSA's ops are sure to accept a more exact type.
      auto cast =
          tensor::CastOp::create(builder, argument.getLoc(), type, argument);
      argument.replaceUsesWithIf(cast, [&](OpOperand &use) {
        return use.getOwner() != cast &&
               !isa<tosa::TosaDialect>(use.getOwner()->getDialect());
      });
      if (cast->use_empty())
        cast.erase();
    }
    inferSignature(function);
  }

  void runOnOperation() override {
    func::FuncOp function = getOperation();
    if (!function.isPublic() || !function.getBody().hasOneBlock())
      return;
    setBatch(function);
    auto findDynamic = [](Operation *op) {
      return llvm::any_of(op->getResultTypes(), isDynamic)
                 ? WalkResult::interrupt()
                 : WalkResult::advance();
    };
    if (!function.walk(findDynamic).wasInterrupted() ||
        llvm::any_of(function.getArgumentTypes(), isDynamic))
      return;

    OpPassManager inference(func::FuncOp::getOperationName());
    inference.addPass(tosa::createTosaInferShapesPass());
    if (failed(runPipeline(inference, function)))
      return signalPassFailure();
    function.walk(fixSize);
    inferSignature(function);
  }
};
} // namespace
