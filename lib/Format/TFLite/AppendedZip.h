//===- AppendedZip.h - A zip archive appended to a model --------*- C++ -*-===//

#ifndef CRIMP_LIB_FORMAT_TFLITE_APPENDEDZIP_H
#define CRIMP_LIB_FORMAT_TFLITE_APPENDEDZIP_H

#include "llvm/ADT/ArrayRef.h"
#include "llvm/Support/Error.h"

#include <optional>
#include <vector>

namespace crimp::tfl {

struct ZipPlace {
  /// Where the archive starts within the bytes.
  uint64_t start = 0;
  /// The file offset that its own offsets take that start to have.
  uint64_t assumedStart = 0;
};

/// Finds the archive that `bytes` end with, if any.
llvm::Expected<std::optional<ZipPlace>> findZip(llvm::ArrayRef<uint8_t> bytes);

/// A copy of `archive` with `distance` added to each of its offsets.
llvm::Expected<std::vector<uint8_t>> moveZip(llvm::ArrayRef<uint8_t> archive,
                                             int64_t distance);

} // namespace crimp::tfl

#endif // CRIMP_LIB_FORMAT_TFLITE_APPENDEDZIP_H
