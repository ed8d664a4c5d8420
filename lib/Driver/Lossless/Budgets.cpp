//===- Budgets.cpp - What a result may cost -------------------------------===//

#include "Lossless/Budgets.h"

#include "crimp/Dialect/Crimp/Transforms/Passes.h"
#include "llvm/Support/FormatVariadic.h"

using namespace mlir;
using namespace crimp;
using llvm::formatv;

constexpr double kSlowdownWorthAWarning = 2;

bool Budgets::limitsArenaByDefault() const {
  return target->engine == Engine::Tflm && !options.maxArena &&
         options.spec.empty();
}

StringRef Budgets::getObstacle(const ModelSummary &model) const {
  for (const RuntimeSupport &runtime : model.runtimes)
    if (target->name == runtime.target)
      return runtime.obstacle;
  return "";
}

LogicalResult
Budgets::check(const ModelSummary &result, Location loc,
               function_ref<void(InFlightDiagnostic &)> explainSize) const {
  StringRef subject = options.spec.empty() ? "even with no decode, the model"
                                           : "with this spec, the model";
  if (takesTooMuchArena(result))
    return emitError(loc) << "--max-arena=" << *options.maxArena
                          << " is not met: " << subject << " needs an arena of "
                          << result.arena->required << " bytes";
  if (isTooSlow(result))
    return emitError(
        loc,
        formatv("--max-slowdown={0} is not met: {1} is an estimated "
                "{2:F2} times slower",
                options.maxSlowdown, subject, result.slowdown.value_or(1)));
  if (isTooLarge(result)) {
    InFlightDiagnostic error =
        emitError(loc) << "--max-size=" << *options.maxSize
                       << " is not met: the smallest size reachable with these "
                       << "flags is " << result.fileBytes << " bytes";
    explainSize(error);
    return error;
  }
  if (StringRef obstacle = getObstacle(result); !obstacle.empty())
    emitWarning(loc) << "the target " << target->name
                     << " cannot load this model: " << obstacle;
  if (int64_t growth = getFlashChange(result);
      growth > 0 && growth > result.fileBytes - before.fileBytes)
    emitWarning(loc)
        << "the firmware grows by an estimated " << growth
        << " bytes, since the kernels that this file needs add more than it "
           "saves; if they are linked anyway, say so with --firmware-has";
  if (!options.maxSlowdown && result.slowdown > kSlowdownWorthAWarning)
    emitWarning(loc,
                formatv("decoding makes inference an estimated {0:F1} times "
                        "slower; set a limit with --max-slowdown",
                        result.slowdown.value_or(1)));
  return success();
}
