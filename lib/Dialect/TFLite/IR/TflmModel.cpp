//===- TflmModel.cpp - Memory and time on TensorFlow Lite Micro -----------===//

#include "KernelCosts.h"
#include "TflmTimeline.h"
#include "crimp/Codec/Internal/CodecInfo.h"
#include "crimp/Dialect/Crimp/IR/Buffers.h"
#include "crimp/Dialect/Crimp/Internal/TargetInfo.h"

using namespace mlir;
using namespace crimp;
using namespace crimp::tfl;

/// The allocators and the planner, with room for arrays to be aligned.
constexpr int64_t kInterpreterBytes = 496;
constexpr int64_t kSubgraphBytes = 24;
/// Adding tensors can shift the alignment of all that is allocated after them.
constexpr int64_t kRealignmentBytes = 32;

/// The full record that TFLM makes of a tensor that it hands out.
static int64_t getFullRecordBytes(Value tensor) {
  auto scales =
      int64_t(getQuantization(tensor).getVector<float>("scale").size());
  return 64 + (scales ? 24 + int64_t(llvm::alignTo(4 + (4 * scales), 8)) : 0);
}

TflmModel::TflmModel(ModuleOp module) : TflmModel(module, findDevice(module)) {}

TflmModel::TflmModel(ModuleOp module, const DeviceInfo *device)
    : module(module), device(device),
      costs(getDefaultTarget(Engine::Tflm)
                .getAttr(module.getContext(), device)
                .getCosts()),
      permanentBytes(kInterpreterBytes) {
  BufferTable buffers(module);
  for (auto function : module.getOps<func::FuncOp>()) {
    addTensors(function);
    for (Operation &op : function.getOps())
      if (runsOnDevice(&op))
        addStep(&op, buffers);
  }
  addInterface();
  layout = Timeline(*this, {}).finish();
  measurePressure();

  // A subgraph that is called at all counts as running once.
  DenseSet<Operation *> counted;
  for (Operation *op : layout.steps) {
    if (!op || !counted.insert(op).second)
      continue;
    if (auto operatorOp = dyn_cast<OperatorOp>(op))
      plainNanoseconds += getNanoseconds(operatorOp);
    else
      addedNanoseconds += kCallNanoseconds + decodeNanoseconds.lookup(op);
  }
}

void TflmModel::addTensors(func::FuncOp function) {
  auto indexOf = [](Value value) {
    return getRecord(value).getIndex().value_or(INT64_MAX);
  };
  SmallVector<Value> values = getTensors(function);
  llvm::stable_sort(values,
                    [&](Value a, Value b) { return indexOf(a) < indexOf(b); });

  Subgraph &subgraph = subgraphs.emplace_back();
  subgraph.firstTensor = tensors.size();
  int64_t previous = -1;
  int64_t vacancies = 0;
  for (Value value : values) {
    int64_t index = indexOf(value);
    if (index == previous && index != INT64_MAX) {
      tensorOf[value] = tensors.size() - 1;
      continue;
    }
    if (index != INT64_MAX)
      vacancies += index - previous - 1;
    previous = index;
    tensorOf[value] = tensors.size();

    Fields fields = getFields(value);
    ArenaBuffer buffer{{getArenaBytes(value)}, value};
    ArrayRef<int32_t> planned = fields.getVector<int32_t>("offline_offset");
    if (!planned.empty() && !value.getDefiningOp<DecodeOp>())
      buffer.offset = planned.front();
    bool isPermanent = fields.getInt("is_variable") && buffer.offset < 0;
    if (isPermanent)
      permanentBytes += buffer.bytes;
    if (isPermanent || value.getDefiningOp<ConstantOp>())
      buffer.bytes = 0;
    tensors.push_back(buffer);
  }
  subgraph.tensorCount = tensors.size() - subgraph.firstTensor;
  for (Value argument : function.getArguments())
    subgraph.inputs.push_back(tensorOf.lookup(argument));
  permanentBytes +=
      kSubgraphBytes +
      (kTensorBytes * (int64_t(subgraph.tensorCount) + vacancies));
}

