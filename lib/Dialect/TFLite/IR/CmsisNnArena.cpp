//===- CmsisNnArena.cpp - The interpreter's records on 32 bits ------------===//

#include "CmsisNn.h"
#include "crimp/Dialect/Crimp/Internal/DeviceInfo.h"

using namespace mlir;
using namespace crimp;
using namespace crimp::tfl;

/// The arena's allocator, the planner, and the allocator of all records.
constexpr int64_t kAllocatorBytes = 116;
constexpr int64_t kOptionsAllocatorBytes = 8;
constexpr int64_t kDeviceSubgraphBytes = 8;

/// The list of scratch requests, with the room that it keeps for one more
/// kernel's.
static int64_t getRequestBytes(int64_t scratches) {
  return 12 * (scratches + 12);
}

CmsisNnPlatform::CmsisNnPlatform(const Core &core)
    : TflmPlatform({/*nodeBytes=*/32, /*tensorBytes=*/12, /*pointerBytes=*/4,
                    /*realignmentBytes=*/16, /*callTime=*/30,
                    /*followsLoops=*/true}),
      core(core),
      hasHelium(findDevice(core.device)->isa == DeviceInfo::Isa::Helium) {}

int64_t CmsisNnPlatform::getFullRecordBytes(Value tensor) const {
  // The scales stay in flash, but each gets a zero point of 32 bits.
  int64_t scales = countScales(tensor);
  bool isQuantized =
      scales &&
      !getQuantization(tensor).getVector<int64_t>("zero_point").empty();
  return 32 + (isQuantized ? 16 + (4 * scales) : 0);
}

int64_t CmsisNnPlatform::getBorrowedBytes(Operation *op) const {
  int64_t once = sumFullRecords(op);
  auto kernel = dyn_cast<OperatorOp>(op);
  if (!kernel ||
      kernel.is({"ADD", "BATCH_MATMUL", "FULLY_CONNECTED", "MAX_POOL_2D", "MUL",
                 "PAD", "SOFTMAX", "SVDF", "UNIDIRECTIONAL_SEQUENCE_LSTM"}))
    return once;
  // No other kernel asks for a record more than twice.
  Tensor bias = kernel.is({"CONV_2D", "DEPTHWISE_CONV_2D"}) ? kernel.getInput(2)
                                                            : nullptr;
  return (2 * once) - (bias ? getFullRecordBytes(bias) : 0);
}

/// Allocates in TFLM's order, since each alignment depends on all before it.
PermanentArena CmsisNnPlatform::addUp(const Inventory &inventory) const {
  int64_t tail = kAllocatorBytes;
  auto add = [&](int64_t bytes, int64_t alignment) {
    if (bytes)
      tail = int64_t(llvm::alignTo(tail + bytes, alignment));
  };
  if (!inventory.resources.empty()) {
    add(12, 16);
    add(20 * int64_t(inventory.resources.size()), 16);
  }
  add(kOptionsAllocatorBytes + (kDeviceSubgraphBytes * inventory.subgraphs) +
          (traits.tensorBytes * inventory.tensors) +
          (traits.nodeBytes * int64_t(inventory.kernels.size())),
      4);
  for (const KernelMemory &kernel : inventory.kernels)
    add(kernel.options, kernel.optionsAlignment);
  for (const KernelMemory &kernel : inventory.kernels)
    add(kernel.state, 16);
  for (int64_t bytes : inventory.resources)
    add(bytes, 16);

  int64_t scratches = 0;
  int64_t preparing = 0;
  for (const KernelMemory &kernel : inventory.kernels) {
    add(kernel.prepared, 16);
    preparing = std::max(preparing, alignInArena(getRequestBytes(scratches)) +
                                        kernel.borrowed + tail);
    scratches += int64_t(kernel.scratch.size());
  }
  add(traits.pointerBytes * scratches, 4);
  add(inventory.variableBytes, 16);

  int64_t early = alignInArena(tail);
  for (ValueRange list : {inventory.inputs, inventory.outputs}) {
    add(traits.pointerBytes * int64_t(list.size()), 16);
    for (Value tensor : list)
      add(getFullRecordBytes(tensor), 4);
  }
  tail = alignInArena(tail);
  return {tail, tail - early, alignInArena(preparing) - tail};
}

int64_t CmsisNnPlatform::getPlanningBytes(const PlannerLoad &load) const {
  int64_t records = load.tensors + load.vacancies + load.scratches;
  return alignInArena(getRequestBytes(load.scratches) + (4 * load.subgraphs) +
                      (24 * records)) +
         alignInArena(40 * (load.buffers + load.emptyScratches));
}
