//===- Blocks.cpp - The blocks of a compressed file -----------------------===//

#include "crimp/Codec/Internal/Blocks.h"

#include "crimp/Codec/Float.h"
#include "llvm/ADT/STLExtras.h"

using namespace crimp;
using llvm::ArrayRef;

/// A smaller tensor would not repay a record and a code of its own.
constexpr uint64_t kLeastOwnBlock = 4096;

std::vector<FloatSpan> crimp::cutIntoBlocks(uint64_t fileSize,
                                            std::vector<FloatSpan> tensors) {
  llvm::stable_sort(
      tensors, [](FloatSpan a, FloatSpan b) { return a.offset < b.offset; });
  std::vector<FloatSpan> blocks;
  uint64_t done = 0;
  auto coverUpTo = [&](uint64_t end, unsigned elementSize) {
    for (; done < end; done += blocks.back().size) {
      uint64_t size = std::min<uint64_t>(end - done, runtime::kMaxBlockBytes);
      // A few odd bytes get a block of their own.
      if (uint64_t unit = elementSize ? elementSize : 4; size > unit)
        size -= size % unit;
      blocks.push_back({done, size, elementSize});
    }
  };
  for (auto [index, tensor] : llvm::enumerate(tensors)) {
    if (tensor.offset < done || (tensor.size < kLeastOwnBlock && index != 0))
      continue;
    coverUpTo(tensor.offset, 0);
    coverUpTo(tensor.offset + tensor.size, tensor.elementSize);
  }
  coverUpTo(fileSize, 0);
  return blocks;
}

static TensorView viewAsFloats(ArrayRef<uint8_t> bytes, size_t elementSize) {
  return {bytes, {bytes.size() / elementSize, elementSize, 1, 0, {}}};
}

/// A delegate's weights have no type in their file, so a sample decides.
static unsigned guessElementSize(ArrayRef<uint8_t> bytes) {
  ArrayRef<uint8_t> sample = bytes.take_front(16384);
  return getFloatSize(viewAsFloats(sample, 4)).total() <=
                 getFloatSize(viewAsFloats(sample, 2)).total()
             ? 4
             : 2;
}

EncodedBlock crimp::encodeBlock(ArrayRef<uint8_t> file, FloatSpan block) {
  ArrayRef<uint8_t> plain = file.slice(block.offset, block.size);
  EncodedBlock result;
  runtime::BlockRecord &record = result.record;
  record.plainOffset = block.offset;
  record.plainSize = block.size;
  record.checksum =
      runtime::getBlockChecksum({plain.data(), plain.size()}, block.offset);
  if (block.size % (block.elementSize ? block.elementSize : 4) == 0) {
    unsigned size =
        block.elementSize ? block.elementSize : guessElementSize(plain);
    Encoded encoded = encodeFloat(viewAsFloats(plain, size));
    if (encoded.ancillary.size() + encoded.stream.size() < plain.size()) {
      record.elementSize = size;
      record.ancillarySize = encoded.ancillary.size();
      result.stored = std::move(encoded.ancillary);
      llvm::append_range(result.stored, encoded.stream);
    }
  }
  if (record.elementSize == 0)
    result.stored = plain;
  record.storedSize = result.stored.size();
  return result;
}
