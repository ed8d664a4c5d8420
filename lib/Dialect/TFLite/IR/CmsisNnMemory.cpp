//===- CmsisNnMemory.cpp - What each kernel allocates on 32 bits ----------===//

#include "CmsisNn.h"
#include "CmsisNnPaths.h"
#include "KernelCosts.h"
#include "crimp/Codec/Internal/CodecInfo.h"

using namespace mlir;
using namespace crimp;
using namespace crimp::tfl;

static KernelMemory getFixedCmsisMemory(StringRef code) {
  struct Row {
    llvm::StringLiteral code;
    int64_t options;
    int64_t alignment;
    int64_t state;
  };
  static constexpr Row rows[] = {
#define CMSIS_NN_KERNEL(...) {__VA_ARGS__},
#include "CmsisNnKernels.def"
#undef CMSIS_NN_KERNEL
  };
  // A guess for kernels of the application's own.
  constexpr int64_t unknownBytes = 256;
  const Row *found = llvm::partition_point(
      rows, [&](const Row &row) { return row.code < code; });
  if (found == std::end(rows) || found->code != code)
    return {0, 1, unknownBytes};
  return {found->options, found->alignment, found->state};
}

/// A product that cannot overflow.
static int64_t multiply(std::initializer_list<int64_t> factors) {
  uint64_t product = 1;
  for (int64_t factor : factors)
    product = llvm::SaturatingMultiply<uint64_t>(product, factor);
  return int64_t(std::min<uint64_t>(product, kTooManyBytes));
}

static int64_t roundUp(int64_t count, int64_t step) {
  return int64_t(llvm::alignTo(count, step));
}

static int64_t getShapeBytes(Tensor tensor) {
  return 4 + (4 * getRank(tensor));
}

namespace {
/// Does the allocations of one kernel's Prepare.
class Preparer {
public:
  Preparer(const KernelCall &call, bool hasHelium)
      : call(call), op(call.op), hasHelium(hasHelium), input(op.getInput(0)),
        weights(op.getInput(1)), output(op.getOutput(0)),
        isInt8(isInteger(output, 8)),
        isQuantized(isInt8 || isInteger(output, 16)),
        memory(getFixedCmsisMemory(op.getCode())) {}

  KernelMemory run() &&;

private:
  void keep(int64_t bytes, int64_t copies = 1) {
    memory.prepared += copies * alignInArena(bytes);
  }
  void request(int64_t bytes) {
    if (bytes > 0)
      memory.scratch.push_back(bytes);
  }

  int64_t getColumnBytes(const Sweep &sweep) const;
  int64_t getConvolutionScratch(const Sweep &sweep) const;
  int64_t getDepthwiseScratch(const Sweep &sweep) const;
  void prepareConvolution();
  void prepareDense();
  void prepareTransposeConv();
  void prepareBatchMatmul();
  void prepareReference();

  const KernelCall &call;
  OperatorOp op;
  bool hasHelium;
  Tensor input;
  Tensor weights;
  Tensor output;
  bool isInt8;
  bool isQuantized;
  KernelMemory memory;
};
} // namespace

/// The patches of input that an int8 convolution unfolds at once.
int64_t Preparer::getColumnBytes(const Sweep &sweep) const {
  return 4 * roundUp(multiply({sweep.inChannels, sweep.getTaps()}),
                     hasHelium ? 16 : 4);
}

int64_t Preparer::getConvolutionScratch(const Sweep &sweep) const {
  if (!isInt8) {
    int64_t depth = multiply({sweep.inChannels, sweep.getTaps()});
    return hasHelium ? 8 * roundUp(depth, 8) : 4 * depth;
  }
  if (sweep.isPointwise())
    return 0;
  auto ends = sweep.getRowEnds();
  if (!hasHelium || !ends)
    return getColumnBytes(sweep);
  // It copies only the padded ends of the row.
  const Sweep::Axis &axis = sweep.columns;
  int64_t right = axis.getOverhang() % 2 ? ends->second : axis.getPadding();
  return multiply(
      {sweep.inChannels, axis.taps + std::max(axis.getPadding(), right - 1)});
}

int64_t Preparer::getDepthwiseScratch(const Sweep &sweep) const {
  bool isPacked = isInteger(weights, 4);
  int64_t filter = multiply({sweep.channels, sweep.getTaps()});
  if (isInt8 && hasHelium && !isPacked && sweep.hasOneInput())
    return getConvolutionScratch(sweep) + filter;
  if (!isInt8 || !sweep.isOneToOne())
    return 0;
  // Four pixels of a block of 124 channels.
  if (hasHelium)
    return sweep.getTaps() * 4 * 124;
  return !isPacked && sweep.isThreeByThree() ? 0 : 2 * filter;
}

void Preparer::prepareConvolution() {
  if (!isQuantized)
    return;
  Sweep sweep(call);
  keep(4 * sweep.channels, 2);
  request(op.is({"CONV_2D"}) ? getConvolutionScratch(sweep)
                             : getDepthwiseScratch(sweep));
}

