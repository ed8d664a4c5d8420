//===- Compressor.cpp - Compress a model within its budgets ---------------===//
//
// The planner works from estimates of the file. Budgets are judged here, on the
// real one, and the planner is run again with less if it overshot.
//
//===----------------------------------------------------------------------===//

#include "Lossless/Compressor.h"

#include "Kinds/ModelKind.h"
#include "Summary/Summarize.h"
#include "crimp/Codec/Internal/CodecInfo.h"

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
  if (target.codecs.empty() &&
      options.maxArena.value_or(kUnlimitedArena) < kUnlimitedArena)
    emitWarning(input.getLoc())
        << "--max-arena has no effect on the target " << target.name;

  Compressor result(input, {options, &target,
                            original ? *original : summarize(input, &target)});
  FailureOr<Attempt> attempt = result.search();
  if (failed(attempt))
    return failure();
  result.best = std::move(*attempt);
  result.unchanged = !original && result.best.output.size() >= input.size() &&
                     result.isInputAcceptable();
  return result;
}

FailureOr<Attempt> Compressor::search() const {
  const auto &[options, target, before] = budgets;
  PipelineOptions pipeline{
      {target->name.str(), {options.codecs.begin(), options.codecs.end()}},
      getStrip(),
      options.spec,
      {options.maxArena.value_or(kUnlimitedArena), 0,
       options.maxSlowdown.value_or(0)}};
  if (!options.spec.empty() || target->codecs.empty())
    return Attempt::run(*input, pipeline, options.output);

  // What stripping alone saves earns arena too, and any plan has to beat it.
  PipelineOptions withoutCodecs = pipeline;
  withoutCodecs.target.codecs = {"none"};
  FailureOr<Attempt> lean = Attempt::run(*input, withoutCodecs, options.output);
  if (failed(lean))
    return failure();
  if (budgets.limitsArenaByDefault() && before.arena) {
    pipeline.plan.arenaShare = kArenaShare;
    pipeline.plan.maxArena =
        before.arena->total + ((before.fileBytes - lean->output.size()) / 3);
  }

  for (int64_t margin = 16; margin <= 4096; margin *= 2) {
    FailureOr<Attempt> attempt = Attempt::run(*input, pipeline, options.output);
    if (failed(attempt) || attempt->plan.empty())
      return attempt;
    if (attempt->output.size() >= lean->output.size())
      break;
    int64_t excess = budgets.getArenaExcess(attempt->summary);
    if (excess <= 0 && !budgets.isTooSlow(attempt->summary))
      return attempt;
    if (excess > 0)
      pipeline.plan.maxArena -= excess + margin;
    // A table that lost members is built anew, and may take more look-ups.
    if (budgets.isTooSlow(attempt->summary)) {
      double share = (*options.maxSlowdown - 1) /
                     (attempt->summary.slowdown.value_or(1) - 1);
      pipeline.plan.maxSlowdown = 1 + ((pipeline.plan.maxSlowdown - 1) *
                                       (share * (1 - (double(margin) / 8192))));
    }
  }
  for (TensorRow &row : lean->rows)
    row.skipped = "no plan within the budgets makes the file smaller";
  return lean;
}

bool Compressor::isInputAcceptable() const {
  const auto &[options, target, before] = budgets;
  if (&best.output.getFormat() != &input->getFormat() ||
      !options.spec.empty() || budgets.getArenaExcess(before) > 0 ||
      budgets.isTooSlow(before))
    return false;
  // It may hold decodes that the flags now rule out.
  for (const TensorRow &row : before.tensors)
    if (row.codec != "none" && !options.codecs.empty() &&
        !llvm::is_contained(options.codecs, row.codec))
      return false;
  return (options.target.empty() && target->engine == Engine::Tflm) ||
         budgets.getObstacle(before) == budgets.getObstacle(best.summary);
}

tfl::StripLevel Compressor::getStrip() const {
  return input->getKind().getTraits().canStrip
             ? budgets.options.strip.value_or(tfl::StripLevel::Safe)
             : tfl::StripLevel::None;
}
