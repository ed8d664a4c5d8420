//===- Zip.h - The directory of a zip archive -------------------*- C++ -*-===//

#ifndef CRIMP_HOST_INTERNAL_ZIP_H
#define CRIMP_HOST_INTERNAL_ZIP_H

#include "llvm/ADT/StringRef.h"

#include <optional>
#include <vector>

namespace crimp {

struct ZipMember {
  llvm::StringRef name;
  uint16_t method = 0;
  uint32_t checksum = 0;
  uint64_t size = 0;
  uint64_t storedSize = 0;
  /// Of its local header, as the archive states it.
  uint64_t offset = 0;
  /// Where the directory holds `offset` in 32 bits.
  uint64_t offsetField = 0;
};

struct ZipDirectory {
  /// Where it really starts, whatever the archive says.
  uint64_t start = 0;
  /// Where the end record holds the directory's offset in 32 bits.
  uint64_t offsetField = 0;
  bool isZip64 = false;
  std::vector<ZipMember> members;
};

/// Where the last end record starts. Bytes may follow its comment only if
/// `allowsTrailer`.
std::optional<uint64_t> findZipEnd(llvm::StringRef bytes, bool allowsTrailer);

/// Nothing if it is damaged.
std::optional<ZipDirectory> readZipDirectory(llvm::StringRef bytes,
                                             uint64_t end);

} // namespace crimp

#endif // CRIMP_HOST_INTERNAL_ZIP_H
