//===- TflmModel.cpp - Memory and time on TensorFlow Lite Micro -----------===//

#include "KernelPrices.h"
#include "TflmTimeline.h"
#include "crimp/Codec/Internal/CodecInfo.h"
#include "crimp/Codec/Internal/HuffmanTables.h"
#include "crimp/Dialect/Crimp/IR/Buffers.h"
#include "crimp/Dialect/Crimp/Internal/TargetInfo.h"

using namespace mlir;
using namespace crimp;
using namespace crimp::tfl;

TflmModel::TflmModel(ModuleOp module) : TflmModel(module, findDevice(module)) {}

TflmModel::TflmModel(ModuleOp module, const DeviceInfo *device)
    : module(module), platform(&TflmPlatform::get(device)),
      prices(std::make_shared<KernelPrices>(*platform)),
      costs(getDefaultTarget(Engine::Tflm)
                .getAttr(module.getContext(), device)
                .getCosts()) {
  BufferTable buffers(module);
  Inventory inventory;
  for (auto function : module.getOps<func::FuncOp>()) {
    addTensors(function, inventory);
    for (Operation &op : function.getOps())
      if (runsOnDevice(&op))
        addStep(&op, buffers, inventory);
  }
  addInterface(inventory);
  PermanentArena permanent = platform->addUp(inventory);
  permanentBytes = permanent.bytes;
  lateBytes = permanent.lateBytes;
  preparingBytes = permanent.preparingBytes;
  layout = Timeline(*this, {}).finish();
  measurePressure();
  measureTime();
}

/// Whether `op` joins the slices of a layer. crimp's own operators have the
/// last codes of a model.
static bool joinsSlices(OperatorOp op, std::optional<int64_t> firstAdded) {
  return op && firstAdded && op.is({"CONCATENATION"}) && op.getOutput(0) &&
         getFields(op).getInt("opcode_index", INT64_MAX) >= *firstAdded;
}

void TflmModel::measureTime() {
  std::optional<int64_t> firstAdded;
  if (ModelOp model = getModel(module); model && platform->traits.followsLoops)
    firstAdded =
        getFirstAddedOpcode(getFields(model).getTables("operator_codes"));
  auto getJoin = [&](OperatorOp part) {
    auto user = part->hasOneUse() ? dyn_cast<OperatorOp>(*part->user_begin())
                                  : OperatorOp();
    return joinsSlices(user, firstAdded) ? user : OperatorOp();
  };

  // A subgraph that is called at all counts as running once.
  DenseSet<Operation *> counted;
  DenseSet<Operation *> wholes;
  for (Operation *step : layout.steps) {
    if (!step || !counted.insert(step).second)
      continue;
    auto op = dyn_cast<OperatorOp>(step);
    if (!op) {
      addedNanoseconds +=
          platform->traits.callTime + decodeNanoseconds.lookup(step);
      continue;
    }
    KernelCall call = KernelCall::getPlain(op);
    double plain = 0;
    if (OperatorOp root = getJoin(op); root && !joinsSlices(op, firstAdded)) {
      // The first slice stands for the layer that it was cut from.
      while (OperatorOp next = getJoin(root))
        root = next;
      if (wholes.insert(root).second)
        plain =
            platform->getTime(call.withChannels(getDim(root.getOutput(0), -1)));
    } else if (!joinsSlices(op, firstAdded)) {
      plain = platform->getTime(call);
    }
    plainNanoseconds += plain;
    addedNanoseconds += platform->getTime(KernelCall::getActual(op)) - plain;
  }
}

void TflmModel::addTensors(func::FuncOp function, Inventory &inventory) {
  auto indexOf = [](Value value) {
    return getRecord(value).getIndex().value_or(INT64_MAX);
  };
  SmallVector<Value> values = getTensors(function);
  llvm::stable_sort(values,
                    [&](Value a, Value b) { return indexOf(a) < indexOf(b); });

  Subgraph &subgraph = subgraphs.emplace_back();
  subgraph.firstTensor = tensors.size();
  int64_t previous = -1;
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
      inventory.variableBytes += buffer.bytes;
    if (isPermanent || value.getDefiningOp<ConstantOp>())
      buffer.bytes = 0;
    tensors.push_back(buffer);
  }
  subgraph.tensorCount = tensors.size() - subgraph.firstTensor;
  for (Value argument : function.getArguments())
    subgraph.inputs.push_back(tensorOf.lookup(argument));
  inventory.subgraphs = int64_t(subgraphs.size());
  inventory.tensors = int64_t(tensors.size()) + vacancies;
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

