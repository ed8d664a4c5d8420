//===- Npz.cpp - Zip archives of arrays -----------------------------------===//

#include "crimp/Host/Limits.h"
#include "crimp/Host/Npy.h"
#include "llvm/ADT/StringExtras.h"
#include "llvm/Support/CRC.h"
#include "llvm/Support/DataExtractor.h"

#include <zlib.h>

using namespace llvm;
using namespace crimp;

namespace {
struct Member {
  StringRef name;
  uint16_t method = 0;
  uint32_t checksum = 0;
  uint64_t size = 0;
  uint64_t storedSize = 0;
  uint64_t offset = 0;
};
} // namespace

/// Reads an entry of the central directory. Past the end, reads give zeros.
static std::optional<Member> readEntry(const DataExtractor &file,
                                       uint64_t &start) {
  auto read = [&](uint64_t offset, unsigned size) {
    offset += start;
    return file.getUnsigned(&offset, size);
  };
  if (read(0, 4) != 0x02014B50)
    return std::nullopt;
  Member member{file.getData().substr(start + 46, read(28, 2)),
                uint16_t(read(10, 2)),
                uint32_t(read(16, 4)),
                read(24, 4),
                read(20, 4),
                read(42, 4)};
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

/// It grows as it goes, since the size that the archive claims may be false.
static std::string inflateRaw(StringRef stored, uint64_t size) {
  z_stream stream{};
  std::string bytes;
  if (inflateInit2(&stream, -MAX_WBITS) != Z_OK)
    return bytes;
  stream.next_in = const_cast<Bytef *>(stored.bytes_begin());
  stream.avail_in = stored.size();
  for (int status = Z_OK; status == Z_OK && stream.total_out < size;) {
    bytes.resize(std::min<uint64_t>(size, (2 * stream.total_out) + 65536));
    stream.next_out = reinterpret_cast<Bytef *>(&bytes[stream.total_out]);
    stream.avail_out = bytes.size() - stream.total_out;
    status = inflate(&stream, Z_NO_FLUSH);
  }
  bytes.resize(stream.total_out);
  inflateEnd(&stream);
  return bytes;
}

static Expected<Array> readMember(const DataExtractor &file,
                                  const Member &member) {
  if (member.size > kMaxDecodedBytes || member.storedSize > kMaxDecodedBytes)
    return createStringError("it has 2 GiB or more");
  if (member.method != 0 && member.method != Z_DEFLATED)
    return createStringError("it is neither stored nor deflated");
  uint64_t start = std::min<uint64_t>(member.offset, file.size()) + 26;
  uint64_t skipped = file.getU16(&start);
  skipped += file.getU16(&start);
  StringRef bytes = file.getData().substr(start + skipped, member.storedSize);
  std::string inflated;
  if (member.method == Z_DEFLATED) {
    inflated = inflateRaw(bytes, member.size);
    bytes = inflated;
  }
  if (bytes.size() != member.size ||
      llvm::crc32(arrayRefFromStringRef(bytes)) != member.checksum)
    return createStringError("it is damaged");
  return parseNpy(bytes);
}

Expected<NamedArrays> crimp::parseNpz(StringRef bytes) {
  DataExtractor file(bytes, /*IsLittleEndian=*/true, /*AddressSize=*/8);
  uint64_t end = bytes.rfind("PK\5\6");
  if (end == StringRef::npos || bytes.size() - end < 22)
    return createStringError("not a whole .npz file");
  uint64_t field = end + 10;
  const size_t count = file.getU16(&field);
  uint64_t start = end - file.getU32(&field);
  // Zip64 puts its own two records before the last one.
  if (end >= 76 && bytes.substr(end - 20).starts_with("PK\6\7"))
    start -= 76;

  std::vector<Member> members;
  Allowance allowance(bytes.size());
  while (members.size() < count) {
    std::optional<Member> member =
        start < end ? readEntry(file, start) : std::nullopt;
    if (!member)
      return createStringError("the directory of the .npz file is damaged");
    member->name.consume_back(".npy");
    if (!allowance.spend(member->size))
      return allowance.refuse("with \"" + member->name +
                              "\", its arrays would inflate to");
    members.push_back(*member);
  }

  NamedArrays arrays;
  for (const Member &member : members) {
    Expected<Array> array = readMember(file, member);
    if (!array)
      return createStringError("\"" + member.name +
                               "\": " + toString(array.takeError()));
    arrays.emplace_back(member.name, std::move(*array));
  }
  return arrays;
}
