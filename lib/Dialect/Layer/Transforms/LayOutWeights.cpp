//===- LayOutWeights.cpp - Store weights as kernels read them -------------===//

#include "Weights.h"
#include "crimp/Dialect/Layer/Internal/Kernels.h"
#include "crimp/Dialect/Layer/Internal/Passes.h"

namespace crimp::layer {
#define GEN_PASS_DEF_LAYOUTWEIGHTSPASS
#include "crimp/Dialect/Layer/Internal/Passes.h.inc"
} // namespace crimp::layer

using namespace mlir;
using namespace crimp;
using namespace crimp::layer;

static void foldZeroPoint(ConvOp op, ArrayRef<uint8_t> weights) {
  const int64_t depth = op.getDepth();
  SmallVector<int32_t> biases(op.getBias());
  for (auto [channel, bias] : llvm::enumerate(biases)) {
    int64_t sum = 0;
    for (uint8_t weight : weights.slice(channel * depth, depth))
      sum += int8_t(weight);
    bias = int32_t(bias - (sum * op.getRange().getInputZero()));
  }
  op.setBias(biases);
}

static LogicalResult layOut(ConvOp op, BufferTable &buffers, Isa processor) {
  ArrayRef<uint8_t> weights = *buffers.getBytes(op.getWeights());
  const Kernel plain = choosePlainKernel(op, weights, processor);
  if (!op.getKernel())
    op.setKernel(getName(plain));
  const Kernel kernel = getKernel(op);
  const bool fits =
      kernel == Kernel::GeneralConv || kernel == plain ||
      (plain == Kernel::Conv && kernel == Kernel::ConvHuffman) ||
      (plain == Kernel::Dense &&
       (kernel == Kernel::DenseHuffman || kernel == Kernel::DensePacked));
  if (!fits || getName(kernel) != op.getKernel())
    return op.emitOpError()
           << "cannot be computed by the kernel '" << *op.getKernel() << "'";
  if (kernel != Kernel::GeneralConv && kernel != Kernel::Depthwise)
    foldZeroPoint(op, weights);

  PlanAttr plan = op.getWeights().getDefiningOp<ConstantOp>().getPlanAttr();
  LaidOutWeights laidOut = layOutWeights(op, weights, kernel, processor);
  const std::array shape = {laidOut.rows,
                            int64_t(laidOut.bytes.size()) / laidOut.rows};
  ConstantOp constant =
      setWeights(op, buffers, shape, std::move(laidOut.bytes));
  op.setOrder(laidOut.order);
  constant.setPlanAttr(plan);
  constant.setChannelsAttr(
      ChannelsAttr::get(op.getContext(), 0, laidOut.rows, nullptr));
  return success();
}

namespace {
struct LayOutWeights
    : crimp::layer::impl::LayOutWeightsPassBase<LayOutWeights> {
  void runOnOperation() override {
    func::FuncOp model = requireModel(getOperation());
    if (!model || failed(requirePlainWeights(model)))
      return signalPassFailure();
    BufferTable buffers(getOperation());
    for (ConvOp op : llvm::to_vector(model.getOps<ConvOp>()))
      if (failed(layOut(op, buffers, getIsa(model))))
        return signalPassFailure();
  }
};
} // namespace
