//===- PlanSearch.h - The best attempt, by its real figures -----*- C++ -*-===//

#ifndef CRIMP_LIB_DRIVER_LOSSLESS_PLANSEARCH_H
#define CRIMP_LIB_DRIVER_LOSSLESS_PLANSEARCH_H

#include "Lossless/Attempt.h"
#include "Lossless/Budgets.h"

namespace crimp {

/// How a search weighs a plan against what it costs.
struct Terms {
  FreeCode freeCode;
  /// Whether a few bytes may be given up for less arena or time.
  bool hasSlack = true;
  /// Whether what stripping saves earns arena too, where no flag limits that.
  bool creditsStripping = false;
};

/// Whether `a` is a better result than `b`: first by the stated budgets that it
/// meets, and then by its flash.
bool isBetter(const ModelSummary &a, const ModelSummary &b,
              const Budgets &budgets, FreeCode freeCode);

/// The result may still miss a budget, if every attempt does.
mlir::FailureOr<Attempt> searchPlans(const Model &input, const Budgets &budgets,
                                     tfl::StripLevel strip, Terms terms);

} // namespace crimp

#endif // CRIMP_LIB_DRIVER_LOSSLESS_PLANSEARCH_H