void Preparer::prepareDense() {
  int64_t perChannel = 4 * call.getChannels(getDim(weights, 0));
  bool hasScales = isQuantized && countScales(weights) > 1;
  if (hasScales)
    keep(perChannel, 2);
  if (!isInt8 || !isInteger(weights, 8))
    return;
  // A convolution needs a multiplier and a shift for each channel. Helium needs
  // the sums of the rows, which Prepare can take only of constants.
  if (runsAsConvolution(op))
    request(hasScales ? 0 : 2 * perChannel);
  else if (hasHelium && call.isConstant(1) && call.isConstant(2))
    keep(perChannel);
  else if (hasHelium)
    request(perChannel);
}

void Preparer::prepareTransposeConv() {
  Sweep sweep(call);
  keep(4 * sweep.channels, 2);
  if (!isInt8) {
    memory.scratch = getReferenceScratch(op, 4);
  } else if (reversesFilter(op)) {
    memory.scratch = {getColumnBytes(sweep), getCount(weights)};
  } else {
    // The library takes the rows' stride for the columns too.
    int64_t width = ((sweep.columns.input - 1) * sweep.columns.stride) +
                    std::max(sweep.columns.taps, sweep.rows.stride);
    int64_t height = std::max(sweep.rows.taps, sweep.rows.stride);
    memory.scratch = {multiply({4, sweep.channels, width, height}), 0};
  }
}

void Preparer::prepareBatchMatmul() {
  auto keepTransposed = [&](Tensor tensor) {
    keep(12);
    keep(getShapeBytes(tensor));
    keep(getArenaBytes(tensor));
  };
  if (op.getOptions().getInt("adj_x"))
    keepTransposed(input);
  if (!op.getOptions().getInt("adj_y"))
    keepTransposed(weights);
  keep(getShapeBytes(output));
  keep(isQuantized ? 28 : 0);
  request(hasHelium && isInt8 ? 4 * getDim(output, -1) : 0);
}

/// The kernels that CMSIS-NN does not replace.
void Preparer::prepareReference() {
  memory.scratch = getReferenceScratch(op, 4);
  if (op.is({"DEPTH_TO_SPACE", "EMBEDDING_LOOKUP", "GATHER", "GATHER_ND",
             "L2_POOL_2D", "SPACE_TO_DEPTH"}) ||
      (op.is({"RESHAPE"}) && !getCount(output)))
    keep(getShapeBytes(output));
  if (op.is({"EMBEDDING_LOOKUP"}))
    keep(8);
  else if (op.is({"LOG_SOFTMAX"}) && isQuantized)
    keep(28);
  else if (op.is({"ADD_N", "CUMSUM"}) && isQuantized)
    keep(40);
}

KernelMemory Preparer::run() && {
  if (op.is({"CONV_2D", "DEPTHWISE_CONV_2D"})) {
    prepareConvolution();
  } else if (op.is({"FULLY_CONNECTED"})) {
    prepareDense();
  } else if (op.is({"TRANSPOSE_CONV"})) {
    prepareTransposeConv();
  } else if (op.is({"BATCH_MATMUL"})) {
    prepareBatchMatmul();
  } else if (op.is({"AVERAGE_POOL_2D"})) {
    request(isQuantized && !hasHelium ? 4 * getDim(output, 3) : 0);
  } else if (op.is({"SOFTMAX"})) {
    keep(isInteger(input, 16) ? 2 * 513 : 0, 2);
  } else if (op.is({"SVDF"})) {
    keep(isQuantized && hasHelium ? 4 * getDim(weights, 0) : 0);
    memory.scratch = getReferenceScratch(op, 4);
  } else if (op.is({"UNIDIRECTIONAL_SEQUENCE_LSTM"})) {
    // An effective bias for each of its eight matrices.
    keep(isQuantized ? getDim(op.getInput(2), 0) * (isInt8 ? 4 : 8) : 0, 8);
    memory.scratch.assign(isQuantized ? 3 : 4, getArenaBytes(op.getInput(19)));
  } else {
    prepareReference();
  }
  return std::move(memory);
}

KernelMemory CmsisNnPlatform::getMemory(const KernelCall &call) const {
  return Preparer(call, hasHelium).run();
}

KernelMemory CmsisNnPlatform::getMemory(ArrayRef<Decoding> results) const {
  KernelMemory memory;
  memory.prepared = alignInArena(4 * int64_t(results.size()));
  for (const Decoding &result : results) {
    CodecInfo::Needs needs = getCodecInfo(result.codec).needs;
    memory.prepared += needs == CodecInfo::Needs::Nothing ? 32 : 48;
    if (needs == CodecInfo::Needs::ZeroPoints &&
        result.channels.getCount() > 1 && result.channels.getZeroPoints())
      memory.prepared += alignInArena(result.channels.getCount());
  }
  return memory;
}

KernelMemory CmsisNnPlatform::getConcatenationMemory() const {
  return getFixedCmsisMemory("CONCATENATION");
}
