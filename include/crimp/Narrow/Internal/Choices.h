//===- Choices.h - Which precision each weight gets -------------*- C++ -*-===//

#ifndef CRIMP_NARROW_INTERNAL_CHOICES_H
#define CRIMP_NARROW_INTERNAL_CHOICES_H

#include "crimp/Narrow/Internal/Narrower.h"

namespace crimp {

class PrecisionChoices {
public:
  /// Rounds each weight to its grids down to `narrowest`. `inputs` is empty, or
  /// has an entry for each weight.
  PrecisionChoices(mlir::MLIRContext *context,
                   llvm::ArrayRef<WideWeight> weights, Precision narrowest,
                   llvm::ArrayRef<std::optional<InputProducts>> inputs);

  /// An entry for each weight, as `Narrower::rewrite` takes them.
  using Choice = std::vector<const Narrowed *>;

  /// `precision` for all but small and sensitive weights, which stay wider.
  Choice chooseEverywhere(Precision precision) const;
  /// The least error that saves `bytes`, or else the most that can be saved.
  Choice chooseToSave(int64_t bytes) const;
  int64_t getSaving(const Choice &choice) const;

private:
  int64_t getBytes(size_t weight, const Narrowed *form) const;

  llvm::ArrayRef<WideWeight> weights;
  /// For each weight, ever smaller forms with ever more error.
  std::vector<std::vector<Narrowed>> forms;
};

} // namespace crimp

#endif // CRIMP_NARROW_INTERNAL_CHOICES_H
