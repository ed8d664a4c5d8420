//===- WindowedOp.cpp - Convolutions, products and pools ------------------===//

#include "WindowedOp.h"

#include "mlir/IR/Matchers.h"

using namespace mlir;
using namespace crimp;

int64_t crimp::getElementBytes(Type type) {
  Type element = getElementTypeOrSelf(type);
  unsigned bits = element.isIndex() ? 64 : element.getIntOrFloatBitWidth();
  return int64_t(llvm::PowerOf2Ceil(llvm::divideCeil(bits, 8)));
}

bool crimp::fitsVector(Type type) {
  Type element = getElementTypeOrSelf(type);
  return element.isIntOrFloat() &&
         element.getIntOrFloatBitWidth() == 8 * getElementBytes(element);
}

AffineMap WindowedOp::getMap(unsigned operand) const {
  return linalg::LinalgOp(op).getMatchingIndexingMap(
      &op->getOpOperand(operand));
}

bool WindowedOp::isProduct() const {
  return !getMap(0).isFunctionOfDim(channelLoop);
}

bool WindowedOp::walksChannels() const {
  return getMap(0).getResults().back() ==
         getAffineDimExpr(windowLoops.back(), op->getContext());
}

Value WindowedOp::getSums() const {
  return collapse ? collapse->getResult(0) : op->getResult(0);
}

Value WindowedOp::getResult() const {
  return epilogue.empty() ? getSums() : epilogue.back()->getResult(0);
}

int64_t WindowedOp::count(ArrayRef<unsigned> loops) const {
  int64_t total = 1;
  for (unsigned loop : loops)
    total *= ranges[loop];
  return total;
}

int64_t WindowedOp::getActivationBytes() const {
  int64_t total = 0;
  for (RankedTensorType type :
       {getTensorType(source), getTensorType(getResult())})
    total += type.getNumElements() * getElementBytes(type);
  return total;
}

/// Whether `op` reads nothing but `except` that differs from pixel to pixel.
static bool readsOnlyChannels(linalg::LinalgOp op, Value except) {
  SmallVector<int64_t> ranges = op.getStaticLoopRanges();
  return llvm::all_of(op.getDpsInputOperands(), [&](OpOperand *input) {
    AffineMap map = op.getMatchingIndexingMap(input);
    if (input->get() == except)
      return map.isIdentity();
    return llvm::none_of(llvm::seq<unsigned>(ranges.size() - 1),
                         [&](unsigned loop) {
                           return ranges[loop] > 1 && map.isFunctionOfDim(loop);
                         });
  });
}

static bool mapsElements(linalg::LinalgOp op) {
  return op->getNumResults() == 1 && op.isAllParallelLoops() &&
         op.getIndexingMapsArray().back().isIdentity() &&
         !op.payloadUsesValueFromOperand(op.getDpsInitOperand(0));
}

/// Whether all pixels start from the same values, as from a bias.
static bool isSameForAllPixels(Value init) {
  auto producer = init.getDefiningOp<linalg::LinalgOp>();
  return producer && mapsElements(producer) && !producer.hasIndexSemantics() &&
         readsOnlyChannels(producer, nullptr);
}

template <typename Op>
static Op getOnlyReader(Value value) {
  if (!value.hasOneUse() ||
      value.user_begin()->getBlock() != value.getParentBlock())
    return nullptr;
  return dyn_cast<Op>(*value.user_begin());
}

/// It stops before an op that widens, since the narrowest form is the one to
/// keep, and before one with a second activation, which must be whole anyway.
static void findEpilogue(WindowedOp &found) {
  auto collapse = getOnlyReader<tensor::CollapseShapeOp>(found.getResult());
  if (collapse &&
      isa<linalg::DepthwiseConv2DNhwcHwcmOp,
          linalg::DepthwiseConv2DNhwcHwcmQOp>(found.op) &&
      collapse.getType().getRank() == 4 &&
      collapse.getReassociationIndices().back().size() == 2)
    found.collapse = collapse;

  while (auto next = getOnlyReader<linalg::GenericOp>(found.getResult())) {
    Value last = found.getResult();
    if (!mapsElements(next) || !llvm::is_contained(next.getInputs(), last) ||
        !readsOnlyChannels(next, last) ||
        getElementBytes(next.getType(0)) > getElementBytes(last.getType()))
      return;
    found.epilogue.push_back(next);
  }
}

static void findSource(WindowedOp &found) {
  found.source = found.op->getOperand(0);
  auto pad = found.source.getDefiningOp<tensor::PadOp>();
  if (pad && pad.getLow().empty() && pad.getConstantPaddingValue() &&
      pad.getConstantPaddingValue().getParentBlock() != pad.getBody() &&
      pad.getSourceType().getNumElements() != 0 &&
      pad.getSourceType().getShape().back() ==
          pad.getResultType().getShape().back() &&
      pad.getStaticLow().back() == 0) {
    found.pad = pad;
    found.source = pad.getSource();
  }
}

std::optional<WindowedOp> WindowedOp::match(linalg::LinalgOp op) {
  using namespace linalg;
  if (!isa<Conv2DNhwcFhwcOp, Conv2DNhwcFhwcQOp, Conv3DNdhwcDhwcfOp,
           Conv3DNdhwcDhwcfQOp, DepthwiseConv2DNhwcHwcmOp,
           DepthwiseConv2DNhwcHwcmQOp, BatchMatmulOp, QuantizedBatchMatmulOp,
           PoolingNhwcMaxOp, PoolingNhwcMaxUnsignedOp, PoolingNhwcSumOp>(op) ||
      op.hasUserDefinedMaps() || op.hasDynamicShape() ||
      !op.hasPureTensorSemantics())
    return std::nullopt;
  WindowedOp found;
  found.op = op;
  found.ranges = op.getStaticLoopRanges();
  if (llvm::is_contained(found.ranges, 0) ||
      !isSameForAllPixels(found.getInit()))
    return std::nullopt;

  // The result's loops come first. A depthwise convolution ends with those of
  // the input's channels and of their multiples, which is mostly just one.
  unsigned rank = op.getNumParallelLoops();
  found.channelLoop = rank - 1;
  if (isa<DepthwiseConv2DNhwcHwcmOp, DepthwiseConv2DNhwcHwcmQOp>(op) &&
      found.getChannels() == 1)
    --found.channelLoop;
  for (unsigned loop : llvm::seq(rank))
    if (loop != found.channelLoop)
      (found.isProduct() && found.getMap(1).isFunctionOfDim(loop)
           ? found.batchLoops
           : found.pixelLoops)
          .push_back(loop);
  op.getReductionDims(found.windowLoops);
  findSource(found);
  findEpilogue(found);
  return found;
}
