//===- BlockFile.h - A compressed file, read anywhere -----------*- C++ -*-===//
//
// What `crimp compress` makes of a data file. docs/formats.md describes it in
// prose. Freestanding, as the decoders are.
//
//===----------------------------------------------------------------------===//

#ifndef CRIMP_RUNTIME_BLOCKFILE_H
#define CRIMP_RUNTIME_BLOCKFILE_H

#include "crimp/Runtime/Decode.h"

namespace crimp::runtime {

/// Opens and closes the file. Its last character is the version.
constexpr char kBlockFileMagic[8] = {'c', 'r', 'i', 'm', 'p', 'B', 'F', '1'};
/// The most bytes that a block decodes to.
constexpr size_t kMaxBlockBytes = size_t{256} * 1024;

struct BlockRecord {
  uint64_t plainOffset;
  uint64_t storedOffset;
  uint32_t plainSize;
  /// The ancillary data of the float codec, and then its stream.
  uint32_t storedSize;
  /// Of the plain bytes, with the low half of `plainOffset` as the seed.
  uint32_t checksum;
  uint16_t ancillarySize;
  /// 2 or 4; or 0 if the bytes are stored as they are.
  uint16_t elementSize;
};

/// Follows the records, which follow the blocks.
struct BlockTrailer {
  uint64_t blockCount;
  uint64_t plainSize;
  char magic[8];
};

uint32_t getBlockChecksum(Bytes plain, uint64_t plainOffset);
/// Fills `record.plainSize` bytes, and returns whether they are the right ones.
bool decodeBlock(const BlockRecord &record, Bytes stored, uint8_t *output);

/// Refers to the file's bytes. Any number of threads may read at once.
class BlockFile {
public:
  static bool hasMagic(Bytes file);
  enum class Fault : uint8_t { None, CutShort, BlockTooLarge, Damaged };
  /// Checks every record, and decodes nothing.
  static Fault findFault(Bytes file);
  /// Fails on any fault. The file then counts as empty.
  bool open(Bytes file);

  /// Of the original file.
  uint64_t size() const { return plainSize; }
  size_t countBlocks() const { return blockCount; }
  BlockRecord getRecord(size_t index) const;
  bool readBlock(size_t index, uint8_t *output) const;
  /// Reads any range of the original. `scratch` holds `kMaxBlockBytes`, for
  /// blocks of which only a part is wanted.
  bool read(uint64_t offset, size_t count, uint8_t *output,
            uint8_t *scratch) const;

private:
  const uint8_t *start = nullptr;
  const uint8_t *records = nullptr;
  size_t blockCount = 0;
  uint64_t plainSize = 0;
};

} // namespace crimp::runtime

#endif // CRIMP_RUNTIME_BLOCKFILE_H
