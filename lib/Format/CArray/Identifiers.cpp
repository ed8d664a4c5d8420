//===- Identifiers.cpp - Names that C and C++ accept ----------------------===//

#include "Identifiers.h"

#include "crimp/Format/CArray/CArray.h"
#include "crimp/Format/CArray/Internal/LibraryNames.h"
#include "llvm/ADT/StringExtras.h"

using namespace crimp;
using namespace llvm;

/// Keywords of C and C++, and the names that a compiler takes for itself.
static bool isReserved(StringRef word) {
  constexpr StringLiteral words =
      "alignas alignof and and_eq asm auto bitand bitor bool break case catch "
      "char char16_t char32_t char8_t class co_await co_return co_yield compl "
      "concept const const_cast consteval constexpr constinit continue "
      "contract_assert decltype default delete do double dynamic_cast else "
      "enum explicit export extern false float for friend goto i386 if inline "
      "int linux long main mutable namespace new noexcept not not_eq nullptr "
      "operator or or_eq private protected public register reinterpret_cast "
      "requires restrict return short signed sizeof static static_assert "
      "static_cast std struct switch template this thread_local throw true try "
      "typedef typeid typename typeof typeof_unqual union unix unsigned using "
      "virtual void volatile wchar_t while xor xor_eq";
  return is_contained(split(words, ' '), word);
}

std::string crimp::makeCIdentifier(StringRef stem) {
  SmallVector<StringRef> words;
  while (!(stem = stem.drop_until(isAlnum)).empty()) {
    words.push_back(stem.take_while(isAlnum));
    stem = stem.drop_front(words.back().size());
  }
  if (words.empty() || isDigit(words[0][0]) || isReserved(join(words, "_")))
    words.insert(words.begin(), "model");
  return join(words, "_");
}

std::string c::makeGlobalName(StringRef stem) {
  std::string name = makeCIdentifier(stem);
  return isCLibraryName(name) ? "model_" + name : name;
}
