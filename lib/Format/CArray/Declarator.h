//===- Declarator.h - What a declaration declares ---------------*- C++ -*-===//

#ifndef CRIMP_LIB_FORMAT_CARRAY_DECLARATOR_H
#define CRIMP_LIB_FORMAT_CARRAY_DECLARATOR_H

#include "Lexer.h"
#include "crimp/Format/CArray/Internal/CSource.h"
#include "llvm/ADT/ArrayRef.h"

namespace crimp::c {

/// Whether `word` is, or is part of, the name of an integer type.
bool isIntegerWord(llvm::StringRef word);

/// Whether `name` could be that of a model's length.
bool soundsLikeLength(llvm::StringRef name);

/// Reads the tokens before an initializer or a semicolon. Words that are
/// neither a type nor the name are taken for macros that give attributes.
/// Nothing unless they declare a row of integers, a pointer or a length.
std::optional<CVariable> parseDeclarator(llvm::ArrayRef<Token> tokens);

} // namespace crimp::c

#endif // CRIMP_LIB_FORMAT_CARRAY_DECLARATOR_H
