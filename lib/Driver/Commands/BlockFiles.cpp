//===- BlockFiles.cpp - Lossless compression of data files ----------------===//

#include "Commands/BlockFiles.h"

#include "Model/Output.h"
#include "Summary/Summarize.h"
#include "crimp/Codec/Internal/Blocks.h"
#include "crimp/Dialect/ExecuTorch/IR/ExecuTorch.h"
#include "crimp/Driver/Internal/Usage.h"
#include "crimp/Format/CArray/CArray.h"
#include "crimp/Host/Input.h"
#include "llvm/ADT/StringExtras.h"
#include "llvm/Support/ThreadPool.h"

#include <deque>

using namespace mlir;
using namespace crimp;
using runtime::BlockFile;
using runtime::BlockRecord;

/// Calls `make` on all threads, and `take` on this one, in order, until that
/// returns false. Only a few results wait at any time.
template <typename Make, typename Take>
static bool processInOrder(MLIRContext &context, size_t count, Make make,
                           Take take) {
  using Result = decltype(make(0));
  if (!context.isMultithreadingEnabled())
    return llvm::all_of(llvm::seq(count),
                        [&](size_t i) { return take(i, make(i)); });
  llvm::ThreadPoolTaskGroup tasks(context.getThreadPool());
  const size_t window = size_t{4} * context.getNumThreads();
  std::deque<std::shared_future<Result>> pending;
  for (size_t taken = 0; taken < count; ++taken, pending.pop_front()) {
    for (size_t i = taken + pending.size(); i < std::min(count, taken + window);
         ++i)
      pending.push_back(tasks.async([&make, i] { return make(i); }));
    if (!take(taken, pending.front().get()))
      return false;
  }
  return true;
}

template <typename T>
static void writeRecords(raw_ostream &os, ArrayRef<T> records) {
  os.write(reinterpret_cast<const char *>(records.data()),
           records.size() * sizeof(T));
}

static FloatSpan getSpan(const DataEntry &entry, const Model &file) {
  RankedTensorType type =
      entry.layout ? et::getTensorType(entry.layout.getContext(), entry.layout)
                   : nullptr;
  unsigned bits = type ? type.getElementTypeBitWidth() : 0;
  return {uint64_t(entry.bytes.data() - file.getBytes().data()),
          entry.bytes.size(), bits == 16 || bits == 32 ? bits / 8 : 0};
}

/// Returns whether every block decodes to what it was made from.
static bool writeBlocks(raw_ostream &os, const Model &input,
                        ArrayRef<FloatSpan> blocks,
                        std::vector<BlockRecord> &records,
                        const Progress &progress) {
  auto encode = [&](size_t index) -> std::optional<EncodedBlock> {
    EncodedBlock block = encodeBlock(input.getBytes(), blocks[index]);
    SmallVector<uint8_t, 0> decoded;
    decoded.resize_for_overwrite(blocks[index].size);
    if (!runtime::decodeBlock(block.record,
                              {block.stored.data(), block.stored.size()},
                              decoded.data()) ||
        ArrayRef(decoded) !=
            input.getBytes().slice(blocks[index].offset, decoded.size()))
      return std::nullopt;
    return block;
  };
  uint64_t offset = sizeof(runtime::kBlockFileMagic);
  auto write = [&](size_t index, const std::optional<EncodedBlock> &block) {
    if (!block)
      return false;
    records.push_back(block->record);
    records.back().storedOffset =
        std::exchange(offset, offset + block->stored.size());
    os << llvm::toStringRef(block->stored);
    progress("Compressing", index + 1, blocks.size());
    return true;
  };
  writeRecords<char>(os, runtime::kBlockFileMagic);
  if (!processInOrder(*input.getLoc().getContext(), blocks.size(), encode,
                      write))
    return false;
  runtime::BlockTrailer trailer{records.size(), uint64_t(input.size()), {}};
  llvm::copy(runtime::kBlockFileMagic, trailer.magic);
  writeRecords<BlockRecord>(os, records);
  writeRecords<runtime::BlockTrailer>(os, trailer);
  return true;
}

