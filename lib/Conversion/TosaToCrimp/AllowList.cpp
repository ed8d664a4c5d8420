//===- AllowList.cpp - Which of TOSA's operands may be decoded ------------===//

#include "Operators.h"
#include "crimp/Conversion/TosaToCrimp/TosaToCrimp.h"
#include "mlir/Dialect/Arith/IR/Arith.h"
#include "mlir/Dialect/ControlFlow/IR/ControlFlow.h"
#include "mlir/Dialect/Quant/IR/Quant.h"
#include "mlir/Dialect/SCF/IR/SCF.h"
#include "mlir/Dialect/Tensor/IR/Tensor.h"
#include "mlir/Dialect/Tosa/IR/TosaOps.h"

using namespace mlir;
using namespace mlir::tosa;

bool crimp::isParameter(OpOperand &use) {
  // Parameters follow the operands that hold data.
  Operation *op = use.getOwner();
  unsigned position = use.getOperandNumber();
  if (isa<Conv2DOp, Conv3DOp, DepthwiseConv2DOp, TransposeConv2DOp>(op))
    return position >= 3;
  if (isa<MatMulOp, MulOp>(op))
    return position >= 2;
  return isa<AvgPool2dOp, NegateOp, PadOp, RescaleOp, TableOp>(op) &&
         position >= 1;
}

namespace {
template <typename Op>
struct Consumer : crimp::ConsumerOpInterface::ExternalModel<Consumer<Op>, Op> {
  std::optional<std::string> whyNotDecodable(Operation *op, OpOperand &operand,
                                             crimp::TargetAttr) const {
    if (!crimp::isParameter(operand))
      return std::nullopt;
    return (op->getName().getStringRef() + " needs it at compile time").str();
  }
};
} // namespace

template <typename... Ops>
static void allow(MLIRContext *context) {
  (Ops::template attachInterface<Consumer<Ops>>(*context), ...);
}

static void allowTosaConsumers(MLIRContext *context, TosaDialect *) {
  allow<Conv2DOp, Conv3DOp, DepthwiseConv2DOp, TransposeConv2DOp, MatMulOp,
        AvgPool2dOp, MaxPool2dOp, FFT2dOp, RFFT2dOp, ResizeOp>(context);
  allow<AddOp, SubOp, MulOp, IntDivOp, PowOp, MaximumOp, MinimumOp, SelectOp,
        EqualOp, GreaterOp, GreaterEqualOp, ArithmeticRightShiftOp,
        LogicalLeftShiftOp, LogicalRightShiftOp, BitwiseAndOp, BitwiseOrOp,
        BitwiseXorOp, LogicalAndOp, LogicalOrOp, LogicalXorOp>(context);
  allow<AbsOp, BitwiseNotOp, CastOp, CeilOp, ClampOp, ClzOp, CosOp, ErfOp,
        ExpOp, FloorOp, LogOp, LogicalNotOp, NegateOp, ReciprocalOp, RescaleOp,
        RsqrtOp, SigmoidOp, SinOp, TableOp, TanhOp>(context);
  allow<ArgMaxOp, ReduceAllOp, ReduceAnyOp, ReduceMaxOp, ReduceMinOp,
        ReduceProductOp, ReduceSumOp>(context);
  allow<ConcatOp, GatherOp, IdentityOp, PadOp, ReshapeOp, ReverseOp, ScatterOp,
        SliceOp, TileOp, TransposeOp>(context);
  allow<IfOp, WhileOp, YieldOp>(context);
}

void crimp::registerTosaDialects(DialectRegistry &registry) {
  registry
      .insert<CrimpDialect, TosaDialect, arith::ArithDialect,
              cf::ControlFlowDialect, func::FuncDialect, quant::QuantDialect,
              scf::SCFDialect, tensor::TensorDialect>();
  registry.addExtension(allowTosaConsumers);
  registry.addExtension(+[](MLIRContext *context, func::FuncDialect *) {
    allow<func::CallOp>(context);
  });
}
