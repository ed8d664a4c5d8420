//===- SkipReasons.h - Why the planner leaves a tensor plain ----*- C++ -*-===//

#ifndef CRIMP_DIALECT_CRIMP_INTERNAL_SKIPREASONS_H
#define CRIMP_DIALECT_CRIMP_INTERNAL_SKIPREASONS_H

#include "llvm/ADT/StringRef.h"

namespace crimp {

constexpr llvm::StringLiteral kSkippedForBudget =
    "it does not fit the arena or time budget";
constexpr llvm::StringLiteral kSkippedForCode =
    "the saving would not repay the code that DECODE adds to the firmware";

} // namespace crimp

#endif // CRIMP_DIALECT_CRIMP_INTERNAL_SKIPREASONS_H
