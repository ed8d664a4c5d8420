//===- TflmSiteCosts.cpp - What a planned decode would add on TFLM --------===//

#include "KernelPrices.h"
#include "crimp/Codec/Internal/CodecInfo.h"
#include "crimp/Dialect/TFLite/IR/TflmModel.h"

using namespace mlir;
using namespace crimp;
using namespace crimp::tfl;

int64_t TflmModel::getSliceableChannels(OpOperand &weights) const {
  auto op = dyn_cast<OperatorOp>(weights.getOwner());
  return op && weights.getOperandNumber() == 1 ? tfl::getSliceableChannels(op)
                                               : 0;
}

static int64_t countConcatenations(int64_t pieces) {
  return llvm::divideCeilSigned(pieces - 1, int64_t(kMaxConcatenated) - 1);
}

int64_t TflmModel::countNewTensors(const DecodeSite &site) {
  // A stream, its own ancillary data, and a decoded copy where there is a
  // second.
  int64_t count = 0;
  for (PlannedTensor tensor : site.tensors)
    count +=
        1 + (tensor.table ? 0 : 1) + (tensor.constant->hasOneUse() ? 0 : 1);
  int64_t pieces = site.slicing.getCount();
  if (pieces == 1)
    return count;
  // Each slice has those, and its own weights, bias and result. Each
  // concatenation has a result.
  int64_t perSlice = cast<OperatorOp>(site.consumer).getInput(2) ? 3 : 2;
  return (pieces * (count + perSlice)) - perSlice + countConcatenations(pieces);
}

/// The consumer, which must be an operator, with the site's tensors decoded.
KernelCall TflmModel::getCall(const DecodeSite &site) {
  KernelCall call = KernelCall::getActual(cast<OperatorOp>(site.consumer));
  for (PlannedTensor tensor : site.tensors)
    call.markDecoded(tensor.constant);
  return call;
}

SiteCost TflmModel::getCost(const DecodeSite &site) const {
  SiteCost cost;
  SmallVector<Decoding, 2> results;
  int64_t decodedBytes = 0;
  for (PlannedTensor tensor : site.tensors) {
    results.push_back(
        {tensor.codec, tensor.constant.getType(),
         tensor.constant.getChannelsOrSingle(),
         getCodecInfo(tensor.codec).indexesTables() ? tensor.width : 0});
    decodedBytes +=
        alignInArena(getByteSize(tensor.constant.getType()).value_or(0));
    cost.nanoseconds += getSurcharge(results.back());
  }
  int64_t pieces = site.slicing.getCount();
  cost.permanentBytes =
      (pieces * platform->getPermanentBytes(platform->getMemory(results))) +
      (platform->traits.tensorBytes * countNewTensors(site));
  cost.peakBytes = pressure.lookup(site.consumer).during + decodedBytes;
  cost.nanoseconds += double(pieces) * platform->traits.callTime;
  // The tensors of a subgraph that is never called cannot share any space.
  if (!pressure.contains(site.consumer))
    cost.permanentBytes += decodedBytes;

  auto op = dyn_cast<OperatorOp>(site.consumer);
  if (pieces > 1) {
    addSliceCosts(site, decodedBytes, cost);
  } else if (op && op.is({"BATCH_MATMUL", "FULLY_CONNECTED"})) {
    // These do on every run what they would do once with constants.
    KernelPrices::Price before = prices->get(KernelCall::getActual(op));
    KernelPrices::Price after = prices->get(getCall(site));
    cost.permanentBytes += after.permanentBytes - before.permanentBytes;
    cost.peakBytes += after.scratchBytes - before.scratchBytes;
    cost.nanoseconds += after.time - before.time;
  }
  return cost;
}

SiteCost TflmModel::extendCost(const DecodeSite &site,
                               const SiteCost &before) const {
  // Only the first few can be weights. After them costs add up, but for the
  // padding of the decode's list of pointers, which repeats with this period.
  constexpr size_t period = 4;
  if (site.tensors.size() <= period)
    return getCost(site);
  DecodeSite tail{site.consumer, {}, {}};
  llvm::append_range(tail.tensors,
                     ArrayRef(site.tensors)
                         .take_back(1 + ((site.tensors.size() - 1) % period)));
  const SiteCost with = getCost(tail);
  tail.tensors.pop_back();
  const SiteCost without = getCost(tail);
  SiteCost cost = before;
  cost.permanentBytes += with.permanentBytes - without.permanentBytes;
  cost.peakBytes += with.peakBytes - without.peakBytes;
  cost.nanoseconds += with.nanoseconds - without.nanoseconds;
  return cost;
}

void TflmModel::addSliceCosts(const DecodeSite &site, int64_t decodedBytes,
                              SiteCost &cost) const {
  auto op = cast<OperatorOp>(site.consumer);
  const Slicing &slicing = site.slicing;
  int64_t pieces = slicing.getCount();
  int64_t joins = countConcatenations(pieces);
  KernelCall call = getCall(site);
  KernelPrices::Price whole = prices->get(KernelCall::getActual(op));
  KernelPrices::Price usual = prices->get(call.withChannels(slicing.slice));
  KernelPrices::Price last =
      prices->get(call.withChannels(slicing.getSize(pieces - 1)));
  cost.permanentBytes +=
      ((pieces - 1) * usual.permanentBytes) + last.permanentBytes -
      whole.permanentBytes +
      (joins * platform->getPermanentBytes(platform->getConcatenationMemory()));
  cost.nanoseconds += (double(pieces - 1) * usual.time) + last.time -
                      whole.time +
                      platform->getJoiningTime(op.getOutput(0), pieces, joins);

  Pressure live = pressure.lookup(op);
  int64_t outputBytes = getByteSize(op.getResult(0).getType()).value_or(0);
  int64_t sliceBytes =
      decodedBytes / slicing.channels * slicing.getLargestSize();
  cost.peakBytes = std::max(live.during + alignInArena(sliceBytes) +
                                usual.scratchBytes - whole.scratchBytes,
                            live.after + outputBytes);

  // Each slice needs an operator and a record of its weights; its own scales
  // need a table, and its bias a record and a buffer.
  ConstantOp weights = site.tensors.front().constant;
  bool perChannel = weights.getChannelsOrSingle().getCount() > 1;
  int64_t sliceRecords = 72 + (perChannel ? 24 : 0);
  if (op.getInput(2))
    sliceRecords += 44 + (perChannel ? 24 : 0);
  cost.fileBytes = ((pieces - 1) * sliceRecords) + (joins * 128);
}
