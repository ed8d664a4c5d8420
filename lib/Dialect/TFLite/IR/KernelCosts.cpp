//===- KernelCosts.cpp - What TFLM's reference kernels take ---------------===//

#include "KernelCosts.h"

#include "crimp/Codec/Internal/CodecInfo.h"
#include "crimp/Dialect/TFLite/IR/Runtimes.h"

using namespace mlir;
using namespace crimp;
using namespace crimp::tfl;

/// The allocators and the planner, with room for arrays to be aligned.
constexpr int64_t kInterpreterBytes = 496;
constexpr int64_t kSubgraphBytes = 24;
constexpr double kCallNanoseconds = 50;

namespace {
/// Where a size is not known exactly, it is rounded up.
struct HostPlatform : TflmPlatform {
  HostPlatform()
      : TflmPlatform({/*nodeBytes=*/64, /*tensorBytes=*/24, /*pointerBytes=*/8,
                      /*realignmentBytes=*/32, kCallNanoseconds,
                      /*followsLoops=*/false}) {}

  int64_t getFullRecordBytes(Value tensor) const override {
    int64_t scales = countScales(tensor);
    return 64 + (scales ? 24 + int64_t(llvm::alignTo(4 + (4 * scales), 8)) : 0);
  }
  KernelMemory getMemory(const KernelCall &call) const override;
  KernelMemory getMemory(ArrayRef<Decoding> results) const override;
  KernelMemory getConcatenationMemory() const override;
  /// Kernels such as the convolutions ask for each record twice.
  int64_t getBorrowedBytes(Operation *op) const override {
    return 2 * sumFullRecords(op);
  }
  PermanentArena addUp(const Inventory &inventory) const override;
  int64_t getPlanningBytes(const PlannerLoad &load) const override {
    return (32 * load.tensors) + (48 * load.scratches) + (40 * load.buffers) +
           256;
  }

  double getTime(const KernelCall &call) const override;
  double getDecodeSurcharge(const Decoding &result,
                            double perElement) const override;
  double getJoiningTime(Tensor whole, int64_t /*pieces*/,
                        int64_t joins) const override {
    auto bytes = double(getByteSize(whole.getType()).value_or(0));
    return (double(joins) * kCallNanoseconds) +
           (0.2 * bytes * (joins > 1 ? 2 : 1));
  }
};
} // namespace

const TflmPlatform &tfl::getHostPlatform() {
  static const HostPlatform platform;
  return platform;
}

static KernelMemory getFixedMemory(StringRef code) {
  // A guess for kernels of the application's own.
  constexpr int64_t unknownBytes = 256;
  const TflmKernel *kernel = findTflmKernel(code);
  KernelMemory memory;
  memory.state = kernel && kernel->permanentBytes >= 0 ? kernel->permanentBytes
                                                       : unknownBytes;
  return memory;
}

KernelMemory HostPlatform::getMemory(const KernelCall &call) const {
  OperatorOp op = call.op;
  KernelMemory memory = getFixedMemory(op.getCode());
  Tensor weights = op.getInput(1);
  // Each output channel has a multiplier and a shift.
  auto perChannel = [&](int64_t axis) {
    return 2 * alignInArena(4 * call.getChannels(getDim(weights, axis)));
  };
  if (op.is({"CONV_2D", "TRANSPOSE_CONV"}) ||
      (op.is({"FULLY_CONNECTED"}) && countScales(weights) > 1))
    memory.prepared = perChannel(0);
  else if (op.is({"DEPTHWISE_CONV_2D"}))
    memory.prepared = perChannel(3);
  else if (op.is({"SOFTMAX"}) && isInteger(op.getInput(0), 16))
    memory.prepared = 2 * alignInArena(int64_t{2} * 513);
  else if (op.is({"RESHAPE"}) && !getCount(op.getOutput(0)))
    memory.prepared = 32;
  else if (op.is({"BATCH_MATMUL"}))
    memory.prepared =
        (op.getOptions().getInt("adj_x") ? getArenaBytes(op.getInput(0)) : 0) +
        (op.getOptions().getInt("adj_y") ? 0 : getArenaBytes(weights));
  memory.scratch = getReferenceScratch(op, traits.pointerBytes);
  return memory;
}

KernelMemory HostPlatform::getMemory(ArrayRef<Decoding> results) const {
  KernelMemory memory;
  memory.prepared = alignInArena(8 * int64_t(results.size()));
  for (const Decoding &result : results) {
    // A decoder that follows channels keeps their count and size as well.
    CodecInfo::Needs needs = getCodecInfo(result.codec).needs;
    memory.prepared += needs == CodecInfo::Needs::Nothing ? 64 : 80;
    if (needs == CodecInfo::Needs::ZeroPoints &&
        result.channels.getZeroPoints())
      memory.prepared += alignInArena(result.channels.getCount());
  }
  return memory;
}

KernelMemory HostPlatform::getConcatenationMemory() const {
  return getFixedMemory("CONCATENATION");
}

PermanentArena HostPlatform::addUp(const Inventory &inventory) const {
  PermanentArena arena;
  arena.bytes = kInterpreterBytes + (kSubgraphBytes * inventory.subgraphs) +
                (traits.tensorBytes * inventory.tensors) +
                inventory.variableBytes;
  int64_t borrowed = 0;
  for (const KernelMemory &kernel : inventory.kernels) {
    arena.bytes += getPermanentBytes(kernel);
    borrowed = std::max(borrowed, kernel.borrowed);
  }
  for (ValueRange list : {inventory.inputs, inventory.outputs}) {
    arena.bytes += alignInArena(8 * int64_t(list.size()));
    for (Value tensor : list)
      arena.bytes += getFullRecordBytes(tensor);
  }
  for (int64_t bytes : inventory.resources)
    arena.bytes += 48 + bytes;
  arena.bytes += (inventory.resources.empty() ? 0 : 16) +
                 (inventory.hasDecodes ? traits.realignmentBytes : 0);
  int64_t outputs = 0;
  for (Value tensor : inventory.outputs)
    outputs += getFullRecordBytes(tensor);
  arena.preparingBytes = 256 + std::max(borrowed, 2 * outputs);
  return arena;
}

