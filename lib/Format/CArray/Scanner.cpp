//===- Scanner.cpp - Find the arrays in C source --------------------------===//

#include "Declarator.h"
#include "Literals.h"
#include "crimp/Format/CArray/Internal/CSource.h"
#include "llvm/ADT/StringExtras.h"
#include "llvm/Support/FormatVariadic.h"

using namespace crimp;
using namespace crimp::c;
using namespace llvm;

/// The first two bound the work for each variable.
constexpr size_t kLongestDeclarator = 128;
constexpr size_t kMostNamespaces = 16;
/// Up to the end of a FlatBuffer's identifier.
constexpr size_t kShortestFile = 8;

namespace {
/// What a pair of braces encloses, together with all around it.
struct Scope {
  uint8_t namespaceCount = 0;
  bool hasCLinkage = false;
  bool isHidden = false;
};

/// An #if whose #endif is still to come.
struct Conditional {
  StringRef directive;
  bool isSkipped = false;
  /// Whether a branch so far is certain to be taken.
  bool isSettled = false;
};

class Scanner {
public:
  explicit Scanner(StringRef text) : lexer(text) { source.text = text; }
  CSource run();

private:
  /// Moves to the next token that a compiler may see, past any directives.
  void advance();
  /// Past a limit, the text counts as ended.
  bool isWithinLimits();
  void checkName(StringRef name);
  void exceed(StringRef place, size_t limit, StringRef unit);
  bool isSkipping() const {
    return !conditionals.empty() && conditionals.back().isSkipped;
  }
  void readDirective(StringRef directive);
  bool readConditional(StringRef directive, StringRef name, Lexer &words);
  void readMacro(Lexer &words);

  void extendHead();
  std::optional<CVariable> takeDeclarator();
  void openBrace();
  void closeBrace();
  void enterBlock();

  void readInitializer(CVariable variable);
  void readLength(CVariable &length);
  void readStrings(CVariable &array);
  void readList(CVariable &array);

  CSource source;
  Lexer lexer;
  Token token;
  /// The last directive before `token` that could add or hide elements.
  StringRef interruption;
  /// The tokens of the statement so far, and where it starts.
  SmallVector<Token> head;
  StringRef headStart;
  std::vector<Scope> scopes = {Scope()};
  SmallVector<StringRef> namespaces;
  std::vector<Conditional> conditionals;
};
} // namespace

//===----------------------------------------------------------------------===//
// Limits
//===----------------------------------------------------------------------===//

void Scanner::exceed(StringRef place, size_t limit, StringRef unit) {
  if (!source.excess.empty())
    return;
  source.excess = formatv("{0:N} {1}", limit, unit);
  source.excessPlace = place;
}

bool Scanner::isWithinLimits() {
  if (std::max(scopes.size() - 1, conditionals.size()) >
      CSource::kDeepestNesting)
    exceed(token.text, CSource::kDeepestNesting,
           "levels of braces or conditions");
  if (source.arrays.size() + source.lengths.size() +
          source.declarations.size() + source.includes.size() >
      CSource::kMostEntries)
    exceed(token.text, CSource::kMostEntries, "arrays, lengths and includes");
  return source.excess.empty();
}

void Scanner::checkName(StringRef name) {
  if (name.size() > CSource::kLongestName)
    exceed(name, CSource::kLongestName, "characters in a name");
}

//===----------------------------------------------------------------------===//
// Directives
//===----------------------------------------------------------------------===//

void Scanner::advance() {
  interruption = {};
  while (isWithinLimits() && (token = lexer.next()).kind != Token::End) {
    if (token.kind == Token::Directive)
      readDirective(token.text);
    else if (!isSkipping())
      return;
  }
  token = {Token::End, source.text.take_back(0)};
}

/// Only `0` and `1` are evaluated. Of any other condition, all branches count.
bool Scanner::readConditional(StringRef directive, StringRef name,
                              Lexer &words) {
  if (name.starts_with("if"))
    conditionals.push_back({directive, false, /*isSettled=*/isSkipping()});
  else if (conditionals.empty() || (!name.starts_with("el") && name != "endif"))
    return false;

  Conditional &open = conditionals.back();
  if (name == "endif") {
    // An attribute under a condition opens the declaration that follows.
    if (!head.empty() && headStart.begin() > open.directive.begin())
      headStart = open.directive;
    conditionals.pop_back();
    return true;
  }
  StringRef condition = words.next().text;
  bool isConstant =
      words.next().kind == Token::End && (condition == "0" || condition == "1");
  if (!isConstant && !open.isSettled && name != "else")
    interruption = directive;
  open.isSkipped = open.isSettled || (isConstant && condition == "0");
  open.isSettled |= isConstant && condition == "1";
  return true;
}

