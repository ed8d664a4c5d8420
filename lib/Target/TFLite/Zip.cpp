//===- Zip.cpp - A zip archive appended to a model ------------------------===//

#include "Zip.h"

#include "llvm/ADT/StringExtras.h"
#include "llvm/Support/Endian.h"

using namespace llvm;
using namespace crimp::tfl;
using support::endian::read16le;
using support::endian::read32le;

constexpr size_t kEndRecordSize = 22;
constexpr size_t kEntrySize = 46;

namespace {
struct Directory {
  uint64_t start = 0;
  /// The places of all offsets. The first is that of the directory itself.
  std::vector<size_t> offsetFields;
};
} // namespace

static std::optional<size_t> findEndRecord(ArrayRef<uint8_t> bytes) {
  for (size_t comment = 0;
       comment <= UINT16_MAX && comment + kEndRecordSize <= bytes.size();
       ++comment) {
    size_t place = bytes.size() - kEndRecordSize - comment;
    if (toStringRef(bytes.drop_front(place)).starts_with("PK\5\6") &&
        read16le(&bytes[place + 20]) == comment)
      return place;
  }
  return std::nullopt;
}

static Expected<Directory> readDirectory(ArrayRef<uint8_t> bytes, size_t end) {
  auto refuse = [] {
    return createStringError("the appended zip archive is damaged or in the "
                             "zip64 format, so its offsets cannot be updated");
  };
  uint32_t size = read32le(&bytes[end + 12]);
  if (size > end)
    return refuse();
  Directory directory{end - size, {end + 16}};
  for (size_t place = directory.start; place != end;) {
    if (place + kEntrySize > end ||
        !toStringRef(bytes.drop_front(place)).starts_with("PK\1\2"))
      return refuse();
    directory.offsetFields.push_back(place + 42);
    place += kEntrySize + read16le(&bytes[place + 28]) +
             read16le(&bytes[place + 30]) + read16le(&bytes[place + 32]);
  }
  uint32_t directoryOffset = read32le(&bytes[end + 16]);
  for (size_t field : directory.offsetFields) {
    uint32_t offset = read32le(&bytes[field]);
    if (offset == UINT32_MAX || offset > directoryOffset ||
        directoryOffset - offset > directory.start)
      return refuse();
  }
  return directory;
}

Expected<std::optional<ZipPlace>> crimp::tfl::findZip(ArrayRef<uint8_t> bytes) {
  std::optional<size_t> end = findEndRecord(bytes);
  if (!end)
    return std::nullopt;
  Expected<Directory> directory = readDirectory(bytes, *end);
  if (!directory)
    return directory.takeError();
  uint32_t directoryOffset = read32le(&bytes[directory->offsetFields.front()]);
  uint32_t lowest = directoryOffset;
  for (size_t field : directory->offsetFields)
    lowest = std::min(lowest, read32le(&bytes[field]));
  return ZipPlace{directory->start - (directoryOffset - lowest), lowest};
}

Expected<std::vector<uint8_t>> crimp::tfl::moveZip(ArrayRef<uint8_t> archive,
                                                   int64_t distance) {
  std::optional<size_t> end = findEndRecord(archive);
  if (!end)
    return createStringError("the trailer is not a zip archive");
  Expected<Directory> directory = readDirectory(archive, *end);
  if (!directory)
    return directory.takeError();
  std::vector<uint8_t> moved = archive.vec();
  for (size_t field : directory->offsetFields) {
    int64_t offset = read32le(&moved[field]) + distance;
    if (offset < 0 || offset >= UINT32_MAX)
      return createStringError(
          "the appended zip archive would need zip64 offsets");
    support::endian::write32le(&moved[field], offset);
  }
  return moved;
}
