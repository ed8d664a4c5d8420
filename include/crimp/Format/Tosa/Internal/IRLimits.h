//===- IRLimits.h - What MLIR's parser can bear -----------------*- C++ -*-===//

#ifndef CRIMP_FORMAT_TOSA_INTERNAL_IRLIMITS_H
#define CRIMP_FORMAT_TOSA_INTERNAL_IRLIMITS_H

#include "llvm/Support/Error.h"

namespace crimp {

/// MLIR parses a number in cubic time, and prints one in quadratic time.
constexpr size_t kMaxIRDigits = 1000;
/// Each value of such a type has fewer digits than that.
constexpr uint64_t kMaxIRIntegerBits = 2048;

llvm::Error checkIRNesting(uint64_t depth);
llvm::Error checkIntegerWidth(uint64_t bits);

/// Refuses text that would overflow the parser's stack, or hold it up. The
/// message opens with the line.
llvm::Error checkIRText(llvm::StringRef text);

} // namespace crimp

#endif // CRIMP_FORMAT_TOSA_INTERNAL_IRLIMITS_H