void Scanner::readMacro(Lexer &words) {
  CVariable macro;
  macro.kind = CVariable::Macro;
  macro.name = words.next().text;
  if (!soundsLikeLength(macro.name))
    return;
  Constant constant;
  for (Token word; (word = words.next()).kind != Token::End;)
    if (!constant.add(word))
      return;
  if (constant.getLiteral().empty())
    return;
  checkName(macro.name);
  macro.initializer = constant.getLiteral();
  macro.value = constant.getValue();
  source.lengths.push_back(std::move(macro));
}

void Scanner::readDirective(StringRef directive) {
  Lexer words(directive.drop_front());
  StringRef name = words.next().text;
  if (readConditional(directive, name, words) || isSkipping())
    return;
  if (name == "define") {
    readMacro(words);
    return;
  }
  Token first = words.next();
  if (name == "pragma" && first.is("once"))
    source.pragmaOnce = directive;
  if (name == "include" || name == "embed")
    interruption = directive;
  if (name != "include")
    return;
  constexpr size_t longestTest = 64;
  if (first.kind == Token::String)
    source.includes.push_back(
        {directive, first.text.trim('"'),
         !conditionals.empty() && conditionals.back()
                                      .directive.take_front(longestTest)
                                      .contains("__has_include")});
  else if (first.is('<') && !directive.contains(".h"))
    source.needsCxx = true;
}

//===----------------------------------------------------------------------===//
// Initializers
//===----------------------------------------------------------------------===//

static void stop(CVariable &array, StringRef place, const Twine &problem) {
  array.problem = problem.str();
  array.problemPlace = place;
}

static std::string quote(StringRef text) {
  constexpr size_t longest = 60;
  return ("'" + text.take_front(longest).rtrim() + "'").str();
}

static std::string describeDependence(StringRef directive) {
  return "its contents depend on " + quote(directive) +
         (directive.contains('"') ? "; give crimp the file that this names"
                                  : "; run the preprocessor on the file first");
}

void Scanner::readLength(CVariable &length) {
  Constant constant;
  bool isConstant = true;
  bool isMeasuring = false;
  for (; token.kind != Token::End && !token.is(';') && !token.is(',') &&
         !token.is('{') && !token.is('}');
       advance()) {
    isConstant = isConstant && constant.add(token);
    if (isMeasuring && token.kind == Token::Word && length.measured.empty())
      length.measured = token.text;
    isMeasuring |= token.is("sizeof");
  }
  if (isConstant && !constant.getLiteral().empty()) {
    length.initializer = constant.getLiteral();
    length.value = constant.getValue();
  }
}

void Scanner::readStrings(CVariable &array) {
  array.elements = {CElements::String, 1};
  StringRef first = token.text;
  while (token.kind == Token::String) {
    if (!appendUnescaped(token.text, array.bytes))
      return stop(array, token.text,
                  "a string is not closed or has a wrong escape; copy the "
                  "array again");
    array.initializer = span(first, token.text);
    advance();
    if (token.kind == Token::String && !interruption.empty())
      return stop(array, interruption, describeDependence(interruption));
  }
}

/// Reads up to the brace that closes the current scope. A list that is all of
/// its file has none.
void Scanner::readList(CVariable &array) {
  const size_t depth = scopes.size();
  const bool isBare = array.name.empty();
  const unsigned width = array.elements.width;
  Constant element;
  for (; scopes.size() >= depth; advance()) {
    if (!interruption.empty())
      return stop(array, interruption, describeDependence(interruption));
    bool isEnd = token.kind == Token::End;
    if (isEnd && !isBare)
      return stop(array, source.text.rtrim().take_back(0),
                  "the file ends before its closing brace, after " +
                      Twine(array.bytes.size()) +
                      " bytes; copy the whole array again");
    if (token.is('{')) {
      enterBlock();
      continue;
    }
    if (!token.is(',') && !token.is('}') && !isEnd) {
      if (!element.add(token) || !element.fits(width))
        return stop(array, token.text,
                    "expected " + Twine(8 * width) +
                        "-bit numbers between commas, but found " +
                        quote(token.text) + "; copy the array again");
      continue;
    }
    if (!element.getLiteral().empty())
      for (unsigned byte = 0; byte < width; ++byte)
        array.bytes.push_back(element.getValue() >> (8 * byte));
    element = {};
    if (isEnd)
      return;
    if (token.is('}')) {
      array.initializer = span(array.initializer, token.text);
      closeBrace();
    }
  }
}

