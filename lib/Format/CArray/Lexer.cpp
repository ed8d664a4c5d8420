//===- Lexer.cpp - The tokens of C and C++ --------------------------------===//

#include "Lexer.h"

#include "llvm/ADT/StringExtras.h"

using namespace crimp::c;
using namespace llvm;

static bool isLineEnd(char c) { return c == '\n' || c == '\r'; }
static bool isWordPart(char c) {
  return isAlnum(c) || c == '_' || c == '$' || !isASCII(c);
}

size_t crimp::c::measureSplice(StringRef text) {
  if (text.size() < 2 || text[0] != '\\' || !isLineEnd(text[1]))
    return 0;
  return text.starts_with("\\\r\n") ? 3 : 2;
}

bool crimp::c::isListed(StringRef word, StringRef list) {
  return word.size() < list.size() && list.contains((" " + word + " ").str());
}

/// 0 unless a comment opens `text`.
static size_t measureComment(StringRef text) {
  if (text.starts_with("/*"))
    return std::min(text.find("*/", 2), text.size() - 2) + 2;
  if (!text.starts_with("//"))
    return 0;
  size_t end = 2;
  while (end < text.size() && !isLineEnd(text[end]))
    end += std::max<size_t>(measureSplice(text.substr(end)), 1);
  return end;
}

/// A literal that is not closed ends with its line.
static size_t measureQuoted(StringRef text) {
  size_t end = 1;
  while (end < text.size() && !isLineEnd(text[end])) {
    if (text[end] == text[0])
      return end + 1;
    end += text[end] == '\\'
               ? std::max<size_t>(measureSplice(text.substr(end)), 2)
               : 1;
  }
  return std::min(end, text.size());
}

/// `text` starts at the quote of R"tag(...)tag".
static size_t measureRawString(StringRef text) {
  constexpr size_t longestTag = 16;
  // C has no raw strings, so there the R is a macro before a plain one.
  size_t open =
      text.take_front(longestTag + 2).find_first_of("()\\\" \t\r\n", 1);
  if (open == StringRef::npos || text[open] != '(')
    return measureQuoted(text);
  std::string close = (")" + text.slice(1, open) + "\"").str();
  size_t end = text.find(close, open);
  return end == StringRef::npos ? text.size() : end + close.size();
}

static size_t measureDirective(StringRef text) {
  size_t end = 1;
  while (end < text.size() && !isLineEnd(text[end])) {
    StringRef rest = text.substr(end);
    end +=
        rest[0] == '"'
            ? measureQuoted(rest)
            : std::max({measureComment(rest), measureSplice(rest), size_t{1}});
  }
  return end;
}

static size_t measureNumber(StringRef text) {
  size_t end = 1;
  while (end < text.size() &&
         (isAlnum(text[end]) || text[end] == '.' || text[end] == '\''))
    ++end;
  return end;
}

void Lexer::skipBlanks() {
  // Text that was copied from a web page is indented with these.
  constexpr StringLiteral noBreakSpace = "\xC2\xA0";
  constexpr char dosEndOfFile = '\x1A';
  while (!rest.empty()) {
    size_t length = 0;
    if (isSpace(rest[0]) || rest[0] == dosEndOfFile)
      length = 1;
    else if (rest[0] == '/')
      length = measureComment(rest);
    else if (rest[0] == '\\')
      length = measureSplice(rest);
    else if (rest.starts_with(noBreakSpace))
      length = noBreakSpace.size();
    if (length == 0)
      return;
    rest = rest.drop_front(length);
  }
}

Token Lexer::take(Token::Kind kind, size_t length) {
  Token token{kind, rest.take_front(length)};
  rest = rest.drop_front(length);
  return token;
}

Token Lexer::next() {
  skipBlanks();
  if (rest.empty())
    return take(Token::End, 0);
  char first = rest[0];
  if (isDigit(first))
    return take(Token::Number, measureNumber(rest));
  if (first == '"' || first == '\'')
    return take(first == '"' ? Token::String : Token::Char,
                measureQuoted(rest));
  if (first == '#')
    return take(Token::Directive, measureDirective(rest));
  if (!isWordPart(first))
    return take(Token::Symbol, 1);

  StringRef word = rest.take_while(isWordPart);
  StringRef after = rest.drop_front(word.size());
  if (after.starts_with("\"") && isListed(word, " R u8R uR UR LR "))
    return take(Token::String, word.size() + measureRawString(after));
  return take(Token::Word, word.size());
}