double TflmModel::getSurcharge(const Decoding &result) const {
  return platform->getDecodeSurcharge(
      result, costs.getDecodeNanoseconds(result.codec, 1, 0));
}

static void readHuffmanRoot(ArrayRef<uint8_t> ancillary, Decoding &result) {
  std::optional<HuffmanTables> tables = HuffmanTables::read(ancillary);
  if (!tables)
    return;
  // In a stream, each slot of the root is about as likely as any other.
  size_t slots = size_t{1} << tables->rootWidth;
  size_t count = 0;
  for (size_t slot = 0; slot < std::min(slots, tables->size()); ++slot) {
    HuffmanTables::Entry entry = (*tables)[slot];
    count += entry.isLeaf && entry.count < tables->rootWidth;
  }
  result.width = tables->rootWidth;
  result.shortShare = double(count) / double(slots);
}

void TflmModel::addDecode(DecodeOp decode, const BufferTable &buffers,
                          Inventory &inventory) {
  SmallVector<Decoding> results;
  for (unsigned result = 0; result < decode->getNumResults(); ++result) {
    DecodedTensor tensor = decode.getTensor(result);
    Codec codec = llvm::expectedToOptional(buffers.getCodec(tensor))
                      .value_or(Codec::Prune);
    bool hasCodes = getCodecInfo(codec).sharesCodes();
    results.push_back(
        {codec, tensor.type, tensor.channels, buffers.getLutWidth(tensor)});
    if (hasCodes && platform->traits.followsLoops)
      readHuffmanRoot(
          buffers.getBytes(tensor.ancillary).value_or(ArrayRef<uint8_t>()),
          results.back());
    decodeNanoseconds[decode] +=
        costs.getDecodeNanoseconds(codec, tensor.type.getNumElements(),
                                   hasCodes ? countLinks(tensor, buffers) : 0) +
        getSurcharge(results.back());
  }
  inventory.kernels.push_back(platform->getMemory(results));
  inventory.kernels.back().borrowed = platform->getBorrowedBytes(decode);
  inventory.hasDecodes = true;
}

void TflmModel::addStep(Operation *op, const BufferTable &buffers,
                        Inventory &inventory) {
  Step &step = subgraphs.back().steps.emplace_back();
  step.op = op;
  auto add = [&](ValueRange values, SmallVectorImpl<size_t> &indices) {
    for (Value value : values)
      if (tensorOf.contains(value) && !value.getDefiningOp<ConstantOp>())
        indices.push_back(tensorOf.lookup(value));
  };
  add(op->getOperands(), step.inputs);
  add(op->getResults(), step.outputs);

  if (auto decode = dyn_cast<DecodeOp>(op)) {
    addDecode(decode, buffers, inventory);
  } else if (auto operatorOp = dyn_cast<OperatorOp>(op)) {
    KernelMemory &memory = inventory.kernels.emplace_back(
        platform->getMemory(KernelCall::getActual(operatorOp)));
    memory.borrowed = platform->getBorrowedBytes(op);
    step.scratchBytes = memory.scratch;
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
void TflmModel::addInterface(Inventory &inventory) {
  if (subgraphs.empty() || subgraphs.front().steps.empty())
    return;
  Operation *exit = subgraphs.front().steps.back().op;
  inventory.inputs = exit->getBlock()->getArguments();
  inventory.outputs = exit->getOperands();

  DenseMap<Attribute, int64_t> variables;
  module.walk([&](OperatorOp assign) {
    if (!assign.is({"ASSIGN_VARIABLE"}) || !assign.getInput(0))
      return;
    if (auto handle = assign.getInput(0).getDefiningOp<OperatorOp>())
      variables.try_emplace(handle.getOptions().getAttr(module.getContext()),
                            getArenaBytes(assign.getInput(1)));
  });
  llvm::append_range(inventory.resources, llvm::make_second_range(variables));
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

ArenaUse TflmModel::simulate(ArrayRef<DecodeSite> sites) const {
  ArenaUse use = Timeline(*this, sites).finish().use;
  if (!sites.empty())
    use.permanent += platform->traits.realignmentBytes;
  return use;
}

double TflmModel::getSlowdown() const {
  return 1 + (addedNanoseconds /
              std::max(plainNanoseconds, platform->traits.callTime));
}

std::optional<FirmwareCosts> TflmModel::getFirmwareCosts() const {
  std::optional<int64_t> codeBytes = platform->getCodeBytes(module);
  if (!codeBytes)
    return std::nullopt;
  // Absurd shapes can ask for more than an integer holds.
  double instructions = std::min(plainNanoseconds + addedNanoseconds, 1e18);
  return FirmwareCosts{*codeBytes, layout.use.getRequired(),
                       int64_t(instructions)};
}
