//===- Lexer.h - The tokens of C and C++ ------------------------*- C++ -*-===//

#ifndef CRIMP_LIB_FORMAT_CARRAY_LEXER_H
#define CRIMP_LIB_FORMAT_CARRAY_LEXER_H

#include "llvm/ADT/StringRef.h"

namespace crimp::c {

struct Token {
  enum Kind : uint8_t { End, Word, Number, String, Char, Symbol, Directive };
  Kind kind = End;
  /// A directive is a whole line, and a symbol a single character.
  llvm::StringRef text;

  bool is(char symbol) const { return kind == Symbol && text[0] == symbol; }
  bool is(llvm::StringRef word) const { return kind == Word && text == word; }
};

/// Skips white space and comments, and accepts any text.
class Lexer {
public:
  explicit Lexer(llvm::StringRef text) : rest(text) {}
  Token next();

private:
  void skipBlanks();
  Token take(Token::Kind kind, size_t length);

  llvm::StringRef rest;
};

/// The text from the start of `first` to the end of `last`.
inline llvm::StringRef span(llvm::StringRef first, llvm::StringRef last) {
  return {first.begin(), size_t(last.end() - first.begin())};
}

/// The length of a backslash and a line's end that open `text`, or else 0.
size_t measureSplice(llvm::StringRef text);

/// Whether `word` is in `list`, whose words each have a space on either side.
bool isListed(llvm::StringRef word, llvm::StringRef list);

} // namespace crimp::c

#endif // CRIMP_LIB_FORMAT_CARRAY_LEXER_H
