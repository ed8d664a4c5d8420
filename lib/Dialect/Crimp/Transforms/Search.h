//===- Search.h - The smallest file within the budgets ----------*- C++ -*-===//

#ifndef CRIMP_LIB_DIALECT_CRIMP_TRANSFORMS_SEARCH_H
#define CRIMP_LIB_DIALECT_CRIMP_TRANSFORMS_SEARCH_H

#include "Candidate.h"
#include "crimp/Dialect/Crimp/IR/RuntimeModel.h"

namespace crimp {

struct Budgets {
  /// The arena may take `maxArena + arenaShare * bytes saved`.
  int64_t maxArena = 0;
  double arenaShare = 0;
  /// 0 for no limit.
  double maxSlowdown = 0;
  /// These are as the options of crimp-plan.
  int64_t slicingBytes = 0;
  double slack = 0;
  unsigned rung = 0;
};

struct Choice {
  Coding coding;
  Slicing slicing;
};

struct SearchResult {
  /// For each candidate; nothing where it stays plain.
  std::vector<std::optional<Choice>> choices;
  int64_t saving = 0;
};

SearchResult searchPlan(llvm::ArrayRef<Candidate> candidates, TargetAttr target,
                        const RuntimeModel &runtime, const Budgets &budgets);

} // namespace crimp

#endif // CRIMP_LIB_DIALECT_CRIMP_TRANSFORMS_SEARCH_H
