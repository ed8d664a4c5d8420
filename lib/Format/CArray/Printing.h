//===- Printing.h - Pieces of the source that crimp writes ------*- C++ -*-===//

#ifndef CRIMP_LIB_FORMAT_CARRAY_PRINTING_H
#define CRIMP_LIB_FORMAT_CARRAY_PRINTING_H

#include "crimp/Format/CArray/Internal/ArrayWriter.h"

namespace crimp::c {

constexpr uint64_t kLeastAlignment = 16;

/// Marks a header that may be replaced without a copy.
constexpr llvm::StringLiteral kBanner = "/* Written by crimp. */";
constexpr llvm::StringLiteral kIncludeAlignas =
    "#ifndef __cplusplus\n#include <stdalign.h>\n#endif\n";
constexpr llvm::StringLiteral kIncludeTypes =
    "#include <stddef.h>\n#include <stdint.h>\n";
constexpr llvm::StringLiteral kOpenCLinkage =
    "#ifdef __cplusplus\nextern \"C\" {\n#endif\n";
constexpr llvm::StringLiteral kCloseCLinkage =
    "#ifdef __cplusplus\n}\n#endif\n";

std::string openGuard(llvm::StringRef symbol);
std::string closeGuard(llvm::StringRef symbol);

/// A list in braces, or a string in pieces. Zeros fill the last element.
void printInitializer(llvm::raw_ostream &os, llvm::ArrayRef<uint8_t> bytes,
                      CElements elements, llvm::StringRef lineEnd = "\n");

/// The macros that end a header, named after `symbol`. Empty if there are none.
std::string formatMacros(llvm::StringRef symbol, const FirmwareNeeds &needs);
/// Where `text` has those of an earlier run; empty if it has none.
llvm::StringRef findMacros(llvm::StringRef text);

} // namespace crimp::c

#endif // CRIMP_LIB_FORMAT_CARRAY_PRINTING_H
