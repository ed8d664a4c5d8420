//===- BlockReader.cpp - Compressed data files ----------------------------===//

#include "ModelReaders.h"
#include "crimp/Codec/Internal/Blocks.h"
#include "crimp/Driver/Commands.h"
#include "crimp/Driver/Formats.h"
#include "crimp/Runtime/Manifest.h"
#include "llvm/ADT/StringExtras.h"

using namespace mlir;
using namespace crimp;
using fuzz::require;
using runtime::BlockFile;
using runtime::BlockRecord;
using runtime::BlockTrailer;

/// A few bytes can stand for a whole block, which costs time and adds no path.
constexpr uint64_t kLargestOriginal = 2 * runtime::kMaxBlockBytes;

/// `bytes` with the offsets, totals and checksums that its blocks call for,
/// which a fuzzer could not guess. The last block takes the bytes that are
/// left.
static std::vector<uint8_t> renewRecords(StringRef bytes) {
  std::vector<uint8_t> file = llvm::arrayRefFromStringRef(bytes);
  BlockTrailer trailer = {};
  uint64_t stored = sizeof(runtime::kBlockFileMagic);
  if (file.size() < stored + sizeof(trailer))
    return file;
  const size_t end = file.size() - sizeof(trailer);
  std::memcpy(&trailer, &file[end], sizeof(trailer));
  if (trailer.blockCount > (end - stored) / sizeof(BlockRecord))
    return file;
  const size_t first = end - (trailer.blockCount * sizeof(BlockRecord));

  trailer.plainSize = 0;
  for (size_t place = first; place < end; place += sizeof(BlockRecord)) {
    BlockRecord record = {};
    std::memcpy(&record, &file[place], sizeof(record));
    if (record.storedSize > first - stored || place + sizeof(record) == end)
      record.storedSize = first - stored;
    if (record.elementSize == 0)
      record.plainSize = record.storedSize;
    record.storedOffset = std::exchange(stored, stored + record.storedSize);
    record.plainOffset =
        std::exchange(trailer.plainSize, trailer.plainSize + record.plainSize);
    std::memcpy(&file[place], &record, sizeof(record));
  }
  std::memcpy(&file[end], &trailer, sizeof(trailer));

  BlockFile blocks;
  if (!blocks.open({file.data(), file.size()}) ||
      blocks.size() > kLargestOriginal)
    return file;
  for (size_t index = 0; index < blocks.countBlocks(); ++index) {
    BlockRecord record = blocks.getRecord(index);
    // Each is a block of its own, whose ends a sanitizer guards.
    std::vector<uint8_t> own =
        ArrayRef(file).slice(record.storedOffset, record.storedSize);
    std::vector<uint8_t> plain(record.plainSize);
    runtime::decodeBlock(record, {own.data(), own.size()}, plain.data());
    record.checksum = runtime::getBlockChecksum({plain.data(), plain.size()},
                                                record.plainOffset);
    std::memcpy(&file[first + (index * sizeof(record))], &record,
                sizeof(record));
  }
  return file;
}

/// As ExecuTorch's loader reads: any range, which may start or end in a block.
static void readRanges(const BlockFile &file, ArrayRef<uint8_t> original) {
  static std::vector<uint8_t> scratch(runtime::kMaxBlockBytes);
  const size_t size = original.size();
  const size_t start = runtime::hash({original.data(), size}, 0) % (size + 1);
  std::vector<uint8_t> part((size - start + 1) / 2);
  require(file.read(start, part.size(), part.data(), scratch.data()) &&
              ArrayRef(part) == original.slice(start, part.size()),
          "a range has the bytes of the whole");
  require(!file.read(start, size - start + 1, nullptr, nullptr),
          "nothing is read past the end");
}

static void encodeAgain(ArrayRef<uint8_t> original, const BlockRecord &like) {
  EncodedBlock block = encodeBlock(
      original, {like.plainOffset, like.plainSize, like.elementSize});
  std::vector<uint8_t> plain(like.plainSize);
  require(runtime::decodeBlock(block.record,
                               {block.stored.data(), block.stored.size()},
                               plain.data()) &&
              ArrayRef(plain) == original.slice(like.plainOffset, plain.size()),
          "a block is read as it was written");
}

static bool restore(MLIRContext &context, ArrayRef<uint8_t> bytes) {
  BlockFile file;
  const bool isOpen = file.open({bytes.data(), bytes.size()});
  if (file.size() > kLargestOriginal)
    return false;
  // Whole blocks need no scratch.
  std::vector<uint8_t> original(file.size());
  const bool isWhole =
      isOpen && file.read(0, original.size(), original.data(), nullptr);

  const fuzz::MemoryFile input(llvm::toStringRef(bytes)), output;
  require(succeeded(decompress(context, input.getPath(), output.getPath())) ==
              isWhole,
          "the command restores what the runtime reads, and no more");
  if (!isWhole)
    return false;
  require(output.read() == llvm::toStringRef(original) &&
              succeeded(verify(context, input.getPath(), output.getPath())),
          "the command and the runtime give the same bytes");
  readRanges(file, original);
  if (file.countBlocks() != 0)
    encodeAgain(original, file.getRecord(0));
  return true;
}

/// A plain data file is compressed first.
bool fuzz::readBlockFile(StringRef bytes) {
  if (!BlockFile::hasMagic({bytes.bytes_begin(), bytes.size()})) {
    const Format *format = Format::fromContents(bytes);
    return format && format->kind == Format::Data &&
           readAs(format->name, bytes);
  }
  QuietContext context;
  return restore(context, llvm::arrayRefFromStringRef(bytes)) ||
         restore(context, renewRecords(bytes));
}
