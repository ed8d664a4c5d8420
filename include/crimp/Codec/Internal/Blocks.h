//===- Blocks.h - The blocks of a compressed file ---------------*- C++ -*-===//

#ifndef CRIMP_CODEC_INTERNAL_BLOCKS_H
#define CRIMP_CODEC_INTERNAL_BLOCKS_H

#include "crimp/Codec/Codec.h"
#include "crimp/Runtime/BlockFile.h"

namespace crimp {

/// Bytes of a file that hold floats of one size; 0 if that is unknown.
struct FloatSpan {
  uint64_t offset = 0;
  uint64_t size = 0;
  unsigned elementSize = 0;
};

/// Blocks that cover a file. Each of `tensors` but the small ones starts a new
/// one, since it has its own statistics.
std::vector<FloatSpan> cutIntoBlocks(uint64_t fileSize,
                                     std::vector<FloatSpan> tensors);

struct EncodedBlock {
  /// Complete but for `storedOffset`.
  runtime::BlockRecord record = {};
  std::vector<uint8_t> stored;
};

EncodedBlock encodeBlock(llvm::ArrayRef<uint8_t> file, FloatSpan block);

} // namespace crimp

#endif // CRIMP_CODEC_INTERNAL_BLOCKS_H
