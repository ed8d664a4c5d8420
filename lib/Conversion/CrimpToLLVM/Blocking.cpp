//===- Blocking.cpp - The sizes of the blocks of a product ----------------===//

#include "Products.h"

#include "mlir/IR/Matchers.h"

using namespace mlir;
using namespace crimp;

/// The vectors of sums that leave room for their operands in 16 registers.
constexpr int64_t kSumVectors = 10;
constexpr int64_t kVectorsPerRow = 2;
constexpr int64_t kMostRows = 8;
/// A tile of weights is read once for each block of pixels, from the cache.
constexpr int64_t kLargestTileBytes = 256 << 10;

static bool has32Registers(const TileAndFusePassOptions &processor) {
  return processor.vectorBits >= 512 || processor.dot == DotProduct::AArch64;
}

static void chooseInstructions(Blocking &blocking, const WindowedOp &op,
                               const TileAndFusePassOptions &processor) {
  Type input = getElementTypeOrSelf(op.source);
  Type weight = getElementTypeOrSelf(op.getWeights().get());
  Type sum = getElementTypeOrSelf(op.getInit());
  blocking.windowType = sum;
  if (!llvm::all_of(std::array{input, weight, sum}, fitsVector))
    return;
  blocking.lanes =
      std::max<int64_t>(processor.vectorBits / sum.getIntOrFloatBitWidth(), 1);
  blocking.width =
      (has32Registers(processor) ? 2 : 1) * kVectorsPerRow * blocking.lanes;
  if (!input.isInteger(8) || !weight.isInteger(8) || !sum.isInteger(32))
    return;

  blocking.dot = processor.dot;
  // Less its zero point, a byte needs nine bits.
  if (Value zero = op.getZeroPoint(1);
      blocking.multipliesBytes() && zero && !matchPattern(zero, m_Zero()))
    blocking.dot =
        processor.dot == DotProduct::Vnni ? DotProduct::X86 : DotProduct::None;
  blocking.windowType =
      IntegerType::get(sum.getContext(), blocking.multipliesBytes() ? 8 : 16);
  if (blocking.dot != DotProduct::None)
    blocking.group = 32 / blocking.windowType.getIntOrFloatBitWidth();
}

static int64_t getMostRows(const Blocking &blocking,
                           const TileAndFusePassOptions &processor) {
  if (processor.vectorBits == 0)
    return 2;
  int64_t vectors = (has32Registers(processor) ? 2 : 1) * kSumVectors;
  return std::min(vectors /
                      llvm::divideCeilSigned(blocking.width, blocking.lanes),
                  kMostRows);
}

Blocking Blocking::choose(const WindowedOp &op,
                          const TileAndFusePassOptions &processor,
                          int64_t scratchBytes, bool holdsWeights) {
  Blocking blocking;
  chooseInstructions(blocking, op, processor);
  blocking.depth = llvm::alignTo(op.count(op.windowLoops), blocking.group);
  int64_t &rows = blocking.rows, &width = blocking.width;
  int64_t pixels = op.count(op.pixelLoops), channels = op.getChannels();
  width = std::min(width, channels);
  rows = std::min(pixels, getMostRows(blocking, processor));

  blocking.copiesWindows =
      !blocking.windowType.isFloat() ||
      blocking.windowType != getElementTypeOrSelf(op.source) || op.pad ||
      !op.walksChannels() || op.ranges[op.windowLoops.back()] != blocking.depth;
  int64_t rowBytes = 0;
  if (blocking.copiesWindows)
    rowBytes = blocking.depth * getElementBytes(blocking.windowType);
  int64_t channelBytes =
      blocking.depth * getElementBytes(op.getWeights().get().getType());
  int64_t heldBytes = holdsWeights ? channelBytes : 0;
  while ((rows * rowBytes) + (width * heldBytes) > scratchBytes) {
    if (width > 1 && (rows == 1 || width * heldBytes > rows * rowBytes) &&
        holdsWeights)
      width = int64_t(llvm::bit_floor(uint64_t(width - 1)));
    else if (rows > 1)
      --rows;
    else
      break;
  }
  // The last block of pixels overlaps the one before, by as little as it can.
  rows = llvm::divideCeilSigned(pixels, llvm::divideCeilSigned(pixels, rows));

  int64_t room = kLargestTileBytes;
  if (holdsWeights)
    room = std::min(room, scratchBytes - (rows * rowBytes));
  int64_t blocks = channels / width;
  int64_t blocksPerTile =
      std::clamp<int64_t>(room / (width * channelBytes), 1, blocks);
  while (blocks % blocksPerTile != 0)
    --blocksPerTile;
  blocking.tile = blocksPerTile * width;
  return blocking;
}