SmallVector<int64_t, 2> tfl::getReferenceScratch(OperatorOp op,
                                                 int64_t pointerBytes) {
  Tensor input = op.getInput(0);
  Tensor second = op.getInput(1);
  Tensor output = op.getOutput(0);
  bool isQuantized = isInteger(output, 8) || isInteger(output, 16);

  if (op.is({"CONV_2D", "DEPTHWISE_CONV_2D", "FULLY_CONNECTED"}) &&
      isInteger(second, 4))
    return {getCount(second)};
  if (op.is({"UNIDIRECTIONAL_SEQUENCE_LSTM"}))
    return SmallVector<int64_t, 2>(4, getArenaBytes(op.getInput(19)));
  if (op.is({"SVDF"})) {
    int64_t filters = 4 * getDim(input, 0) * getDim(second, 0);
    if (!isQuantized)
      return {filters};
    return {filters, 4 * getCount(output)};
  }
  if (op.is({"TRANSPOSE_CONV"}) && isQuantized) {
    if (isInteger(output, 8))
      return {4 * getCount(output)};
    if (isInteger(op.getInput(3), 16))
      return {8 * getCount(op.getInput(3)), 8 * getCount(output)};
    return {8 * getCount(output)};
  }
  if (op.is({"MEAN", "SUM"}) && isQuantized)
    return {4 * getCount(output), 4 * getRank(input), 4 * getCount(second)};
  if (op.is({"MEAN", "SUM", "REDUCE_MAX", "REDUCE_MIN", "REDUCE_ALL"}))
    return {4 * getRank(input), 4 * getCount(second)};
  if (op.is({"MIRROR_PAD"}))
    return {4 * getRank(input), 4 * getRank(input)};
  if (op.is({"ADD_N"}))
    return {pointerBytes * int64_t(op.getInputs().size())};
  return {};
}

bool tfl::readsOnlyWhatItMoves(OperatorOp op) {
  return op.is({"EMBEDDING_LOOKUP", "GATHER", "GATHER_ND", "SHAPE", "SLICE",
                "STRIDED_SLICE"});
}

int64_t tfl::countTransposed(const KernelCall &call) {
  Fields options = call.op.getOptions();
  bool turnsRight = !options.getInt("adj_y") && !call.isConstant(1);
  return (options.getInt("adj_x") ? getCount(call.op.getInput(0)) : 0) +
         (turnsRight ? getCount(call.op.getInput(1)) : 0);
}

double HostPlatform::getTime(const KernelCall &call) const {
  OperatorOp op = call.op;
  Tensor input = op.getInput(0);
  Tensor weights = op.getInput(1);
  auto outputs = double(getCount(op.getOutput(0)));
  if (call.channels)
    outputs = outputs / double(getDim(weights, 0)) * double(call.channels);
  auto perRow = [](Tensor tensor, int64_t axis) {
    return double(getCount(tensor)) / double(getDim(tensor, axis));
  };

  // A multiply-accumulate takes about a nanosecond. A convolution also pays for
  // each filter position, which weighs more where there are few channels.
  double work = outputs;
  if (op.is({"CONV_2D"})) {
    work *= perRow(weights, 0) * (0.9 + (4.0 / double(getDim(weights, 3))));
  } else if (op.is({"DEPTHWISE_CONV_2D"})) {
    work *= perRow(weights, 3) * 4.5;
  } else if (op.is({"FULLY_CONNECTED"})) {
    work *= perRow(weights, 0) * 0.9;
  } else if (op.is({"TRANSPOSE_CONV"})) {
    work = double(getCount(op.getInput(2))) * perRow(weights, 3);
  } else if (op.is({"BATCH_MATMUL"}) && getRank(input) >= 2) {
    int64_t fromEnd = op.getOptions().getInt("adj_x") ? 2 : 1;
    work *= double(getDim(input, getRank(input) - fromEnd));
    // Next to the products, only a transposition that decoding adds matters.
    work += 2 * double(countTransposed(call) -
                       countTransposed(KernelCall::getPlain(op)));
  } else if (op.is({"SVDF"})) {
    work = double(getDim(input, 0)) *
           double(getCount(weights) + getCount(op.getInput(2)));
  } else if (op.is({"UNIDIRECTIONAL_SEQUENCE_LSTM"})) {
    work = 0;
    for (unsigned position = 1; position <= 8; ++position)
      work += 1.2 * perRow(input, 2) * double(getCount(op.getInput(position)));
  } else if (op.is({"CONCATENATION", "RESHAPE"})) {
    work *= 0.2;
  } else if (readsOnlyWhatItMoves(op)) {
    work *= 4;
  } else {
    work = 4 * std::max(outputs, double(getCount(input)));
  }
  return kCallNanoseconds + work;
}

double HostPlatform::getDecodeSurcharge(const Decoding &result,
                                        double /*perElement*/) const {
  // The flat rate of a LUT is that of the kernel's unrolled paths.
  bool isUnrolled = result.type.getElementType().isInteger(8) &&
                    result.width >= 2 && result.width <= 4 &&
                    result.channels.getAxis() == 0;
  return isUnrolled || !getCodecInfo(result.codec).indexesTables()
             ? 0
             : 2.5 * double(result.type.getNumElements());
}
