//===- Legalize.cpp - Add the copies that the kernels rely on -------------===//

#include "crimp/Dialect/Layer/Internal/Builder.h"
#include "crimp/Dialect/Layer/Internal/Passes.h"
#include "crimp/Dialect/Layer/Internal/Schedule.h"
#include "llvm/Support/FormatVariadic.h"

namespace crimp::layer {
#define GEN_PASS_DEF_LEGALIZEPASS
#include "crimp/Dialect/Layer/Internal/Passes.h.inc"
} // namespace crimp::layer

using namespace mlir;
using namespace crimp;
using namespace crimp::layer;

/// The binary kernels walk runs of adjacent elements, along two more axes.
static void simplifyBroadcast(BinaryOp op) {
  OpBuilder builder(op);
  for (OpOperand &operand : op->getOpOperands()) {
    SmallVector<Stride> axes = getPairing(op);
    const bool repeatsEachElement =
        axes.size() > 1 && axes[0].size == 1 &&
        (operand.getOperandNumber() == 0 ? axes[1].first : axes[1].second) == 0;
    if (getElementCount(operand.get()) != getElementCount(op) &&
        (repeatsEachElement || axes.size() > 3))
      operand.set(broadcast(builder, op.getLoc(), operand.get(), getShape(op)));
  }
}

static void repeatChannels(ConvOp op) {
  ArrayRef<int64_t> in = getShape(op.getInput());
  if (op.getGroups() == 1 || int64_t(op.getGroups()) != in[3] ||
      op.isDepthwise() || op.getKernel())
    return;
  OpBuilder builder(op);
  SmallVector<int64_t> sizes = {in[0], in[1], in[2], in[3],
                                op.getChannels() / in[3]};
  SmallVector<int64_t> strides = getStrides(in);
  strides.push_back(0);
  auto type = op.getType().clone({in[0], in[1], in[2], op.getChannels()});
  if (getByteSize(type) > kLargestTensorBytes)
    return;
  auto block =
      BlockAttr::get(op.getContext(), sizes, 0, strides, 0, getStrides(sizes));
  op.getInputMutable().assign(
      CopyOp::create(builder, op.getLoc(), type, op.getInput(),
                     builder.getArrayAttr(block), nullptr));
  op.setGroups(op.getChannels());
}

static void copyConstants(Operation *op) {
  OpBuilder builder(op);
  for (OpOperand &operand :
       op->getOpOperands().take_front(getActivations(op).size()))
    if (isa_and_present<ConstantOp, StateOp>(
            getStorage(operand.get()).getDefiningOp()))
      operand.set(broadcast(builder, op->getLoc(), operand.get(),
                            getShape(operand.get())));
}

/// Placing the arena takes time and memory for each pair.
static LogicalResult checkLivePairs(func::FuncOp model) {
  constexpr int64_t mostPairs = 5'000'000;
  const int64_t pairs = Graph(model).countLivePairs();
  if (pairs <= mostPairs)
    return success();
  return emitError(model->getParentOp()->getLoc(),
                   llvm::formatv("cannot generate C for this model: {0:N} "
                                 "pairs of its tensors are needed at the same "
                                 "time, and the limit is {1:N}; split it, or "
                                 "put its repeated steps in a loop",
                                 pairs, mostPairs));
}

namespace {
struct Legalize : crimp::layer::impl::LegalizePassBase<Legalize> {
  void runOnOperation() override {
    func::FuncOp model = requireModel(getOperation());
    if (!model)
      return signalPassFailure();
    for (Operation *op : collect<Operation *>(model)) {
      if (auto conv = dyn_cast<ConvOp>(op))
        repeatChannels(conv);
      if (auto binary = dyn_cast<BinaryOp>(op))
        simplifyBroadcast(binary);
      else if (isa<func::ReturnOp, IfOp, ConditionOp, ConvOp, PoolOp, LookupOp,
                   SumOp>(op))
        copyConstants(op);
    }
    if (failed(checkLivePairs(model)))
      signalPassFailure();
  }
};
} // namespace
