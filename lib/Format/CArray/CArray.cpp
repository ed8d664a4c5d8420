//===- CArray.cpp - A model as C source -----------------------------------===//

#include "crimp/Format/CArray/CArray.h"

#include "llvm/ADT/SmallString.h"
#include "llvm/ADT/StringExtras.h"
#include "llvm/Support/Path.h"

using namespace crimp;
using namespace llvm;

static constexpr StringLiteral banner = "/* Written by crimp. */\n\n";

/// Keywords of C and C++, and the names that a compiler takes for itself.
static bool isReserved(StringRef word) {
  constexpr StringLiteral words =
      "alignas alignof and and_eq asm auto bitand bitor bool break case catch "
      "char char16_t char32_t char8_t class co_await co_return co_yield compl "
      "concept const const_cast consteval constexpr constinit continue "
      "decltype default delete do double dynamic_cast else enum explicit "
      "export extern false float for friend goto if inline int linux long main "
      "mutable namespace new noexcept not not_eq nullptr operator or or_eq "
      "private protected public register reinterpret_cast requires restrict "
      "return short signed sizeof static static_assert static_cast std struct "
      "switch template this thread_local throw true try typedef typeid "
      "typename typeof typeof_unqual union unix unsigned using virtual void "
      "volatile wchar_t while xor xor_eq";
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

std::optional<CArray> CArray::forOutput(StringRef sourcePath) {
  StringRef extension = sys::path::extension(sourcePath);
  if (!is_contained({".c", ".cc", ".cpp", ".cxx"}, extension.lower()))
    return std::nullopt;
  CArray array;
  array.symbol = makeCIdentifier(sys::path::stem(sourcePath));
  array.headerPath = (sourcePath.drop_back(extension.size()) + ".h").str();
  return array;
}

static void printBytes(raw_ostream &os, ArrayRef<uint8_t> bytes) {
  constexpr size_t bytesPerLine = 12;
  SmallString<80> line;
  for (size_t start = 0; start < bytes.size(); start += bytesPerLine) {
    line = " ";
    for (uint8_t byte : bytes.drop_front(start).take_front(bytesPerLine)) {
      char text[] = {
          ' ', '0', 'x', hexdigit(byte >> 4, true), hexdigit(byte & 15, true),
          ','};
      line.append(std::begin(text), std::end(text));
    }
    os << line << '\n';
  }
}

void CArray::printSource(raw_ostream &os, ArrayRef<uint8_t> bytes,
                         uint64_t alignment) const {
  // The source stands alone, since not every file name can be #included. In
  // C++, a constant has external linkage only if it is declared so.
  os << banner << "#ifdef __cplusplus\nextern \"C\" {\n"
     << "extern const unsigned char " << symbol << "[];\n"
     << "extern const unsigned int " << symbol << "_len;\n"
     << "}\n#else\n#include <stdalign.h>\n#endif\n\n"
     << "alignas(" << std::max<uint64_t>(alignment, 16)
     << ") const unsigned char " << symbol << "[] = {\n";
  printBytes(os, bytes);
  if (bytes.empty())
    os << "  0x00,\n"; // Neither language has empty arrays.
  os << "};\nconst unsigned int " << symbol << "_len = " << bytes.size()
     << ";\n";
}

void CArray::printHeader(raw_ostream &os) const {
  std::string guard = "CRIMP_" + StringRef(symbol).upper() + "_H";
  os << banner << "#ifndef " << guard << "\n#define " << guard << "\n\n"
     << "#ifdef __cplusplus\nextern \"C\" {\n#endif\n\n"
     << "extern const unsigned char " << symbol << "[];\n"
     << "extern const unsigned int " << symbol << "_len;\n\n"
     << "#ifdef __cplusplus\n}\n#endif\n\n"
     << "#endif /* " << guard << " */\n";
}
