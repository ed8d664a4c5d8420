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
  /// A located message for the first slip that may be harmless, such as a tab.
  /// If anything is wrong with the document, this is the likely cause.
  std::string suspicion;
};

/// Takes UTF-8 or, after a BOM, UTF-16. Refuses what pasting has spoilt.
llvm::Expected<YamlText> readYamlText(llvm::MemoryBufferRef file);

} // namespace crimp

#endif // CRIMP_LIB_SPEC_YAMLTEXT_H
