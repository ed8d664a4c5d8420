//===- Zip.cpp - The directory of a zip archive ---------------------------===//

#include "crimp/Host/Internal/Zip.h"

#include "llvm/Support/DataExtractor.h"
#include "llvm/Support/Endian.h"

using namespace llvm;
using namespace crimp;

constexpr uint64_t kEndRecordSize = 22;
/// Zip64 puts a record and a locator of its own before the end record.
constexpr uint64_t kZip64LocatorSize = 20;
constexpr uint64_t kZip64RecordsSize = 76;

std::optional<uint64_t> crimp::findZipEnd(StringRef bytes, bool allowsTrailer) {
  const uint64_t furthest = allowsTrailer ? bytes.size() : UINT16_MAX;
  for (uint64_t after = 0;
       after <= furthest && after + kEndRecordSize <= bytes.size(); ++after) {
    StringRef record = bytes.take_back(kEndRecordSize + after);
    if (record.starts_with("PK\5\6") &&
        (allowsTrailer ||
         support::endian::read16le(record.data() + 20) == after))
      return bytes.size() - record.size();
  }
  return std::nullopt;
}

/// Reads an entry of the central directory. Past the end, reads give zeros.
static std::optional<ZipMember> readEntry(const DataExtractor &file,
                                          uint64_t &start) {
  auto read = [&](uint64_t offset, unsigned size) {
    offset += start;
    return file.getUnsigned(&offset, size);
  };
  if (read(0, 4) != 0x02014B50)
    return std::nullopt;
  ZipMember member{file.getData().substr(start + 46, read(28, 2)),
                   uint16_t(read(10, 2)),
                   uint32_t(read(16, 4)),
                   read(24, 4),
                   read(20, 4),
                   read(42, 4),
                   start + 42};
  // With Zip64, the fields that did not fit follow in an extra block.
  uint64_t extra = 46 + read(28, 2);
  const uint64_t end = extra + read(30, 2);
  for (; extra + 4 <= end; extra += 4 + read(extra + 2, 2)) {
    uint64_t next = extra + 4;
    for (uint64_t *field : {&member.size, &member.storedSize, &member.offset})
      if (read(extra, 2) == 1 && *field == UINT32_MAX)
        *field = read(std::exchange(next, next + 8), 8);
  }
  start += end + read(32, 2);
  return member;
}

std::optional<ZipDirectory> crimp::readZipDirectory(StringRef bytes,
                                                    uint64_t end) {
  ZipDirectory directory;
  directory.offsetField = end + 16;
  directory.isZip64 =
      end >= kZip64RecordsSize &&
      bytes.substr(end - kZip64LocatorSize).starts_with("PK\6\7");
  const uint64_t size = support::endian::read32le(bytes.data() + end + 12);
  const uint64_t stop = end - (directory.isZip64 ? kZip64RecordsSize : 0);
  if (size > stop)
    return std::nullopt;
  directory.start = stop - size;

  DataExtractor file(bytes, /*IsLittleEndian=*/true, /*AddressSize=*/8);
  for (uint64_t place = directory.start; place != stop;) {
    std::optional<ZipMember> member = readEntry(file, place);
    if (!member || place > stop)
      return std::nullopt;
    directory.members.push_back(*member);
  }
  return directory;
}
