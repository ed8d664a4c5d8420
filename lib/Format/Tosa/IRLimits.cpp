//===- IRLimits.cpp - What MLIR's parser can bear -------------------------===//

#include "crimp/Format/Tosa/Internal/IRLimits.h"

#include "crimp/Host/Limits.h"
#include "llvm/ADT/StringExtras.h"

using namespace crimp;
using namespace llvm;

Error crimp::checkIRNesting(uint64_t depth) {
  if (depth <= kMaxIRNesting)
    return Error::success();
  return createStringError("it nests deeper than %u levels", kMaxIRNesting);
}

Error crimp::checkIntegerWidth(uint64_t bits) {
  if (bits <= kMaxIRIntegerBits)
    return Error::success();
  return createStringError("an integer type has " + Twine(bits) +
                           " bits; the limit is " + Twine(kMaxIRIntegerBits));
}

static bool isInWord(char c) {
  return isAlnum(c) || c == '_' || c == '$' || c == '.';
}

/// `word` is a keyword, a number, or a run of dimensions and their type.
static Error checkWord(StringRef word) {
  const bool isNumeric =
      isDigit(word.front()) ||
      (word.size() > 1 && word.front() == 'x' && isDigit(word[1]));
  // The lexer reads the rest of a shape again for each dimension.
  if (size_t rank = isNumeric ? word.count('x') : 0; rank > kMaxIRDigits / 2)
    return createStringError("a tensor " + toString(checkRank(rank)));
  if (isNumeric && word.size() > kMaxIRDigits)
    for (StringRef number : split(word, 'x'))
      if (number.size() > kMaxIRDigits)
        return createStringError("a number has " + Twine(number.size()) +
                                 " digits; the limit is " +
                                 Twine(kMaxIRDigits));
  StringRef type = isNumeric ? word.substr(word.rfind('x') + 1) : word;
  uint64_t bits = 0;
  if ((type.consume_front("i") || type.consume_front("si") ||
       type.consume_front("ui")) &&
      to_integer(type, bits, 10))
    return checkIntegerWidth(bits);
  return Error::success();
}

namespace {
/// Brackets, and a '+' for each operator since the last comma in parentheses:
/// the parser also recurses for each operator of an affine expression.
class Nesting {
public:
  void read(StringRef token) {
    const char first = token.front();
    if (is_contained({'(', '[', '{', '<'}, first) && token != "<=") {
      open.push_back(first);
    } else if (is_contained({')', ']', '}', ','}, first)) {
      while (isIn('+'))
        open.pop_back();
      if (first != ',' && !open.empty())
        open.pop_back();
    } else if (first == '>' && isIn('<')) {
      open.pop_back();
    } else if ((isIn('(') || isIn('+')) &&
               (token == "+" || token == "-" || token == "*" ||
                token.ends_with("mod") || token.ends_with("div"))) {
      open.push_back('+');
    }
  }
  size_t getDepth() const { return open.size(); }

private:
  bool isIn(char bracket) const {
    return !open.empty() && open.back() == bracket;
  }

  SmallVector<char> open;
};
} // namespace

static size_t measureToken(StringRef text) {
  size_t size = 1;
  if (text.front() == '"') {
    for (; size < text.size() && text[size] != '"' && text[size] != '\n';
         ++size)
      size += text[size] == '\\';
    return size + 1;
  }
  if (text.starts_with("//"))
    return text.find_first_of("\r\n");
  if (text.starts_with("->") || text.starts_with("<="))
    return 2;
  if (isInWord(text.front()) ||
      is_contained({'%', '@', '^', '#', '!'}, text.front()))
    size += text.drop_front().take_while(isInWord).size();
  return size;
}

Error crimp::checkIRText(StringRef text) {
  Nesting nesting;
  for (size_t i = 0; i < text.size();) {
    StringRef token = text.substr(i, measureToken(text.substr(i)));
    nesting.read(token);
    Error error = checkIRNesting(nesting.getDepth());
    if (!error && isInWord(token.front()))
      error = checkWord(token);
    if (error)
      return createStringError("line " +
                               Twine(text.take_front(i).count('\n') + 1) +
                               ": " + toString(std::move(error)));
    i += token.size();
  }
  return Error::success();
}
