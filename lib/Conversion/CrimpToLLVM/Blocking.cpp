//===- Blocking.cpp - The sizes of the blocks of a product ----------------===//

#include "Products.h"

#include "mlir/IR/Matchers.h"

using namespace mlir;
using namespace crimp;

/// With their operands, so many vectors of sums fill 16 registers.
constexpr int64_t kMostRows = 5;
constexpr int64_t kVectorsPerRow = 2;
/// A tile of weights is read once for each block of pixels, from the cache.
constexpr int64_t kLargestTileBytes = 256 << 10;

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
  blocking.width = kVectorsPerRow * blocking.lanes;
  if (!input.isInteger(8) || !weight.isInteger(8) || !sum.isInteger(32))
    return;

  // Less its zero point, a byte needs nine bits.
  blocking.windowType = IntegerType::get(sum.getContext(), 16);
  Value weightZero = op.getZeroPoint(1);
  if (processor.dot == DotProduct::X86) {
    blocking.group = 2;
    blocking.lanes = processor.vectorBits >= 256 ? 8 : 4;
    blocking.width = kVectorsPerRow * blocking.lanes;
  } else if (processor.dot == DotProduct::AArch64 &&
             (!weightZero || matchPattern(weightZero, m_Zero()))) {
    blocking.group = blocking.lanes = 4;
    // It has twice the registers.
    blocking.width = 2 * kVectorsPerRow * blocking.lanes;
    blocking.windowType = input;
  } else {
    return;
  }
  blocking.dot = processor.dot;
}

Blocking Blocking::choose(const WindowedOp &op,
                          const TileAndFusePassOptions &processor,
                          int64_t scratchBytes, bool holdsWeights) {
  Blocking blocking;
  chooseInstructions(blocking, op, processor);
  blocking.depth = llvm::alignTo(op.count(op.windowLoops), blocking.group);
  int64_t &rows = blocking.rows, &width = blocking.width;
  int64_t pixels = op.count(op.pixelLoops), channels = op.getChannels();
  rows = std::min(pixels, processor.vectorBits == 0 ? 2 : kMostRows);
  width = std::min(width, channels);

  int64_t rowBytes = blocking.depth * getElementBytes(blocking.windowType);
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
