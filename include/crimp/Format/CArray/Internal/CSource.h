//===- CSource.h - The arrays that C source holds ---------------*- C++ -*-===//
//
// Not a compiler: no macro is expanded and no file included. Every StringRef
// points into the text, so that a part of it can be replaced later.
//
//===----------------------------------------------------------------------===//

#ifndef CRIMP_FORMAT_CARRAY_INTERNAL_CSOURCE_H
#define CRIMP_FORMAT_CARRAY_INTERNAL_CSOURCE_H

#include "llvm/ADT/ArrayRef.h"
#include "llvm/ADT/MapVector.h"
#include "llvm/ADT/SmallVector.h"
#include "llvm/ADT/StringRef.h"

#include <optional>
#include <vector>

namespace crimp {

/// How the bytes of an array are spelled.
struct CElements {
  enum Style : uint8_t { Unsigned, Signed, Char, StdByte, String };
  Style style = Unsigned;
  /// Wider elements hold their bytes in little-endian order.
  uint8_t width = 1;
};

/// An array, or a constant or macro that may be the length of one.
struct CVariable {
  enum Kind : uint8_t { Array, Pointer, Scalar, Macro };

  /// With its namespaces.
  std::string getQualifiedName() const;

  Kind kind = Scalar;
  /// Empty for a list that is all of its file.
  llvm::StringRef name;
  /// As C would declare it, such as "const unsigned char"; of the elements, for
  /// an array. Empty if it is not known.
  std::string type;
  /// From the outermost inwards.
  llvm::SmallVector<llvm::StringRef, 0> namespaces;
  bool hasCLinkage = false;
  bool isExtern = false;
  /// False inside a function, a class or a namespace without a name, and for a
  /// template such as std::array.
  bool canBeDeclared = false;

  /// An empty range where its declaration starts.
  llvm::StringRef start;
  /// An empty range where an attribute may be put.
  llvm::StringRef attributeSlot;
  /// The words `static` and `inline`, which keep it from other files.
  llvm::SmallVector<llvm::StringRef, 0> hidingWords;
  /// Each `__attribute__((...))`.
  llvm::SmallVector<llvm::StringRef, 0> attributes;
  /// The number in `alignas(8)` or the like.
  llvm::StringRef alignment;
  /// What stands between its brackets.
  llvm::StringRef bound;
  /// An array's list or strings, or a length's number.
  llvm::StringRef initializer;

  /// A length has a number, or takes the `sizeof` another variable, or neither.
  std::optional<uint64_t> value;
  llvm::StringRef measured;

  CElements elements;
  /// Without the zero that ends a string.
  std::vector<uint8_t> bytes;
  /// Why `bytes` end early, and the place in the text that stopped them.
  std::string problem;
  llvm::StringRef problemPlace;
};

struct CSource {
  // docs/c-arrays.md lists the limits for users.
  static constexpr uint64_t kLargestText = uint64_t{2} << 30;
  /// Of braces, and of conditions.
  static constexpr size_t kDeepestNesting = 1000;
  /// Arrays, lengths, declarations and includes together.
  static constexpr size_t kMostEntries = 100'000;
  /// Of those, and of their namespaces.
  static constexpr size_t kLongestName = 1024;

  /// Takes linear time, and accepts any text. It stops at a limit.
  static CSource scan(llvm::StringRef text);
  /// Counts from 1.
  unsigned getLine(llvm::StringRef place) const;

  struct Include {
    llvm::StringRef directive;
    llvm::StringRef file;
    /// Whether it depends on `__has_include`.
    bool isOptional = false;
  };

  llvm::StringRef text;
  /// Those that are long enough to be a file, or could not be read to the end.
  std::vector<CVariable> arrays;
  std::vector<CVariable> lengths;
  /// Arrays and lengths that are `extern`, and have no initializer. Of each
  /// name, the first.
  llvm::MapVector<llvm::StringRef, CVariable> declarations;
  /// Those in quotes.
  std::vector<Include> includes;
  llvm::StringRef pragmaOnce;
  bool needsCxx = false;
  /// Which limit the text is past, and where; empty if none.
  std::string excess;
  llvm::StringRef excessPlace;
};

/// The variables of `source` that give the length of `array`, which another
/// file may define.
llvm::SmallVector<const CVariable *> findLengths(const CSource &source,
                                                 const CVariable &array);

/// A bound or a length that is not that of the data.
struct WrongLength {
  llvm::StringRef place;
  std::string message;
  /// Whether the data is the shorter of the two.
  bool isTruncated = false;
};
std::optional<WrongLength> findWrongLength(const CSource &source,
                                           const CVariable &array);

/// The bytes of `array`, less any that only fill its last element.
llvm::ArrayRef<uint8_t> getContents(const CSource &source,
                                    const CVariable &array);

} // namespace crimp

#endif // CRIMP_FORMAT_CARRAY_INTERNAL_CSOURCE_H
