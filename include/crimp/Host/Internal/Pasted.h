//===- Pasted.h - What pasting leaves in text -------------------*- C++ -*-===//

#ifndef CRIMP_HOST_INTERNAL_PASTED_H
#define CRIMP_HOST_INTERNAL_PASTED_H

#include "llvm/ADT/StringRef.h"

#include <optional>

namespace crimp {

/// What a web page, a chat or a word processor puts in place of plain text.
struct Pasted {
  /// In bytes.
  size_t size;
  /// If so, nothing shows that it is there.
  bool isBlank;
  /// What it is, and what to do about it.
  std::string explanation;
};

/// Nothing unless `text` opens with such a character, or with a Markdown fence.
std::optional<Pasted> matchPasted(llvm::StringRef text);

} // namespace crimp

#endif // CRIMP_HOST_INTERNAL_PASTED_H
