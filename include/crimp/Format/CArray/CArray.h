//===- CArray.h - A model as C source ---------------------------*- C++ -*-===//

#ifndef CRIMP_FORMAT_CARRAY_CARRAY_H
#define CRIMP_FORMAT_CARRAY_CARRAY_H

#include "llvm/ADT/ArrayRef.h"
#include "llvm/ADT/StringRef.h"
#include "llvm/Support/raw_ostream.h"

#include <optional>

namespace crimp {

/// Joins the runs of ASCII letters and digits by single underscores, since
/// leading and doubled ones are reserved.
std::string makeCIdentifier(llvm::StringRef stem);

/// A source file that defines an aligned array and its length, and the header
/// beside it that declares them; or a header that defines them by itself.
class CArray {
public:
  /// Nothing unless `sourcePath` names a C or C++ source file or header.
  static std::optional<CArray> forOutput(llvm::StringRef sourcePath);

  const std::string &getSymbol() const { return symbol; }
  const std::string &getHeaderPath() const { return headerPath; }
  /// If so, the header is the output itself, and `printSource` gives all of it.
  bool isHeaderOnly() const { return headerOnly; }

  /// The array is aligned to 16 bytes, or to `alignment` if that is more.
  void printSource(llvm::raw_ostream &os, llvm::ArrayRef<uint8_t> bytes,
                   uint64_t alignment = 1) const;
  void printHeader(llvm::raw_ostream &os) const;

private:
  std::string symbol;
  std::string headerPath;
  bool headerOnly = false;
};

} // namespace crimp

#endif // CRIMP_FORMAT_CARRAY_CARRAY_H
