//===- Compressor.cpp - Compress a model within its budgets ---------------===//
//
// The planner works from estimates of the file. Budgets are judged here, on the
// real one, and the planner is run again with less if it overshot.
//
//===----------------------------------------------------------------------===//

#include "Compressor.h"

#include "ModelKind.h"
#include "Summarize.h"
#include "crimp/Dialect/TFLite/IR/Runtimes.h"
#include "crimp/Target/CArray/CArray.h"
#include "llvm/ADT/StringExtras.h"
#include "llvm/Support/FormatVariadic.h"

using namespace mlir;
using namespace crimp;
using llvm::formatv;

/// By default, the arena may grow by a third of the bytes saved.
constexpr double kArenaShare = 0.333;
constexpr double kSlowdownWorthAWarning = 2;

LogicalResult Compressor::chooseTarget() {
  FailureOr<StringRef> name = input.getKind().chooseTarget(input, options);
  if (failed(name))
    return failure();
  target = TargetAttr::getPreset(loc.getContext(), *name);
  if (llvm::is_contained(options.codecs, stringifyCodec(Codec::Float)) &&
      !target.supports(Codec::Float))
    return emitError(loc) << "the target " << *name << " has no float codec";
  if (!decodes() && options.maxArena && *options.maxArena < kUnlimitedArena)
    emitWarning(loc) << "--max-arena has no effect on the target " << *name;
  return success();
}

int64_t Compressor::getArenaExcess(const ModelSummary &result) const {
  if (!decodes() || !result.arena || !before.arena)
    return 0;
  if (options.maxArena)
    return result.arena->required - *options.maxArena;
  if (!limitsArenaByDefault())
    return 0;
  return result.arena->total - before.arena->total -
         (std::max<int64_t>(before.fileBytes - result.fileBytes, 0) / 3);
}

