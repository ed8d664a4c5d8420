//===- Literals.h - The values of numbers and strings -----------*- C++ -*-===//

#ifndef CRIMP_LIB_FORMAT_CARRAY_LITERALS_H
#define CRIMP_LIB_FORMAT_CARRAY_LITERALS_H

#include "Lexer.h"

#include <optional>
#include <vector>

namespace crimp::c {

/// An integer in any base, with any suffix.
std::optional<uint64_t> parseInteger(llvm::StringRef literal);

/// Appends what a string or character literal holds. False if it is malformed.
bool appendUnescaped(llvm::StringRef literal, std::vector<uint8_t> &bytes);

/// Follows the tokens of one literal with its sign and casts, such as
/// `(uint8_t)-3`. Any other arithmetic is refused, so as not to misread it.
class Constant {
public:
  /// False if `token` cannot continue the constant.
  bool add(const Token &token);

  /// Empty until the literal has been added.
  llvm::StringRef getLiteral() const { return literal; }
  /// In two's complement.
  uint64_t getValue() const { return isNegative ? -magnitude : magnitude; }
  /// Whether a signed or an unsigned integer of `width` bytes holds it.
  bool fits(unsigned width) const;

private:
  llvm::StringRef literal;
  uint64_t magnitude = 0;
  bool isNegative = false;
};

} // namespace crimp::c

#endif // CRIMP_LIB_FORMAT_CARRAY_LITERALS_H
