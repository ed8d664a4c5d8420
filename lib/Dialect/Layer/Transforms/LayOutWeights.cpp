//===- LayOutWeights.cpp - Store weights as kernels read them -------------===//

#include "Weights.h"
#include "crimp/Dialect/Layer/Internal/Builder.h"
#include "crimp/Dialect/Layer/Internal/Kernels.h"
#include "crimp/Dialect/Layer/Internal/Passes.h"
#include "llvm/ADT/TypeSwitch.h"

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

static LogicalResult layOut(WeightedOpInterface op, BufferTable &buffers,
                            Isa processor) {
  ArrayRef<uint8_t> weights = *buffers.getBytes(op.getWeights());
  const Kernel plain = choosePlainKernel(op, weights, processor);
  if (!op.getKernel())
    op.setKernel(getName(plain));
  const Kernel kernel = getKernel(op);
  auto conv = dyn_cast<ConvOp>(*op);
  const bool fits = kernel == plain || kernel == getDecodingKernel(op, plain) ||
                    (conv && kernel == Kernel::GeneralConv) ||
                    (plain == Kernel::Dense && kernel == Kernel::DensePacked);
  if (!fits || getName(kernel) != op.getKernel())
    return op.emitOpError()
           << "cannot be computed by the kernel '" << *op.getKernel() << "'";
  if (conv && kernel != Kernel::GeneralConv && kernel != Kernel::Depthwise)
    foldZeroPoint(conv, weights);

  PlanAttr plan = op.getWeights().getDefiningOp<ConstantOp>().getPlanAttr();
  LaidOutWeights laidOut = layOutWeights(op, weights, kernel, processor);
  const std::array shape = {laidOut.rows,
                            int64_t(laidOut.bytes.size()) / laidOut.rows};
  ConstantOp constant =
      setWeights(op, buffers, shape, std::move(laidOut.bytes));
  if (conv)
    conv.setOrder(laidOut.order);
  llvm::TypeSwitch<Operation *>(op).Case<WideConvOp, EmbeddingOp>(
      [&](auto wide) {
        wide.setForm(laidOut.form);
        OpBuilder builder(op);
        const auto size = int64_t(laidOut.rest.size());
        if (size != 0)
          wide.getRestMutable().assign(
              LayerBuilder(builder, buffers, constant.getLoc())
                  .createConstant(builder.getI8Type(), size,
                                  std::move(laidOut.rest)));
      });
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
    for (WeightedOpInterface op : collect<WeightedOpInterface>(model))
      if (failed(layOut(op, buffers, getIsa(model))))
        return signalPassFailure();
  }
};
} // namespace
