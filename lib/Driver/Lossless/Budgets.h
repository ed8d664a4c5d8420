//===- Budgets.h - What a result may cost -----------------------*- C++ -*-===//

#ifndef CRIMP_LIB_DRIVER_LOSSLESS_BUDGETS_H
#define CRIMP_LIB_DRIVER_LOSSLESS_BUDGETS_H

#include "crimp/Dialect/Crimp/Internal/TargetInfo.h"
#include "crimp/Driver/Commands.h"

namespace crimp {

/// By default, the arena may grow by a third of the bytes saved.
constexpr double kArenaShare = 0.333;

struct Budgets {
  CompressOptions options;
  const TargetInfo *target;
  /// The model that growth and savings count from.
  ModelSummary before;

  bool limitsArenaByDefault() const;
  /// By how much `result` takes more arena than it may.
  int64_t getArenaExcess(const ModelSummary &result) const;
  bool isTooSlow(const ModelSummary &result) const {
    return options.maxSlowdown && result.slowdown > options.maxSlowdown;
  }
  /// Why the target's runtime cannot load `model`; empty if it can.
  llvm::StringRef getObstacle(const ModelSummary &model) const;

  /// Refuses a `result` that misses a budget, and warns of what else it costs.
  /// `explainSize` may add notes to the error about --max-size.
  mlir::LogicalResult
  check(const ModelSummary &result, mlir::Location loc,
        llvm::function_ref<void(mlir::InFlightDiagnostic &)> explainSize) const;
};

} // namespace crimp

#endif // CRIMP_LIB_DRIVER_LOSSLESS_BUDGETS_H