double TflmModel::countLinks(const DecodedTensor &tensor,
                             const BufferTable &buffers) {
  auto bytesOf = [&](Value value) {
    return buffers.getBytes(value).value_or(ArrayRef<uint8_t>());
  };
  const LinkEstimate &estimate =
      linkEstimates.try_emplace(tensor.ancillary, bytesOf(tensor.ancillary))
          .first->second;
  return estimate.count(bytesOf(tensor.stream).size(),
                        tensor.type.getNumElements());
}

void TflmModel::addStep(Operation *op, const BufferTable &buffers) {
  Step &step = subgraphs.back().steps.emplace_back();
  step.op = op;
  int64_t borrowed = 0;
  auto add = [&](ValueRange values, SmallVectorImpl<size_t> &indices) {
    for (Value value : values) {
      if (!tensorOf.contains(value))
        continue;
      borrowed += getFullRecordBytes(value);
      if (!value.getDefiningOp<ConstantOp>())
        indices.push_back(tensorOf.lookup(value));
    }
  };
  add(op->getOperands(), step.inputs);
  add(op->getResults(), step.outputs);
  // Kernels such as the convolutions ask for each record twice.
  preparingBytes = std::max(preparingBytes, 256 + (2 * borrowed));

  if (auto decode = dyn_cast<DecodeOp>(op)) {
    SmallVector<std::pair<Codec, ChannelsAttr>> results;
    for (unsigned result = 0; result < op->getNumResults(); ++result) {
      DecodedTensor tensor = decode.getTensor(result);
      Codec codec = llvm::expectedToOptional(buffers.getCodec(tensor))
                        .value_or(Codec::Prune);
      results.emplace_back(codec, tensor.channels);
      decodeNanoseconds[op] += costs.getDecodeNanoseconds(
          codec, tensor.type.getNumElements(),
          getCodecInfo(codec).sharesCodes() ? countLinks(tensor, buffers) : 0);
      if (getCodecInfo(codec).indexesTables())
        decodeNanoseconds[op] += getSlowLutNanoseconds(
            tensor.type, tensor.channels, buffers.getLutWidth(tensor));
    }
    permanentBytes += getDecodePermanentBytes(results);
  } else if (auto operatorOp = dyn_cast<OperatorOp>(op)) {
    permanentBytes += getPermanentBytes(operatorOp).getTotal();
    step.scratchBytes = getScratchBytes(operatorOp);
    Fields options = operatorOp.getOptions();
    auto calls = [&](StringRef code, ArrayRef<StringRef> fields) {
      if (operatorOp.is(code))
        for (StringRef field : fields)
          step.callees.push_back(options.getInt(field));
    };
    calls("IF", {"then_subgraph_index", "else_subgraph_index"});
    calls("WHILE", {"cond_subgraph_index", "body_subgraph_index"});
    calls("CALL_ONCE", {"init_subgraph_index"});
  }
}

/// Adds the model's inputs, outputs and resource variables.
void TflmModel::addInterface() {
  if (subgraphs.empty() || subgraphs.front().steps.empty())
    return;
  Operation *exit = subgraphs.front().steps.back().op;
  for (ValueRange list : {ValueRange(exit->getBlock()->getArguments()),
                          ValueRange(exit->getOperands())}) {
    permanentBytes += alignInArena(8 * int64_t(list.size()));
    for (Value tensor : list)
      permanentBytes += getFullRecordBytes(tensor);
  }

  DenseMap<Attribute, int64_t> variables;
  module.walk([&](OperatorOp assign) {
    if (!assign.is({"ASSIGN_VARIABLE"}) || !assign.getInput(0))
      return;
    if (auto handle = assign.getInput(0).getDefiningOp<OperatorOp>())
      variables.try_emplace(handle.getOptions().getAttr(module.getContext()),
                            getArenaBytes(assign.getInput(1)));
  });
  for (int64_t bytes : llvm::make_second_range(variables))
    permanentBytes += 48 + bytes;
  permanentBytes += (variables.empty() ? 0 : 16) +
                    (decodeNanoseconds.empty() ? 0 : kRealignmentBytes);
}

