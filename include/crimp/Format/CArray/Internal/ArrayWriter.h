//===- ArrayWriter.h - Write an array and its header ------------*- C++ -*-===//
//
// An array that came from C source is written by editing that source, so that
// whatever the firmware relies on stays: names, types, sections, and any other
// code in the file.
//
//===----------------------------------------------------------------------===//

#ifndef CRIMP_FORMAT_CARRAY_INTERNAL_ARRAYWRITER_H
#define CRIMP_FORMAT_CARRAY_INTERNAL_ARRAYWRITER_H

#include "crimp/Format/CArray/CArray.h"
#include "crimp/Format/CArray/Internal/CSource.h"
#include "llvm/Support/Error.h"

namespace crimp {

/// What a firmware must set up to run the model.
struct FirmwareNeeds {
  /// As `ModelSummary::registrations`.
  std::vector<std::string> registrations;
  /// Empty if the arena is not known.
  std::string device;
  int64_t arenaBytes = 0;
};

/// The array that a model was read from.
struct ArrayOrigin {
  llvm::StringRef path;
  const CSource &source;
  const CVariable &array;
  /// The header that goes with `source`, if there is one.
  const CSource *header = nullptr;
};

struct ArrayWriter {
  /// Fails if the array of `origin`, or its names, cannot be kept in the
  /// output.
  llvm::Error check() const;
  /// Prints the file at `path`, which may be a header that stands alone.
  void printDefinition(llvm::raw_ostream &os) const;
  /// Prints the header beside it.
  void printHeader(llvm::raw_ostream &os) const;

  llvm::StringRef path;
  llvm::ArrayRef<uint8_t> bytes;
  uint64_t alignment = 1;
  FirmwareNeeds needs;
  std::optional<ArrayOrigin> origin;
};

/// Whether `header` goes with `source`, and may stand in for a new header.
bool isHeaderOf(const CSource &header, llvm::StringRef headerPath,
                const CSource &source, const CVariable &array);

/// Where `header` states the length of `array` as a number; empty if nowhere.
llvm::StringRef findStatedLength(const CSource &header, const CVariable &array);

bool isWrittenByCrimp(llvm::StringRef header);

} // namespace crimp

#endif // CRIMP_FORMAT_CARRAY_INTERNAL_ARRAYWRITER_H
