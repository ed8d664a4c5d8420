//===- Fit.cpp - A plan that keeps to its budgets -------------------------===//

#include "Generate/Fit.h"

using namespace mlir;
using namespace crimp;

using layer::Goal;

FailureOr<Plan> Fitter::make(const layer::PlanPassOptions &terms) const {
  OwningOpRef<ModuleOp> module = ModuleOp(layers).clone();
  if (failed(runPipeline(
          *module, [&](OpPassManager &pm) { buildScheduling(pm, terms); })))
    return failure();
  FailureOr<MeasuredProgram> measured =
      measureProgram(*module, options.selfTest);
  if (failed(measured))
    return failure();
  return Plan{std::move(module), std::move(*measured)};
}

/// The planner's figures are close, but only a finished plan's are exact. So it
/// is asked for less, by what it was over.
FailureOr<Plan> Fitter::approach(layer::PlanPassOptions terms) const {
  constexpr int mostTrials = 4;
  for (int trial = 1;; ++trial) {
    FailureOr<Plan> plan = make(terms);
    if (failed(plan))
      return failure();
    const bool isOverFlash = terms.maxFlash != 0 && getExcessFlash(*plan) > 0;
    if (trial == mostTrials || (!isOverFlash && getExcessRam(*plan) <= 0))
      return plan;
    for (auto [budget, excess] :
         {std::pair(&terms.maxFlash, getExcessFlash(*plan)),
          std::pair(&terms.maxRam, getExcessRam(*plan))})
      if (*budget != 0 && excess > 0)
        *budget = std::max<int64_t>(*budget - (excess * trial * trial), 1);
  }
}

FailureOr<Plan> Fitter::run() const {
  auto getTerm = [](std::optional<int64_t> budget) {
    return budget ? std::max<int64_t>(*budget, 1) : 0;
  };
  FailureOr<Plan> plan =
      approach({goal, getTerm(options.maxFlash), getTerm(options.maxRam)});
  if (failed(plan) || fits(*plan))
    return plan;
  // These two do not depend on the budget that they stand for, so that the
  // least figure in an error can be met.
  plan = approach({Goal::Size, 0, getTerm(options.maxRam)});
  return failed(plan) || getExcessRam(*plan) <= 0 ? std::move(plan)
                                                  : make({Goal::Ram, 0, 0});
}

LogicalResult Fitter::refuse(const Plan &closest, Location loc) const {
  if (getExcessRam(closest) > 0)
    return emitError(loc) << "--max-ram=" << *options.maxRam
                          << " is not met: the least is "
                          << closest.getRamBytes() << " bytes, with "
                          << closest.getFlashBytes()
                          << " of flash; nothing was written";
  return emitError(loc) << "--max-flash=" << *options.maxFlash
                        << " is not met: the least is "
                        << closest.getFlashBytes() << " bytes"
                        << (options.maxRam ? " within --max-ram" : "")
                        << (options.lossy ? "" : ", or less with --lossy")
                        << "; nothing was written";
}
