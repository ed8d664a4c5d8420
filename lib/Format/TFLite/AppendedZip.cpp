//===- AppendedZip.cpp - A zip archive appended to a model ----------------===//

#include "AppendedZip.h"

#include "crimp/Host/Internal/Zip.h"
#include "llvm/ADT/StringExtras.h"
#include "llvm/Support/Endian.h"

using namespace llvm;
using namespace crimp::tfl;
using support::endian::read32le;

namespace {
struct Directory {
  uint64_t start = 0;
  /// The places of all offsets. The first is that of the directory itself.
  std::vector<size_t> offsetFields;
};
} // namespace

static std::optional<uint64_t> findEndRecord(ArrayRef<uint8_t> bytes) {
  return crimp::findZipEnd(toStringRef(bytes), /*allowsTrailer=*/false);
}

static Expected<Directory> readDirectory(ArrayRef<uint8_t> bytes, size_t end) {
  auto refuse = [] {
    return createStringError("the appended zip archive is damaged or in the "
                             "zip64 format, so its offsets cannot be updated");
  };
  std::optional<crimp::ZipDirectory> zip =
      crimp::readZipDirectory(toStringRef(bytes), end);
  if (!zip || zip->isZip64)
    return refuse();
  Directory directory{zip->start, {zip->offsetField}};
  for (const crimp::ZipMember &member : zip->members)
    directory.offsetFields.push_back(member.offsetField);
  uint32_t directoryOffset = read32le(&bytes[zip->offsetField]);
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