static CompressionSummary summarizeBlocks(const Model &input,
                                          const DataFile &data,
                                          ArrayRef<BlockRecord> records) {
  CompressionSummary summary;
  summary.target = "data";
  summary.strip = "none";
  summary.before = summarize(input);
  summary.after.format = "crimp";
  summary.after.slowdown.reset();
  const auto frame =
      int64_t(sizeof(runtime::kBlockFileMagic) + sizeof(runtime::BlockTrailer) +
              (records.size() * sizeof(BlockRecord)));
  int64_t stored = 0;
  for (const BlockRecord &record : records)
    stored += record.storedSize;
  summary.after.fileBytes = frame + stored;
  summary.after.parts = {{ByteKind::Weights, "blocks", stored},
                         {ByteKind::Structure, "records", frame}};

  // Tensors that share a block share its bytes by their sizes.
  auto findStored = [&](uint64_t offset) {
    const BlockRecord &record =
        *std::prev(llvm::partition_point(records, [&](const BlockRecord &r) {
          return r.plainOffset <= offset;
        }));
    return int64_t(
        record.storedOffset +
        ((offset - record.plainOffset) * record.storedSize / record.plainSize));
  };
  llvm::StringMap<int64_t> bytesOf;
  for (const DataEntry &entry : data.entries)
    if (FloatSpan span = getSpan(entry, input); span.size != 0)
      bytesOf[entry.key] =
          findStored(span.offset + span.size) - findStored(span.offset);
  summary.tensors = summary.before.tensors;
  for (TensorRow &row : summary.tensors) {
    if (int64_t bytes = bytesOf.lookup(row.name);
        bytes != 0 && bytes < row.storedBytes) {
      row.codec = "float";
      row.storedBytes = bytes;
    } else {
      row.skipped = "the float codec gains nothing";
    }
  }
  return summary;
}

static LogicalResult checkBlockOptions(const Model &input,
                                       const CompressOptions &options) {
  if (options.lossy || !options.target.empty() || !options.device.empty() ||
      !options.codecs.empty() || !options.spec.empty() ||
      !options.emitSpec.empty() || options.maxArena || options.maxSlowdown)
    return emitWrongUsage(input.getLoc())
           << "a data file is compressed only without loss, and has no target, "
              "codecs or arena to choose; to narrow its weights, give crimp "
              "its program, and this file with --data";
  if (Format::fromExtension(options.output) ||
      CArray::forOutput(options.output))
    return emitWrongUsage(input.getLoc())
           << "no reader of such files could load " << options.output
           << "; give -o a name that ends in .crimp";
  return success();
}

FailureOr<CompressionSummary> crimp::compressToBlocks(const Model &input,
                                                      CompressOptions options) {
  MLIRContext &context = *input.getLoc().getContext();
  if (options.output.empty())
    options.output = options.input + ".crimp";
  if (failed(checkBlockOptions(input, options)))
    return failure();
  DataFile data = getNamedData(input.getModule());
  std::vector<FloatSpan> tensors;
  for (const DataEntry &entry : data.entries)
    if (!entry.bytes.empty())
      tensors.push_back(getSpan(entry, input));

  OutputFiles files;
  std::vector<BlockRecord> records;
  bool isExact = false;
  if (failed(
          emitIfError(context, files.add(options.output, [&](raw_ostream &os) {
            isExact =
                writeBlocks(os, input, cutIntoBlocks(input.size(), tensors),
                            records, options.progress);
          }))))
    return failure();
  if (!isExact)
    return emitError(input.getLoc(), kResultDiffers);
  CompressionSummary summary = summarizeBlocks(input, data, records);
  summary.after.path = options.output;
  if (summary.after.fileBytes > options.maxSize.value_or(INT64_MAX))
    return emitError(input.getLoc()) << "--max-size=" << *options.maxSize
                                     << " is not met: without loss it takes "
                                     << summary.after.fileBytes << " bytes";
  if (failed(commitWithPage(files, options.html, summary, context)))
    return failure();
  return summary;
}

