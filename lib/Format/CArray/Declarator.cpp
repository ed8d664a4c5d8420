//===- Declarator.cpp - What a declaration declares -----------------------===//

#include "Declarator.h"

#include "llvm/ADT/StringExtras.h"
#include "llvm/ADT/StringSwitch.h"

using namespace crimp;
using namespace crimp::c;
using namespace llvm;

/// In bytes, on a 32-bit device; 0 if `word` names no integer.
static unsigned getWidth(StringRef word) {
  return StringSwitch<unsigned>(word)
      .Cases({"char", "uint8_t", "int8_t", "byte", "u8", "uint8", "s8", "int8"},
             1)
      .Cases({"short", "uint16_t", "int16_t", "u16"}, 2)
      .Cases({"int", "long", "signed", "unsigned", "size_t", "uint32_t",
              "int32_t", "u32"},
             4)
      .Cases({"uint64_t", "int64_t", "u64"}, 8)
      .Default(0);
}

bool c::isIntegerWord(StringRef word) { return getWidth(word) != 0; }

bool c::soundsLikeLength(StringRef name) {
  auto has = [&](StringRef part) { return name.contains_insensitive(part); };
  return (has("len") || has("size") || has("bytes")) && !has("arena");
}

static CElements describeElements(ArrayRef<StringRef> type, bool isInStd) {
  auto has = [&](StringRef word) { return is_contained(type, word); };
  CElements elements;
  if (count(type, "long") == 2)
    elements.width = 8;
  else if (has("short"))
    elements.width = 2;
  else if (!has("char") && !type.empty())
    elements.width = std::max(getWidth(type.back()), 1U);

  if (isInStd && has("byte"))
    elements.style = CElements::StdByte;
  else if (has("unsigned") || type.empty())
    elements.style = CElements::Unsigned;
  else if (has("signed") || has("short") || has("long") ||
           type.back().starts_with("int") || has("s8"))
    elements.style = CElements::Signed;
  else if (has("char"))
    elements.style = CElements::Char;
  return elements;
}

/// Takes the tokens up to the bracket that matches the first.
static ArrayRef<Token> takeGroup(ArrayRef<Token> &tokens, char open,
                                 char close) {
  size_t end = 0;
  int depth = 0;
  do {
    depth += int(tokens[end].is(open)) - int(tokens[end].is(close));
  } while (++end < tokens.size() && depth > 0);
  ArrayRef<Token> group = tokens.take_front(end);
  tokens = tokens.drop_front(end);
  return group;
}

namespace {
/// Sorts the tokens of a declaration by what they say.
class DeclaratorParser {
public:
  std::optional<CVariable> parse(ArrayRef<Token> tokens);

private:
  void addWord(StringRef word);
  void addAttribute(StringRef word, ArrayRef<Token> arguments);
  void addTemplateArguments(ArrayRef<Token> arguments);
  void addBound(ArrayRef<Token> brackets);
  StringRef takeName();
  void setType();

  CVariable variable;
  SmallVector<StringRef> qualifiers, integerWords, otherWords;
  StringRef qualifiedWord;
  unsigned rank = 0;
  unsigned stars = 0;
  bool isConstPointer = false;
  bool isContainer = false;
  bool isInStd = false;
  bool isOtherType = false;
};
} // namespace

void DeclaratorParser::addWord(StringRef word) {
  if (word == "static" || word == "inline") {
    variable.hidingWords.push_back(word);
  } else if (word == "extern") {
    variable.isExtern = true;
  } else if (word == "std") {
    isInStd = true;
  } else if (word == "const" || word == "constexpr") {
    isConstPointer |= stars != 0 || word == "constexpr";
    if (stars == 0 && !is_contained(qualifiers, "const"))
      qualifiers.push_back("const");
  } else if (word == "volatile") {
    qualifiers.push_back(word);
  } else if (isIntegerWord(word)) {
    integerWords.push_back(word);
  } else if (isListed(word, " float double struct class enum typedef using ")) {
    isOtherType = true;
  } else if (rank == 0) {
    otherWords.push_back(word);
  }
}

