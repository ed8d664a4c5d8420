//===- Terminal.h - Numbers, names and tables as text -----------*- C++ -*-===//

#ifndef CRIMP_LIB_REPORT_TERMINAL_H
#define CRIMP_LIB_REPORT_TERMINAL_H

#include "llvm/ADT/ArrayRef.h"
#include "llvm/ADT/StringMap.h"
#include "llvm/Support/raw_ostream.h"

#include <vector>

namespace crimp {

/// Such as "12,345".
std::string formatNumber(int64_t value);
/// Such as "+1,024" or "0".
std::string formatChange(int64_t change);
/// Such as "12.5%"; empty if `whole` is 0.
std::string formatShare(int64_t part, int64_t whole);
/// Such as "1 tensor" or "2 tensors".
std::string formatCount(int64_t count, llvm::StringRef noun);

/// `text` escaped, with its middle cut out if it is wider than `columns`.
std::string abbreviate(llvm::StringRef text, size_t columns);

/// Shortens names such as "net/conv_3/weights/read" to the parts that tell them
/// apart.
class NameShortener {
public:
  void learn(llvm::StringRef name);
  std::string shorten(llvm::StringRef name, size_t columns) const;

private:
  /// How often each part between slashes occurs.
  llvm::StringMap<unsigned> uses;
};

/// Prints `text` escaped, and broken at spaces to fit a terminal.
void printParagraph(llvm::raw_ostream &os, const llvm::Twine &text);

/// Aligned columns of cells, which it escapes.
class Table {
public:
  /// `alignment` holds an 'l' or an 'r' for each column.
  explicit Table(llvm::StringRef alignment) : alignment(alignment) {}

  /// A row may leave out its last cells.
  void addRow(llvm::ArrayRef<std::string> cells);
  void print(llvm::raw_ostream &os) const;

private:
  llvm::StringRef alignment;
  std::vector<std::vector<std::string>> rows;
};

} // namespace crimp

#endif // CRIMP_LIB_REPORT_TERMINAL_H
