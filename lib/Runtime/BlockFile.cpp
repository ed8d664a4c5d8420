//===- BlockFile.cpp - A compressed file, read anywhere -------------------===//

#include "crimp/Runtime/BlockFile.h"

#include "Decoders.h"
#include "crimp/Runtime/Manifest.h"

using namespace crimp;
using namespace crimp::runtime;

static_assert(sizeof(BlockRecord) == 32 && sizeof(BlockTrailer) == 24);

uint32_t runtime::getBlockChecksum(Bytes plain, uint64_t plainOffset) {
  return hash(plain, uint32_t(plainOffset));
}

bool runtime::decodeBlock(const BlockRecord &record, Bytes stored,
                          uint8_t *output) {
  if (record.elementSize == 0) {
    __builtin_memcpy(output, stored.data, record.plainSize);
  } else {
    TensorLayout layout;
    layout.elementSize = record.elementSize;
    layout.elementCount = record.plainSize / record.elementSize;
    if (decode({stored.data + record.ancillarySize,
                stored.size - record.ancillarySize},
               {stored.data, record.ancillarySize}, layout,
               output) != DecodeStatus::Ok)
      return false;
  }
  return getBlockChecksum({output, record.plainSize}, record.plainOffset) ==
         record.checksum;
}

static bool isMagic(const uint8_t *bytes) {
  return load<uint64_t>(bytes, 0) ==
         load<uint64_t>(reinterpret_cast<const uint8_t *>(kBlockFileMagic), 0);
}

bool BlockFile::hasMagic(Bytes file) {
  return file.size >= sizeof(kBlockFileMagic) && isMagic(file.data);
}

static bool isSound(const BlockRecord &record) {
  if (record.plainSize == 0)
    return false;
  if (record.elementSize == 0)
    return record.storedSize == record.plainSize && record.ancillarySize == 0;
  return (record.elementSize == 2 || record.elementSize == 4) &&
         record.plainSize % record.elementSize == 0 &&
         record.ancillarySize <= record.storedSize;
}

static BlockTrailer getTrailer(Bytes file) {
  return load<BlockTrailer>(file.data + file.size - sizeof(BlockTrailer), 0);
}

static const uint8_t *findRecords(Bytes file, size_t count) {
  return file.data + file.size - sizeof(BlockTrailer) -
         (count * sizeof(BlockRecord));
}

BlockFile::Fault BlockFile::findFault(Bytes file) {
  constexpr size_t frame = sizeof(kBlockFileMagic) + sizeof(BlockTrailer);
  if (file.size < frame || !hasMagic(file) ||
      !isMagic(file.data + file.size - sizeof(kBlockFileMagic)))
    return Fault::CutShort;
  const BlockTrailer trailer = getTrailer(file);
  if (trailer.blockCount > (file.size - frame) / sizeof(BlockRecord))
    return Fault::Damaged;
  const auto count = size_t(trailer.blockCount);
  const uint8_t *first = findRecords(file, count);

  // The blocks leave no gap, in either file.
  uint64_t plain = 0;
  uint64_t stored = sizeof(kBlockFileMagic);
  for (size_t i = 0; i < count; ++i) {
    auto record = load<BlockRecord>(first, i);
    if (record.plainOffset != plain || record.storedOffset != stored ||
        !isSound(record))
      return Fault::Damaged;
    if (record.plainSize > kMaxBlockBytes)
      return Fault::BlockTooLarge;
    plain += record.plainSize;
    stored += record.storedSize;
  }
  return plain == trailer.plainSize && stored == uint64_t(first - file.data)
             ? Fault::None
             : Fault::Damaged;
}

bool BlockFile::open(Bytes file) {
  *this = {};
  if (findFault(file) != Fault::None)
    return false;
  const BlockTrailer trailer = getTrailer(file);
  start = file.data;
  blockCount = size_t(trailer.blockCount);
  records = findRecords(file, blockCount);
  plainSize = trailer.plainSize;
  return true;
}

BlockRecord BlockFile::getRecord(size_t index) const {
  return load<BlockRecord>(records, index);
}

bool BlockFile::readBlock(size_t index, uint8_t *output) const {
  BlockRecord record = getRecord(index);
  return decodeBlock(record, {start + record.storedOffset, record.storedSize},
                     output);
}

bool BlockFile::read(uint64_t offset, size_t count, uint8_t *output,
                     uint8_t *scratch) const {
  if (offset > plainSize || count > plainSize - offset)
    return false;
  size_t index = 0;
  for (size_t past = blockCount; past - index > 1;) {
    size_t middle = index + ((past - index) / 2);
    (getRecord(middle).plainOffset <= offset ? index : past) = middle;
  }
  for (; count != 0; ++index) {
    BlockRecord record = getRecord(index);
    const auto skipped = size_t(offset - record.plainOffset);
    const size_t left = record.plainSize - skipped;
    const size_t taken = left < count ? left : count;
    const bool isWhole = taken == record.plainSize;
    if (!readBlock(index, isWhole ? output : scratch))
      return false;
    if (!isWhole)
      __builtin_memcpy(output, scratch + skipped, taken);
    offset += taken;
    output += taken;
    count -= taken;
  }
  return true;
}