FailureOr<Attempt> Compressor::search() const {
  PipelineOptions pipeline{
      {target.getName().str(), {options.codecs.begin(), options.codecs.end()}},
      getStrip(),
      options.spec,
      {options.maxArena.value_or(kUnlimitedArena), 0,
       options.maxSlowdown.value_or(0)}};
  if (!options.spec.empty() || !decodes())
    return Attempt::run(input, pipeline, options.output);

  // What stripping alone saves earns arena too, and any plan has to beat it.
  PipelineOptions withoutCodecs = pipeline;
  withoutCodecs.target.codecs = {"none"};
  FailureOr<Attempt> lean = Attempt::run(input, withoutCodecs, options.output);
  if (failed(lean))
    return failure();
  if (limitsArenaByDefault() && before.arena) {
    pipeline.plan.arenaShare = kArenaShare;
    pipeline.plan.maxArena =
        before.arena->total + ((before.fileBytes - lean->output.size()) / 3);
  }

  for (int64_t margin = 16; margin <= 4096; margin *= 2) {
    FailureOr<Attempt> attempt = Attempt::run(input, pipeline, options.output);
    if (failed(attempt) || attempt->plan.empty())
      return attempt;
    if (attempt->output.size() >= lean->output.size())
      break;
    int64_t excess = getArenaExcess(attempt->summary);
    if (excess <= 0 && !isTooSlow(attempt->summary))
      return attempt;
    if (excess > 0)
      pipeline.plan.maxArena -= excess + margin;
    // A table that lost members is built anew, and may take more look-ups.
    if (isTooSlow(attempt->summary)) {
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
  if (&best.output.getFormat() != &input.getFormat() || !options.spec.empty() ||
      getArenaExcess(before) > 0 || isTooSlow(before))
    return false;
  // It may hold decodes that the flags now rule out.
  for (const TensorRow &row : before.tensors)
    if (row.codec != "none" && !options.codecs.empty() &&
        !llvm::is_contained(options.codecs, row.codec))
      return false;
  return (options.target.empty() && tfl::isTflm(target)) ||
         getObstacle(before) == getObstacle(best.summary);
}

LogicalResult Compressor::run() {
  if (failed(chooseTarget()))
    return failure();
  before = original ? *original : summarize(input, tfl::isTflm(target));
  FailureOr<Attempt> attempt = search();
  if (failed(attempt))
    return failure();
  best = std::move(*attempt);
  unchanged =
      !original && best.output.size() >= input.size() && isInputAcceptable();
  return success();
}

/// Tries each looser flag on its own, then all of them together.
void Compressor::suggestRemedies(InFlightDiagnostic &error, Reach reach) const {
  using Remedy = std::pair<std::string, std::function<void(CompressOptions &)>>;
  SmallVector<Remedy> remedies;
  bool plans = decodes() && options.spec.empty();
  if (input.getKind().canStrip() && getStrip() != tfl::StripLevel::All)
    remedies.emplace_back("--strip=all",
                          [](auto &o) { o.strip = tfl::StripLevel::All; });
  if (plans && (limitsArenaByDefault() ||
                options.maxArena.value_or(kUnlimitedArena) < kUnlimitedArena))
    remedies.emplace_back("--max-arena=unlimited",
                          [](auto &o) { o.maxArena = kUnlimitedArena; });
  if (plans && target.getName() == "tflm")
    remedies.emplace_back("--target=tflm-reference",
                          [](auto &o) { o.target = "tflm-reference"; });
  if (plans && options.maxSlowdown)
    remedies.emplace_back("no --max-slowdown",
                          [](auto &o) { o.maxSlowdown.reset(); });
  if (plans && !options.codecs.empty())
    remedies.emplace_back("no --codecs", [](auto &o) { o.codecs.clear(); });
  if (!options.spec.empty())
    remedies.emplace_back("no --spec", [](auto &o) { o.spec.clear(); });

  ScopedDiagnosticHandler quiet(loc.getContext(), [](Diagnostic &) {});
  auto sizeWith = [&](ArrayRef<Remedy> chosen) {
    CompressOptions looser = options;
    for (const Remedy &remedy : chosen)
      remedy.second(looser);
    return reach(looser);
  };
  // Under --lossy, `reach` does without calibration, and must be compared
  // alike.
  const int64_t current = std::min(getAfter().fileBytes,
                                   options.lossy ? reach(options) : INT64_MAX);
  int64_t smallest = current;
  auto suggest = [&](const std::string &flags, int64_t size, int64_t toBeat) {
    if (size < toBeat)
      error.attachNote(UnknownLoc::get(loc.getContext()))
          << "with " << flags << " it would take " << size << " bytes";
    smallest = std::min(smallest, size);
  };
  for (const Remedy &remedy : remedies)
    suggest(remedy.first, sizeWith(remedy), current);
  if (remedies.size() > 1)
    suggest(llvm::join(llvm::make_first_range(remedies), ", "),
            sizeWith(remedies), smallest);
  if (smallest > options.maxSize && !options.lossy)
    error.attachNote(UnknownLoc::get(loc.getContext()))
        << "no flag gets there without loss; the model needs fewer weights or "
           "coarser ones, which --lossy makes";
}

LogicalResult Compressor::checkBudgets(Reach reach) const {
  const ModelSummary &after = getAfter();
  StringRef subject = options.spec.empty() ? "even with no decode, the model"
                                           : "with this spec, the model";
  if (options.maxArena && after.arena && getArenaExcess(after) > 0)
    return emitError(loc) << "--max-arena=" << *options.maxArena
                          << " is not met: " << subject << " needs an arena of "
                          << after.arena->required << " bytes";
  if (isTooSlow(after))
    return emitError(
        loc, formatv("--max-slowdown={0} is not met: {1} is an estimated "
                     "{2:F2} times slower",
                     options.maxSlowdown, subject, after.slowdown.value_or(1)));
  if (options.maxSize && after.fileBytes > *options.maxSize) {
    InFlightDiagnostic error =
        emitError(loc) << "--max-size=" << *options.maxSize
                       << " is not met: the smallest size reachable with these "
                       << "flags is " << after.fileBytes << " bytes";
    suggestRemedies(error, reach);
    return error;
  }
  if (StringRef obstacle = getObstacle(after); !obstacle.empty())
    emitWarning(loc) << "the target " << target.getName().getValue()
                     << " cannot load this model: " << obstacle;
  if (!options.maxSlowdown && after.slowdown > kSlowdownWorthAWarning)
    emitWarning(loc,
                formatv("decoding makes inference an estimated {0:F1} times "
                        "slower; set a limit with --max-slowdown",
                        after.slowdown.value_or(1)));
  return success();
}

LogicalResult Compressor::write(OutputFiles &files) const {
  if (!unchanged && failed(input.verifyAgainst(best.output, kResultDiffers)))
    return failure();
  llvm::Error error =
      (unchanged ? input : best.output).write(files, options.output);
  if (!error && !options.emitSpec.empty()) {
    if (unchanged && !best.plan.empty())
      emitWarning(loc) << "the input is kept as it is, and the plan in "
                       << options.emitSpec << " would not make it smaller";
    error = files.add(options.emitSpec,
                      [&](raw_ostream &os) { printSpec(os, best.plan); });
  }
  return emitIfError(*loc.getContext(), std::move(error));
}

CompressionSummary Compressor::takeSummary() && {
  CompressionSummary summary;
  summary.target = target.getName().str();
  summary.strip = std::array{"none", "safe", "all"}[size_t(getStrip())];
  summary.pipeline = std::move(best.pipeline);
  summary.unchanged = unchanged;
  summary.after = getAfter();
  summary.after.path = options.output;
  if (unchanged && !best.plan.empty()) {
    summary.tensors = before.tensors;
  } else {
    summary.tensors = std::move(best.rows);
    summary.sharedTableBytes = best.sharedTableBytes;
  }
  summary.before = std::move(before);
  if (std::optional<CArray> array = CArray::forOutput(options.output)) {
    summary.arraySymbol = array->getSymbol();
    summary.arrayHeader = array->getHeaderPath();
  }
  return summary;
}
