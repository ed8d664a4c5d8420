//===- Manifest.cpp - Read the manifest -----------------------------------===//

#include "crimp/Runtime/Manifest.h"

#include "SmallCode.h"

using namespace crimp::runtime;

CRIMP_BEGIN_SMALL_CODE

size_t ManifestReader::readNumber(size_t limit) {
  size_t value = 0;
  for (unsigned shift = 0; next != end && shift < 8 * sizeof(size_t);
       shift += 7) {
    size_t digit = *next & 0x7F;
    value |= digit << shift;
    if (value >> shift != digit || value > limit)
      break;
    if (*next++ < 0x80)
      return value;
  }
  fail();
  return 0;
}

const char *ManifestReader::readName() {
  const char *name = reinterpret_cast<const char *>(next);
  while (next != end)
    if (*next++ == 0)
      return name;
  fail();
  return "";
}

CrimpStatus ManifestReader::readHeader(Bytes checksums,
                                       ManifestHeader &header) {
  Bytes manifest{next, size_t(end - next)};
  if (readNumber() != kManifestVersion)
    return failed ? CrimpDamagedWeights : CrimpUnknownVersion;
  header.constantCount = readNumber(kMaxManifestCount);
  header.functionCount = readNumber(kMaxManifestCount);
  header.useCount = readNumber(kMaxManifestCount);

  // One more checksum follows the constants', and covers them and the manifest.
  size_t count = header.constantCount;
  bool isIntact = !failed && checksums.size == 4 * (count + 1) &&
                  getChecksum(manifest, {checksums.data, 4 * count}) ==
                      getStoredChecksum(checksums.data, count);
  return isIntact ? CrimpOk : CrimpDamagedWeights;
}

void ManifestReader::readConstant(ConstantRecord &record) {
  record.name = readName();
  record.typeCode = uint8_t(readNumber(UINT8_MAX));
  record.typeBits = uint8_t(readNumber(64));
  if (record.typeBits < 8 || (record.typeBits & (record.typeBits - 1)) != 0)
    fail();
  record.rank = uint8_t(readNumber(CRIMP_MAX_RANK));
  record.bytes = record.typeBits / 8;
  for (size_t axis = 0; axis < record.rank; ++axis) {
    record.shape[axis] = readNumber(PTRDIFF_MAX);
    if (__builtin_mul_overflow(record.bytes, record.shape[axis],
                               &record.bytes) ||
        record.bytes > PTRDIFF_MAX)
      fail();
  }
  record.ancillaryBytes = readNumber();
  record.isEncoded = record.ancillaryBytes != 0;
  record.ancillaryOffset = record.isEncoded ? readNumber() : 0;
  record.storedBytes = record.isEncoded ? readNumber() : record.bytes;
}

CRIMP_END_SMALL_CODE
