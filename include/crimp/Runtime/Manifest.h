//===- Manifest.h - The bytes that describe a weights file ------*- C++ -*-===//
//
// Shared by the loader and the host's tools. docs/formats.md has the layout.
//
//===----------------------------------------------------------------------===//

#ifndef CRIMP_RUNTIME_MANIFEST_H
#define CRIMP_RUNTIME_MANIFEST_H

#include "crimp/Runtime/Decode.h"
#include "crimp/Runtime/Runtime.h"

namespace crimp::runtime {

constexpr const char *kManifestKey = "crimp.manifest";
constexpr const char *kChecksumsKey = "crimp.checksums";
constexpr const char *kAncillaryKey = "crimp.ancillary";

constexpr size_t kManifestVersion = 1;
/// Of constants, functions and uses. It keeps a loader's size within 32 bits.
constexpr size_t kMaxManifestCount = size_t{1} << 24;

/// XXH32, which is small, needs no table, and runs at gigabytes a second.
uint32_t hash(Bytes bytes, uint32_t seed);

/// Changes with any one byte of either part.
uint32_t getChecksum(Bytes first, Bytes second);

/// Adds a function's next constant to its fingerprint, which starts at zero.
uint32_t extendFingerprint(uint32_t fingerprint, const CrimpConstantInfo &info,
                           uint32_t checksum);

struct ManifestHeader {
  size_t constantCount;
  size_t functionCount;
  /// The length of all the functions' lists together.
  size_t useCount;
};

struct ConstantRecord : CrimpConstantInfo {
  /// Its part of the entry under `kAncillaryKey`.
  size_t ancillaryOffset;
  size_t ancillaryBytes;

  bool fitsAncillary(Bytes all) const {
    return ancillaryOffset <= all.size &&
           ancillaryBytes <= all.size - ancillaryOffset;
  }
  Bytes getAncillary(Bytes all) const {
    return {all.data + ancillaryOffset, ancillaryBytes};
  }
};

/// Reads a manifest in order. After a fault it gives zeros and empty names.
class ManifestReader {
public:
  explicit ManifestReader(Bytes bytes)
      : next(bytes.data), end(bytes.data + bytes.size) {}

  /// Comes first, and checks the version and that neither entry is damaged.
  CrimpStatus readHeader(Bytes checksums, ManifestHeader &header);
  void readConstant(ConstantRecord &record);
  const char *readName();
  /// A number above `limit` is a fault.
  size_t readNumber(size_t limit = SIZE_MAX);

  bool hasFailed() const { return failed; }
  bool isDone() const { return !failed && next == end; }

private:
  void fail() {
    failed = true;
    next = end;
  }

  const uint8_t *next;
  const uint8_t *end;
  bool failed = false;
};

/// The checksum of constant number `index`, in the entry of checksums.
inline uint32_t getStoredChecksum(const uint8_t *checksums, size_t index) {
  uint32_t checksum;
  __builtin_memcpy(&checksum, checksums + (4 * index), 4);
  return checksum;
}

} // namespace crimp::runtime

#endif // CRIMP_RUNTIME_MANIFEST_H
