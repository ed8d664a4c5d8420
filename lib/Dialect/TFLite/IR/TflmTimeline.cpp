//===- TflmTimeline.cpp - Tensor lifetimes as TFLM marks them -------------===//

#include "TflmTimeline.h"

#include "TflmPlatform.h"
#include "crimp/Host/Limits.h"
#include "llvm/Support/SaveAndRestore.h"

using namespace mlir;
using namespace crimp;
using namespace crimp::tfl;

/// Bounds the walk of subgraphs that call themselves, which TFLM cannot load.
constexpr unsigned kMaxVisits = 64;

TflmModel::Timeline::Timeline(const TflmModel &model,
                              ArrayRef<DecodeSite> sites)
    : model(model), buffers(model.tensors), added(model.subgraphs.size() + 1),
      visits(model.subgraphs.size()), permanentBytes(model.permanentBytes) {
  DenseSet<std::pair<Block *, size_t>> tables;
  for (const DecodeSite &site : sites) {
    siteAt[site.consumer] = &site;
    permanentBytes += model.getCost(site).permanentBytes;
    addedTensors += countNewTensors(site);
    for (const PlannedTensor &tensor : site.tensors)
      if (tensor.table)
        tables.insert({site.consumer->getBlock(), *tensor.table});
  }
  addedTensors += tables.size();
  permanentBytes += model.platform->traits.tensorBytes * int64_t(tables.size());
  if (!model.subgraphs.empty())
    visitSubgraph(0);
}

void TflmModel::Timeline::touch(size_t index) {
  ArenaBuffer &buffer = buffers[index];
  buffer.last = int64_t(steps.size()) - 1;
  if (buffer.first < 0)
    buffer.first = buffer.last;
}

size_t TflmModel::Timeline::addBuffer(int64_t bytes, size_t subgraph) {
  added[subgraph].push_back(buffers.size());
  buffers.push_back({{alignInArena(bytes)}, nullptr});
  touch(buffers.size() - 1);
  return buffers.size() - 1;
}

size_t TflmModel::Timeline::addDecoded(ConstantOp constant, int64_t bytes,
                                       size_t subgraph) {
  // The first copy takes the constant's own place among the tensors.
  size_t index = model.tensorOf.lookup(constant);
  if (buffers[index].bytes != 0)
    return addBuffer(bytes, subgraph);
  buffers[index] = {{alignInArena(bytes)}, constant};
  touch(index);
  return index;
}

void TflmModel::Timeline::visitSubgraph(size_t index) {
  if (index >= visits.size() || depth > kMaxIRNesting ||
      ++visits[index] > kMaxVisits)
    return;
  llvm::SaveAndRestore deeper(depth, depth + 1);
  for (size_t input : model.subgraphs[index].inputs)
    touch(input);
  for (const Step &step : model.subgraphs[index].steps) {
    const DecodeSite *site = siteAt.lookup(step.op);
    if (site && site->slicing.getCount() > 1)
      visitSlices(step, *site, index);
    else
      visitStep(step, index);
  }
}

void TflmModel::Timeline::visitStep(const Step &step, size_t subgraph) {
  const DecodeSite *site = siteAt.lookup(step.op);
  if (site)
    advance(nullptr);
  // A second call of the subgraph stretches the same buffers.
  auto [own, isNew] = ownBuffers.try_emplace(&step);
  if (isNew && site)
    for (PlannedTensor tensor : site->tensors)
      own->second.push_back(addDecoded(
          tensor.constant, getArenaBytes(tensor.constant), subgraph));

  bool isReturn = isa<func::ReturnOp>(step.op);
  if (!isReturn)
    advance(step.op);
  if (isNew)
    for (int64_t bytes : site &&isa<OperatorOp>(step.op)
                             ? model.platform->getMemory(getCall(*site)).scratch
                             : step.scratchBytes)
      own->second.push_back(addScratch(bytes));
  SmallVector<size_t> live = own->second;

  for (size_t output : step.outputs)
    touch(output);
  for (size_t callee : step.callees) {
    advance(nullptr);
    visitSubgraph(callee);
  }
  for (size_t buffer : llvm::concat<const size_t>(live, step.outputs))
    touch(buffer);
  for (size_t input : step.inputs) {
    // Reading does not start a life: what nothing writes is live from the
    // outset.
    if (isReturn)
      touch(input);
    else
      buffers[input].last = int64_t(steps.size()) - 1;
  }
}

void TflmModel::Timeline::visitSlices(const Step &step, const DecodeSite &site,
                                      size_t subgraph) {
  ConstantOp weights = site.tensors.front().constant;
  const Slicing &slicing = site.slicing;
  KernelCall call = getCall(site);
  auto bytesPerChannel = [&](Value tensor) {
    return getByteSize(tensor.getType()).value_or(0) / slicing.channels;
  };
  int64_t outputBytes = bytesPerChannel(step.op->getResult(0));

  // Each part is a buffer and its channels.
  SmallVector<std::pair<size_t, int64_t>> parts;
  for (int64_t piece = 0; piece < slicing.getCount(); ++piece) {
    int64_t channels = slicing.getSize(piece);
    advance(nullptr);
    size_t decoded =
        addDecoded(weights, channels * bytesPerChannel(weights), subgraph);
    advance(step.op);
    touch(decoded);
    for (int64_t bytes :
         model.platform->getMemory(call.withChannels(channels)).scratch)
      addScratch(bytes);
    parts.emplace_back(addBuffer(channels * outputBytes, subgraph), channels);
  }
  buffers[step.inputs.front()].last = int64_t(steps.size()) - 1;

  auto concatenate = [&](ArrayRef<std::pair<size_t, int64_t>> group) {
    advance(nullptr);
    for (size_t part : llvm::make_first_range(group))
      touch(part);
    return llvm::sum_of(llvm::make_second_range(group), int64_t{0});
  };
  reduceConcatenations(parts, [&](ArrayRef<std::pair<size_t, int64_t>> group) {
    int64_t channels = concatenate(group);
    return std::pair(addBuffer(channels * outputBytes, subgraph), channels);
  });
  concatenate(parts);
  touch(step.outputs.front());
}

ArenaLayout TflmModel::Timeline::finish() && {
  // TFLM plans each subgraph's tensors in order, and scratch after them all.
  ArenaLayout layout;
  auto append = [&](size_t index) {
    if (buffers[index].bytes != 0)
      layout.buffers.push_back(buffers[index]);
  };
  for (auto [subgraph, extra] : llvm::zip_first(model.subgraphs, added)) {
    for (size_t i = 0; i < subgraph.tensorCount; ++i)
      append(subgraph.firstTensor + i);
    llvm::for_each(extra, append);
  }
  llvm::for_each(added.back(), append);

  // While it plans, TFLM keeps a record of every tensor and of every buffer
  // that it places. Before that, each kernel borrows records of its operands.
  PlannerLoad load;
  load.subgraphs = int64_t(model.subgraphs.size());
  load.tensors = int64_t(model.tensors.size()) + addedTensors;
  load.vacancies = model.vacancies;
  load.scratches = int64_t(added.back().size());
  load.buffers = int64_t(layout.buffers.size());
  load.emptyScratches = llvm::count_if(
      added.back(), [&](size_t index) { return buffers[index].bytes == 0; });
  int64_t planning = model.platform->getPlanningBytes(load) - model.lateBytes;
  auto blocks =
      llvm::to_vector_of<LiveBlock *>(llvm::make_pointer_range(layout.buffers));
  layout.use = {permanentBytes, placeLargestFirst(blocks),
                std::max(planning, model.preparingBytes)};
  layout.steps = std::move(steps);
  return layout;
}