void DeclaratorParser::addAttribute(StringRef word, ArrayRef<Token> arguments) {
  if (word == "__attribute__")
    variable.attributes.push_back(span(word, arguments.back().text));
  for (size_t i = 1; i + 1 < arguments.size(); ++i) {
    StringRef callee = i == 1 ? word : arguments[i - 2].text;
    if (arguments[i].kind == Token::Number && arguments[i - 1].is('(') &&
        arguments[i + 1].is(')') && callee.contains_insensitive("align"))
      variable.alignment = arguments[i].text;
  }
}

void DeclaratorParser::addTemplateArguments(ArrayRef<Token> arguments) {
  isContainer = true;
  isInStd = false;
  for (auto [index, token] : enumerate(arguments)) {
    if (token.is(',') && index + 2 < arguments.size()) {
      variable.bound =
          span(arguments[index + 1].text, arguments.end()[-2].text);
      return;
    }
    if (token.kind == Token::Word)
      addWord(token.text);
  }
}

void DeclaratorParser::addBound(ArrayRef<Token> brackets) {
  ++rank;
  if (brackets.size() > 2)
    variable.bound = span(brackets[1].text, brackets.end()[-2].text);
}

/// Without brackets to mark it, the name must be told from macros around it.
StringRef DeclaratorParser::takeName() {
  auto words = reverse(otherWords);
  auto name = rank == 0 ? find_if(words, soundsLikeLength) : words.begin();
  if (name == words.end())
    name = find_if(words, [](StringRef word) { return any_of(word, isLower); });
  if (name == words.end())
    name = words.begin();
  StringRef result = *name;
  otherWords.erase(std::next(name).base(), otherWords.end());
  return result;
}

void DeclaratorParser::setType() {
  // With no integer in sight, the word before the name is a typedef.
  if (integerWords.empty() && !otherWords.empty())
    integerWords.push_back(otherWords.back());
  variable.elements = describeElements(integerWords, isInStd);
  if (integerWords.empty())
    return;
  variable.type = join(concat<StringRef>(qualifiers, integerWords), " ");
  if (stars != 0)
    variable.type += isConstPointer ? " *const" : " *";
  variable.canBeDeclared = !isContainer &&
                           !is_contained(integerWords, "auto") &&
                           variable.elements.style != CElements::StdByte &&
                           variable.name.data() != qualifiedWord.data();
}

std::optional<CVariable> DeclaratorParser::parse(ArrayRef<Token> tokens) {
  Token previous;
  while (!tokens.empty()) {
    Token token = tokens[0];
    auto isBefore = [&](char c) {
      return tokens.size() > 1 && tokens[1].is(c);
    };
    if (token.is('(')) {
      addAttribute(previous.text, takeGroup(tokens, '(', ')'));
    } else if (token.is('<')) {
      addTemplateArguments(takeGroup(tokens, '<', '>'));
    } else if (token.is('[') && isBefore('[')) {
      addAttribute("", takeGroup(tokens, '[', ']'));
    } else if (token.is('[')) {
      addBound(takeGroup(tokens, '[', ']'));
    } else {
      if (token.kind == Token::Word && !isBefore('(') && !isBefore('<'))
        addWord(token.text);
      if (previous.is(':'))
        qualifiedWord = token.text;
      variable.hasCLinkage |= token.text == "\"C\"";
      stars += token.is('*');
      tokens = tokens.drop_front();
    }
    previous = token;
  }
  if (otherWords.empty() || isOtherType || rank + stars + isContainer > 1)
    return std::nullopt;
  variable.name = takeName();
  if (rank != 0 || isContainer)
    variable.kind = CVariable::Array;
  else if (stars != 0)
    variable.kind = CVariable::Pointer;
  else if (!soundsLikeLength(variable.name))
    return std::nullopt;
  setType();
  return std::move(variable);
}

std::string CVariable::getQualifiedName() const {
  SmallVector<StringRef> parts(namespaces.begin(), namespaces.end());
  parts.push_back(name);
  return join(parts, "::");
}

std::optional<CVariable> c::parseDeclarator(ArrayRef<Token> tokens) {
  return DeclaratorParser().parse(tokens);
}