static runtime::Bytes getFileBytes(llvm::MemoryBufferRef file) {
  return {file.getBuffer().bytes_begin(), file.getBufferSize()};
}

bool crimp::isBlockFile(StringRef path) {
  if (!llvm::sys::fs::is_regular_file(path))
    return false;
  auto start = llvm::MemoryBuffer::getFileSlice(
      path, sizeof(runtime::kBlockFileMagic), 0);
  return start && BlockFile::hasMagic(getFileBytes(**start));
}

static StringRef describe(BlockFile::Fault fault) {
  static_assert(runtime::kMaxBlockBytes == size_t{256} << 10);
  if (fault == BlockFile::Fault::BlockTooLarge)
    return "a block stands for more than 256 KiB, which is the limit";
  return fault == BlockFile::Fault::CutShort
             ? "the file is cut short, or its end is damaged"
             : "its list of blocks is damaged";
}

static FailureOr<BlockFile> openBlockFile(llvm::MemoryBufferRef bytes,
                                          Location loc) {
  BlockFile file;
  if (file.open(getFileBytes(bytes)))
    return file;
  return emitError(loc) << describe(BlockFile::findFault(getFileBytes(bytes)))
                        << "; fetch it again";
}

/// Gives `take` the original's bytes, piece by piece, until that returns false.
static LogicalResult decodeBlockFile(const BlockFile &file, Location loc,
                                     function_ref<bool(StringRef)> take) {
  auto decode = [&](size_t index) {
    SmallVector<uint8_t, 0> plain;
    plain.resize_for_overwrite(file.getRecord(index).plainSize);
    if (!file.readBlock(index, plain.data()))
      plain.clear();
    return plain;
  };
  auto check = [&](size_t index, ArrayRef<uint8_t> plain) {
    if (!plain.empty())
      return take(llvm::toStringRef(plain));
    emitError(loc) << "block " << index << ", at byte "
                   << file.getRecord(index).storedOffset
                   << ", is damaged; fetch the file again";
    return false;
  };
  return success(
      processInOrder(*loc.getContext(), file.countBlocks(), decode, check));
}

LogicalResult crimp::decompressBlockFile(MLIRContext &context,
                                         llvm::MemoryBufferRef file,
                                         StringRef output) {
  Location loc =
      FileLineColLoc::get(&context, file.getBufferIdentifier(), 0, 0);
  FailureOr<BlockFile> blocks = openBlockFile(file, loc);
  if (failed(blocks))
    return failure();
  LogicalResult result = failure();
  auto write = [&](raw_ostream &os) {
    result = decodeBlockFile(*blocks, loc, [&](StringRef bytes) {
      os << bytes;
      return true;
    });
  };
  OutputFiles files;
  if (failed(emitIfError(context, files.add(output, write))) || failed(result))
    return failure();
  return emitIfError(context, files.commit());
}

LogicalResult crimp::verifyBlockFile(MLIRContext &context, StringRef path,
                                     StringRef original) {
  std::unique_ptr<llvm::MemoryBuffer> stored;
  std::unique_ptr<llvm::MemoryBuffer> plain;
  if (failed(emitIfError(context, readInput(path).moveInto(stored))) ||
      failed(emitIfError(context, readInput(original).moveInto(plain))))
    return failure();
  Location loc = FileLineColLoc::get(&context, path, 0, 0);
  FailureOr<BlockFile> blocks = openBlockFile(*stored, loc);
  if (failed(blocks))
    return failure();
  // A small file may stand for a huge one, so the first difference ends it.
  StringRef rest = plain->getBuffer();
  bool isSame = blocks->size() == rest.size();
  auto compare = [&](StringRef bytes) {
    return isSame = rest.consume_front(bytes);
  };
  const LogicalResult result =
      isSame ? decodeBlockFile(*blocks, loc, compare) : failure();
  if (!isSame)
    return emitError(loc) << "it does not hold the bytes of " << original;
  return result;
}