void TflmModel::measurePressure() {
  std::vector<int64_t> born(layout.steps.size());
  std::vector<int64_t> dead(layout.steps.size());
  for (const ArenaBuffer &buffer : layout.buffers) {
    if (buffer.last >= 0) {
      born[std::max<int64_t>(buffer.first, 0)] += buffer.bytes;
      dead[buffer.last] += buffer.bytes;
    }
  }
  int64_t live = 0;
  for (auto [op, bornBytes, deadBytes] :
       llvm::zip_equal(layout.steps, born, dead)) {
    live += bornBytes;
    if (op)
      pressure[op] = {live, live - deadBytes};
    live -= deadBytes;
  }

  // A return decodes beside what the subgraph's last operator leaves.
  for (const Subgraph &subgraph : subgraphs) {
    ArrayRef<Step> steps = subgraph.steps;
    if (steps.size() == 1)
      pressure.try_emplace(steps.back().op);
    else if (steps.size() > 1 && pressure.contains(steps.end()[-2].op))
      pressure[steps.back().op] = pressure.lookup(steps.end()[-2].op);
  }
}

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

SiteCost TflmModel::getCost(const DecodeSite &site) const {
  SmallVector<std::pair<Codec, ChannelsAttr>> results;
  int64_t decodedBytes = 0;
  for (PlannedTensor tensor : site.tensors) {
    results.emplace_back(tensor.codec, tensor.constant.getChannelsOrSingle());
    decodedBytes +=
        alignInArena(getByteSize(tensor.constant.getType()).value_or(0));
  }
  int64_t pieces = site.slicing.getCount();
  Pressure live = pressure.lookup(site.consumer);
  SiteCost cost;
  cost.permanentBytes = (pieces * getDecodePermanentBytes(results)) +
                        (kTensorBytes * countNewTensors(site));
  cost.peakBytes = live.during + decodedBytes;
  cost.nanoseconds = double(pieces) * kCallNanoseconds;
  for (PlannedTensor tensor : site.tensors)
    if (getCodecInfo(tensor.codec).indexesTables())
      cost.nanoseconds += getSlowLutNanoseconds(
          tensor.constant.getType(), tensor.constant.getChannelsOrSingle(),
          tensor.width);
  // The tensors of a subgraph that is never called cannot share any space.
  if (!pressure.contains(site.consumer))
    cost.permanentBytes += decodedBytes;
  if (pieces == 1)
    return cost;

  auto op = cast<OperatorOp>(site.consumer);
  const Slicing &slicing = site.slicing;
  int64_t joins = countConcatenations(pieces);
  int64_t outputBytes = getByteSize(op.getResult(0).getType()).value_or(0);
  int64_t sliceBytes =
      decodedBytes / slicing.channels * slicing.getLargestSize();
  KernelBytes kernel = getPermanentBytes(op);
  cost.permanentBytes += ((pieces - 1) * kernel.getSlice(slicing.slice)) +
                         kernel.getSlice(slicing.getSize(pieces - 1)) -
                         kernel.getTotal() +
                         (joins * getConcatenationPermanentBytes());
  cost.peakBytes = std::max(live.during + alignInArena(sliceBytes),
                            live.after + outputBytes);
  cost.nanoseconds += (double(pieces - 1 + joins) * kCallNanoseconds) +
                      (0.2 * double(outputBytes) * (joins > 1 ? 2 : 1));

  // Each slice needs an operator and a record of its weights; its own scales
  // need a table, and its bias a record and a buffer.
  bool perChannel = results.front().second.getCount() > 1;
  int64_t sliceRecords = 72 + (perChannel ? 24 : 0);
  if (op.getInput(2))
    sliceRecords += 44 + (perChannel ? 24 : 0);
  cost.fileBytes = ((pieces - 1) * sliceRecords) + (joins * 128);
  return cost;
}

ArenaUse TflmModel::simulate(ArrayRef<DecodeSite> sites) const {
  ArenaUse use = Timeline(*this, sites).finish().use;
  if (!sites.empty())
    use.permanent += kRealignmentBytes;
  return use;
}

double TflmModel::getSlowdown() const {
  return 1 + (addedNanoseconds / std::max(plainNanoseconds, kCallNanoseconds));
}
