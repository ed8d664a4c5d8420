//===- CArray.cpp - A model as C source -----------------------------------===//

#include "crimp/Format/CArray/CArray.h"

#include "Identifiers.h"
#include "Printing.h"
#include "llvm/Support/Path.h"

using namespace crimp;
using namespace crimp::c;
using namespace llvm;

std::optional<CArray> CArray::forOutput(StringRef sourcePath) {
  StringRef extension = sys::path::extension(sourcePath);
  CArray array;
  array.headerOnly =
      is_contained({".h", ".hh", ".hpp", ".hxx"}, extension.lower());
  if (!array.headerOnly &&
      !is_contained({".c", ".cc", ".cpp", ".cxx"}, extension.lower()))
    return std::nullopt;
  array.symbol = makeGlobalName(sys::path::stem(sourcePath));
  array.headerPath =
      array.headerOnly ? sourcePath.str()
                       : (sourcePath.drop_back(extension.size()) + ".h").str();
  return array;
}

static void printDeclarations(raw_ostream &os, StringRef symbol) {
  os << "extern const unsigned char " << symbol << "[];\n"
     << "extern const unsigned int " << symbol << "_len;\n";
}

void CArray::printSource(raw_ostream &os, ArrayRef<uint8_t> bytes,
                         uint64_t alignment) const {
  os << kBanner << "\n\n";
  if (headerOnly) {
    os << openGuard(symbol) << kIncludeAlignas << "\n";
  } else {
    // The source stands alone, since not every file name can be #included. In
    // C++, a constant has external linkage only if it is declared so.
    os << "#ifdef __cplusplus\nextern \"C\" {\n";
    printDeclarations(os, symbol);
    os << "}\n#else\n#include <stdalign.h>\n#endif\n\n";
  }
  StringRef storage = headerOnly ? "static " : "";
  os << "alignas(" << std::max(alignment, kLeastAlignment) << ") " << storage
     << "const unsigned char " << symbol << "[] = ";
  printInitializer(os, bytes, CElements());
  os << ";\n"
     << storage << "const unsigned int " << symbol << "_len = " << bytes.size()
     << ";\n";
  if (headerOnly)
    os << closeGuard(symbol);
}

void CArray::printHeader(raw_ostream &os) const {
  os << kBanner << "\n\n" << openGuard(symbol) << kOpenCLinkage << "\n";
  printDeclarations(os, symbol);
  os << "\n" << kCloseCLinkage << closeGuard(symbol);
}