/// What is left of the initializer is passed over as any other code is.
void Scanner::readInitializer(CVariable variable) {
  // A cast may stand before a pointer's string.
  while (variable.kind == CVariable::Pointer &&
         (token.kind == Token::Word ||
          (token.kind == Token::Symbol &&
           StringRef("()<>*:").contains(token.text[0]))))
    advance();
  StringRef brace = token.is('{') ? token.text : "";
  if (!brace.empty()) {
    enterBlock();
    advance();
  }
  if (variable.kind == CVariable::Scalar) {
    readLength(variable);
    source.lengths.push_back(std::move(variable));
    return;
  }
  if (token.kind == Token::String) {
    readStrings(variable);
  } else if (!brace.empty() && variable.kind == CVariable::Array) {
    variable.initializer = brace;
    readList(variable);
  }
  if (variable.bytes.size() >= kShortestFile ||
      variable.problemPlace.starts_with("#"))
    source.arrays.push_back(std::move(variable));
}

//===----------------------------------------------------------------------===//
// Statements
//===----------------------------------------------------------------------===//

static bool opensWithLinkage(ArrayRef<Token> head) {
  return head.size() >= 2 && head[0].is("extern") &&
         head[1].kind == Token::String;
}

void Scanner::extendHead() {
  // A macro such as __BEGIN_DECLS is no part of the declaration after it.
  bool isApart = head.size() == 1 && head[0].kind == Token::Word &&
                 head[0].text.ends_with("DECLS");
  if (isApart || head.size() == kLongestDeclarator)
    head.clear();
  if (head.empty())
    headStart = token.text;
  head.push_back(token);
  source.needsCxx |= token.is("namespace") || token.is("constexpr") ||
                     token.is("std") ||
                     (conditionals.empty() && opensWithLinkage(head));
}

std::optional<CVariable> Scanner::takeDeclarator() {
  std::optional<CVariable> variable = parseDeclarator(head);
  if (variable) {
    checkName(variable->name);
    for (StringRef name : namespaces)
      checkName(name);
    const Scope &scope = scopes.back();
    variable->namespaces.assign(namespaces.begin(), namespaces.end());
    variable->hasCLinkage |= scope.hasCLinkage;
    variable->canBeDeclared &= !scope.isHidden;
    variable->start = headStart.take_front(0);
    variable->attributeSlot = opensWithLinkage(head) && head.size() > 2
                                  ? head[2].text.take_front(0)
                                  : variable->start;
  }
  head.clear();
  return variable;
}

void Scanner::enterBlock() {
  scopes.push_back(scopes.back());
  scopes.back().isHidden = true;
}

void Scanner::openBrace() {
  Scope scope = scopes.back();
  const Token *keyword =
      find_if(head, [](const Token &word) { return word.is("namespace"); });
  if (keyword != head.end()) {
    for (const Token &word : make_range(keyword + 1, std::as_const(head).end()))
      if (word.kind == Token::Word && namespaces.size() < kMostNamespaces)
        namespaces.push_back(word.text);
    scope.isHidden |= namespaces.size() == scope.namespaceCount ||
                      namespaces.size() == kMostNamespaces;
    scope.namespaceCount = namespaces.size();
  } else if (head.size() == 2 && opensWithLinkage(head)) {
    scope.hasCLinkage = head[1].text == "\"C\"";
  } else if (std::optional<CVariable> variable = takeDeclarator();
             variable && variable->kind != CVariable::Pointer) {
    return readInitializer(std::move(*variable));
  } else {
    scope.isHidden = true;
  }
  scopes.push_back(scope);
  head.clear();
  advance();
}

void Scanner::closeBrace() {
  if (scopes.size() > 1)
    scopes.pop_back();
  namespaces.truncate(scopes.back().namespaceCount);
}

CSource Scanner::run() {
  advance();
  // `xxd -i < FILE` gives only the elements, for another file to include.
  if (token.kind == Token::Number) {
    CVariable list;
    list.kind = CVariable::Array;
    list.initializer = token.text;
    readList(list);
    if (list.bytes.size() >= kShortestFile)
      source.arrays.push_back(std::move(list));
  }
  while (token.kind != Token::End) {
    if (token.is('{')) {
      openBrace();
      continue;
    }
    if (token.is('=')) {
      std::optional<CVariable> variable = takeDeclarator();
      advance();
      if (variable)
        readInitializer(std::move(*variable));
      continue;
    }
    if (token.is(';')) {
      if (std::optional<CVariable> variable = takeDeclarator();
          variable && variable->isExtern)
        source.declarations.insert({variable->name, *variable});
    } else if (token.is('}')) {
      closeBrace();
      head.clear();
    } else {
      extendHead();
    }
    advance();
  }
  // The last entry may end with the text.
  isWithinLimits();
  return std::move(source);
}

CSource CSource::scan(StringRef text) { return Scanner(text).run(); }

unsigned CSource::getLine(StringRef place) const {
  StringRef before = text.take_front(place.begin() - text.begin());
  return 1 + std::max(before.count('\n'), before.count('\r'));
}
