//===- PruneChannels.cpp - Drop the channels that nothing reads -----------===//

#include "Bounds.h"
#include "Weights.h"
#include "crimp/Dialect/Layer/Internal/Kernels.h"
#include "crimp/Dialect/Layer/Internal/Passes.h"
#include "llvm/ADT/BitVector.h"

namespace crimp::layer {
#define GEN_PASS_DEF_PRUNECHANNELSPASS
#include "crimp/Dialect/Layer/Internal/Passes.h.inc"
} // namespace crimp::layer

using namespace mlir;
using namespace crimp;
using namespace crimp::layer;

namespace {
/// The layers that carry the channels of one convolution, each by itself, and
/// the convolutions that finally mix them.
struct Flow {
  SmallVector<Operation *> carriers;
  SmallVector<ConvOp> readers;
};
} // namespace

/// Nothing if any other op sees the channels.
static std::optional<Flow> followChannels(ConvOp source) {
  const int64_t channels = source.getChannels();
  Flow flow;
  SmallVector<Operation *> pending(source->getUsers());
  while (!pending.empty()) {
    Operation *user = pending.pop_back_val();
    auto conv = dyn_cast<ConvOp>(user);
    if (conv && conv.getGroups() == 1) {
      flow.readers.push_back(conv);
      continue;
    }
    // A reshape may put several pixels in its last axis.
    const bool isCarrier =
        isa<PoolOp, LookupOp, ReshapeOp, SumOp>(user) ||
        (conv && conv.isDepthwise() && conv.getChannels() == channels);
    if (!isCarrier || getShape(user->getResult(0)).empty() ||
        getShape(user->getResult(0)).back() % channels != 0)
      return std::nullopt;
    flow.carriers.push_back(user);
    llvm::append_range(pending, user->getUsers());
  }
  return flow;
}

/// The entries whose index, divided by `run`, is a kept channel; the channels
/// repeat to the end.
template <typename T>
static std::vector<T> keepOnly(ArrayRef<T> values, const llvm::BitVector &kept,
                               size_t run) {
  std::vector<T> rest;
  for (size_t start = 0; start < values.size(); start += run)
    if (kept[start / run % kept.size()])
      llvm::append_range(rest, values.slice(start, run));
  return rest;
}

static void dropOutputs(ConvOp op, const llvm::BitVector &kept,
                        BufferTable &buffers) {
  SmallVector<int64_t> shape(getShape(op.getWeights()));
  const int64_t depth = llvm::product_of(ArrayRef(shape).drop_front());
  shape.front() = kept.count();
  setWeights(op, buffers, shape,
             keepOnly(*buffers.getBytes(op.getWeights()), kept, depth));
  op.setBias(keepOnly(op.getBias(), kept, 1));
  op.setMultipliers(keepOnly(op.getMultipliers(), kept, 1));
  op.setShifts(keepOnly(op.getShifts(), kept, 1));
}

static void pruneOutputs(ConvOp source, BufferTable &buffers,
                         unsigned multiple) {
  std::optional<Flow> flow =
      source.getGroups() == 1 ? followChannels(source) : std::nullopt;
  if (!flow)
    return;
  llvm::BitVector kept(source.getChannels());
  for (ConvOp reader : flow->readers)
    for (auto [index, weight] :
         llvm::enumerate(*buffers.getBytes(reader.getWeights())))
      if (weight != 0)
        kept.set(index % kept.size());
  // The kernels are far slower on channels beyond their last whole block.
  while (!kept.all() && (kept.none() || kept.count() % multiple != 0))
    kept.set(kept.find_first_unset());
  if (kept.all())
    return;

  auto narrow = [&](ArrayRef<int64_t> shape) {
    SmallVector<int64_t> narrower(shape);
    narrower.back() = shape.back() / kept.size() * kept.count();
    return narrower;
  };
  for (ConvOp reader : flow->readers)
    setWeights(reader, buffers, narrow(getShape(reader.getWeights())),
               keepOnly(*buffers.getBytes(reader.getWeights()), kept, 1));
  flow->carriers.push_back(source);
  for (Operation *carrier : flow->carriers) {
    if (auto conv = dyn_cast<ConvOp>(carrier)) {
      dropOutputs(conv, kept, buffers);
      conv.setGroups(conv == source ? 1 : kept.count());
    }
    Value result = carrier->getResult(0);
    result.setType(cast<RankedTensorType>(result.getType())
                       .clone(narrow(getShape(result))));
  }
}

namespace {
struct PruneChannels
    : crimp::layer::impl::PruneChannelsPassBase<PruneChannels> {
  void runOnOperation() override {
    func::FuncOp model = requireModel(getOperation());
    if (!model || failed(requirePlainWeights(model)))
      return signalPassFailure();
    BufferTable buffers(getOperation());
    foldConstantChannels(model, buffers);
    // Dropping a layer's outputs may leave some of its inputs unread.
    const Isa processor = getIsa(model);
    const unsigned multiple =
        processor == Isa::Helium || processor == Isa::Vector ? 8 : 4;
    SmallVector<ConvOp> layers(model.getOps<ConvOp>());
    for (ConvOp op : llvm::reverse(layers))
      pruneOutputs(op, buffers, multiple);
  }
};
} // namespace
