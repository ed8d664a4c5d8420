//===- Npz.cpp - Zip archives of arrays -----------------------------------===//

#include "crimp/Host/Internal/Zip.h"
#include "crimp/Host/Limits.h"
#include "crimp/Host/Npy.h"
#include "llvm/ADT/StringExtras.h"
#include "llvm/Support/CRC.h"
#include "llvm/Support/DataExtractor.h"

#include <zlib.h>

using namespace llvm;
using namespace crimp;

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
                                  const ZipMember &member) {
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
  std::optional<uint64_t> end = findZipEnd(bytes, /*allowsTrailer=*/true);
  if (!end)
    return createStringError("not a whole .npz file");
  std::optional<ZipDirectory> directory = readZipDirectory(bytes, *end);
  if (!directory)
    return createStringError("the directory of the .npz file is damaged");

  Allowance allowance(bytes.size());
  for (ZipMember &member : directory->members) {
    member.name.consume_back(".npy");
    if (!allowance.spend(member.size))
      return allowance.refuse("with \"" + member.name +
                              "\", its arrays would inflate to");
  }

  NamedArrays arrays;
  for (const ZipMember &member : directory->members) {
    Expected<Array> array = readMember(file, member);
    if (!array)
      return createStringError("\"" + member.name +
                               "\": " + toString(array.takeError()));
    arrays.emplace_back(member.name, std::move(*array));
  }
  return arrays;
}
