//===- Words.h - Lists in messages ------------------------------*- C++ -*-===//

#ifndef CRIMP_HOST_INTERNAL_WORDS_H
#define CRIMP_HOST_INTERNAL_WORDS_H

#include "llvm/ADT/StringExtras.h"

namespace crimp {

/// Such as "a, b or c".
template <typename Range>
std::string listAlternatives(Range &&words) {
  auto all = llvm::to_vector_of<llvm::StringRef>(words);
  if (all.size() < 2)
    return llvm::join(all, "");
  return llvm::join(llvm::drop_end(all), ", ") + " or " + all.back().str();
}

} // namespace crimp

#endif // CRIMP_HOST_INTERNAL_WORDS_H
