//===- Literals.cpp - The values of numbers and strings -------------------===//

#include "Literals.h"

#include "Declarator.h"
#include "llvm/ADT/StringExtras.h"
#include "llvm/Support/ConvertUTF.h"

using namespace crimp;
using namespace crimp::c;
using namespace llvm;

std::optional<uint64_t> c::parseInteger(StringRef literal) {
  uint64_t value = 0;
  if (!literal.getAsInteger(0, value))
    return value;
  std::string digits = literal.rtrim("uUlLzZ").str();
  erase(digits, '\'');
  if (StringRef(digits).getAsInteger(0, value))
    return std::nullopt;
  return value;
}

/// Consumes up to `most` digits, of which there must be one.
static std::optional<uint32_t> consumeDigits(StringRef &text, unsigned radix,
                                             size_t most) {
  StringRef digits = text.take_front(most).take_while(
      [&](char c) { return hexDigitValue(c) < radix; });
  text = text.drop_front(digits.size());
  uint32_t value = 0;
  if (digits.getAsInteger(radix, value))
    return std::nullopt;
  return value;
}

static bool appendCodePoint(std::optional<uint32_t> point,
                            std::vector<uint8_t> &bytes) {
  char units[UNI_MAX_UTF8_BYTES_PER_CODE_POINT];
  char *end = units;
  if (!point || !ConvertCodePointToUTF8(*point, end))
    return false;
  bytes.insert(bytes.end(), units, end);
  return true;
}

/// `text` starts behind the backslash.
static bool consumeEscape(StringRef &text, std::vector<uint8_t> &bytes) {
  constexpr StringLiteral letters = "abefnrtv\\'\"?";
  constexpr StringLiteral meanings = "\a\b\x1B\f\n\r\t\v\\'\"?";
  if (text.empty())
    return false;
  if (text.consume_front("u"))
    return appendCodePoint(consumeDigits(text, 16, 4), bytes);
  if (text.consume_front("U"))
    return appendCodePoint(consumeDigits(text, 16, 8), bytes);

  std::optional<uint32_t> value;
  if (size_t index = letters.find(text[0]); index != StringRef::npos) {
    value = meanings[index];
    text = text.drop_front();
  } else if (text.consume_front("x")) {
    value = consumeDigits(text, 16, text.size());
  } else {
    value = consumeDigits(text, 8, 3);
  }
  if (!value || *value > UINT8_MAX)
    return false;
  bytes.push_back(*value);
  return true;
}

bool c::appendUnescaped(StringRef literal, std::vector<uint8_t> &bytes) {
  char quote = literal.front();
  if (quote != '"' && quote != '\'')
    return false;
  StringRef text = literal.drop_front();
  while (!text.empty() && text[0] != quote) {
    if (size_t splice = measureSplice(text)) {
      text = text.drop_front(splice);
      continue;
    }
    char next = text[0];
    text = text.drop_front();
    if (next != '\\')
      bytes.push_back(next);
    else if (!consumeEscape(text, bytes))
      return false;
  }
  return !text.empty();
}

static std::optional<uint64_t> parseCharacter(StringRef literal) {
  std::vector<uint8_t> bytes;
  if (!appendUnescaped(literal, bytes) || bytes.size() != 1)
    return std::nullopt;
  return bytes[0];
}

bool Constant::add(const Token &token) {
  if (!literal.empty())
    return token.is(')');
  if (token.kind == Token::Number || token.kind == Token::Char) {
    std::optional<uint64_t> value = token.kind == Token::Number
                                        ? parseInteger(token.text)
                                        : parseCharacter(token.text);
    if (value) {
      literal = token.text;
      magnitude = *value;
    }
    return value.has_value();
  }
  if (token.kind == Token::Word)
    return isIntegerWord(token.text) ||
           isListed(token.text, " const static_cast std UINT8_C UINT32_C ");
  isNegative ^= token.is('-');
  return token.kind == Token::Symbol &&
         StringRef("+-()<>:").contains(token.text[0]);
}

bool Constant::fits(unsigned width) const {
  unsigned bits = 8 * width;
  return magnitude <= (isNegative ? uint64_t{1} << (bits - 1) : maxUIntN(bits));
}
