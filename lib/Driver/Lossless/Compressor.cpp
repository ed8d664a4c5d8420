//===- Compressor.cpp - Compress a model within its budgets ---------------===//

#include "Lossless/Compressor.h"

#include "Kinds/ModelKind.h"
#include "Lossless/PlanSearch.h"
#include "Summary/Summarize.h"
#include "crimp/Codec/Internal/CodecInfo.h"
#include "crimp/Driver/Internal/Usage.h"

using namespace mlir;
using namespace crimp;

FailureOr<Compressor> Compressor::run(const Model &input,
                                      const CompressOptions &options,
                                      const ModelSummary *original) {
  FailureOr<const TargetInfo *> chosen =
      input.getKind().chooseTarget(input, options);
  if (failed(chosen))
    return failure();
  const TargetInfo &target = **chosen;
  // Naming a codec that only another runtime decodes is a mistake, but naming
  // one of TFLM's merely narrows the choice.
  for (const ListedCodec &codec : listCodecs())
    if (llvm::is_contained(options.codecs, codec.name) &&
        !llvm::is_contained(target.codecs, Codec(codec.number)) &&
        !llvm::is_contained(getDefaultTarget(Engine::Tflm).codecs,
                            Codec(codec.number)))
      return emitError(input.getLoc()) << "the target " << target.name
                                       << " has no " << codec.name << " codec";
  FailureOr<const DeviceInfo *> device = chooseDevice(input, options.device);
  if (failed(device))
    return failure();
  if (*device && target.engine != Engine::Tflm)
    return emitWrongUsage(input.getLoc())
           << "--device models TFLM, and does not go with the target "
           << target.name;

  Compressor result(
      input, {options, &target, *device,
              original ? *original : summarize(input, {&target, *device})});
  if (!result.budgets.modelsArena() &&
      options.maxArena.value_or(kUnlimitedArena) < kUnlimitedArena)
    emitWarning(input.getLoc())
        << "--max-arena has no effect on the target " << target.name;
  if (failed(result.search(/*isApproximate=*/original != nullptr)))
    return failure();
  return result;
}

LogicalResult Compressor::search(bool isApproximate) {
  const CompressOptions &options = budgets.options;
  // To name codecs, or to give up accuracy for them, is to ask for DECODE.
  const bool namesCodecs = llvm::any_of(
      options.codecs, [](StringRef codec) { return codec != "none"; });
  const bool seeksSmallest = options.lossy && !options.maxSize;
  const FreeCode allFree{true, true};
  const FreeCode free = namesCodecs || isApproximate || seeksSmallest
                            ? allFree
                            : budgets.getFirmware();

  // A stated request outranks the default trade, which yields step by step.
  const Terms utmost{allFree, /*hasSlack=*/false, /*creditsStripping=*/true};
  const Terms steps[] = {{free}, {{true, free.concatenation}}, utmost};
  for (const Terms &terms :
       isApproximate ? ArrayRef(utmost) : ArrayRef(steps)) {
    FailureOr<Attempt> attempt =
        searchPlans(*input, budgets, getStrip(), terms);
    if (failed(attempt))
      return failure();
    if (!best.output.getModule() ||
        isBetter(attempt->summary, best.summary, budgets, free))
      best = std::move(*attempt);
    bool isUnmet =
        budgets.isTooLarge(best.summary) || (namesCodecs && best.plan.empty());
    if (!isUnmet || !options.spec.empty() ||
        budgets.target->engine != Engine::Tflm)
      break;
  }
  unchanged = !isApproximate &&
              !isBetter(best.summary, budgets.before, budgets, free) &&
              isInputAcceptable();
  return success();
}

bool Compressor::isInputAcceptable() const {
  const auto &[options, target, device, before] = budgets;
  if (&best.output.getFormat() != &input->getFormat() || !options.spec.empty())
    return false;
  // It may hold decodes that the flags now rule out.
  for (const TensorRow &row : before.tensors)
    if (row.codec != "none" && !options.codecs.empty() &&
        !llvm::is_contained(options.codecs, row.codec))
      return false;
  return (options.target.empty() && options.device.empty() &&
          target->engine == Engine::Tflm) ||
         budgets.getObstacle(before) == budgets.getObstacle(best.summary);
}

tfl::StripLevel Compressor::getStrip() const {
  return input->getKind().getTraits().canStrip
             ? budgets.options.strip.value_or(tfl::StripLevel::Safe)
             : tfl::StripLevel::None;
}
