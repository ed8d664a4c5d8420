//===- YamlText.h - YAML as people type and paste it ------------*- C++ -*-===//
//
// LLVM's parser takes a tab for one space and a no-break space for a letter. It
// then fails on some later line, or reads another document than was meant.
//
//===----------------------------------------------------------------------===//

#ifndef CRIMP_LIB_SPEC_YAMLTEXT_H
#define CRIMP_LIB_SPEC_YAMLTEXT_H

#include "llvm/Support/Error.h"
#include "llvm/Support/MemoryBufferRef.h"

namespace crimp {

struct YamlText {
  /// Valid UTF-8, in which every line ends with a line feed.
  std::string text;
  /// Located messages for the first trace of pasting and the first slip of the
  /// hand, such as a tab. Either may be harmless, but if anything is wrong with
  /// the document, it is the likely cause.
  std::string pasted, mistyped;
};

/// Takes UTF-8 or, after a BOM, UTF-16.
llvm::Expected<YamlText> readYamlText(llvm::MemoryBufferRef file);

} // namespace crimp

#endif // CRIMP_LIB_SPEC_YAMLTEXT_H
