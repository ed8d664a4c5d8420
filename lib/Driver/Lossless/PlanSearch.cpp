//===- PlanSearch.cpp - The best attempt, by its real figures -------------===//
//
// The planner works from estimates of the file. Budgets are judged here, on the
// real one.
//
//===----------------------------------------------------------------------===//

#include "Lossless/PlanSearch.h"

#include "crimp/Dialect/Crimp/Internal/SkipReasons.h"

using namespace mlir;
using namespace crimp;

/// By default, the arena may grow by this share of what decoding saves.
constexpr double kArenaShare = 1.0 / 3;
constexpr double kSlack = 0.002;
/// The planner's estimate of the arena may be too high by this much.
constexpr int64_t kArenaErrorBytes = 512;
constexpr unsigned kMostRungs = 24;

bool crimp::isBetter(const ModelSummary &a, const ModelSummary &b,
                     const Budgets &budgets, FreeCode freeCode) {
  auto rank = [&](const ModelSummary &model) {
    return std::tuple(budgets.takesTooMuchArena(model) ? model.arena->required
                                                       : 0,
                      budgets.isTooSlow(model),
                      budgets.isTooLarge(model) ? model.fileBytes : 0,
                      freeCode.getFlashBytes(model));
  };
  return rank(a) < rank(b);
}

namespace {
class PlanSearch {
public:
  PlanSearch(const Model &input, const Budgets &budgets, Terms terms)
      : input(input), budgets(budgets), terms(terms) {}

  FailureOr<Attempt> run(PipelineOptions pipeline);

private:
  FailureOr<Attempt> attempt(const PipelineOptions &pipeline) const {
    return Attempt::run(input, pipeline, budgets.options.output);
  }
  LogicalResult descend(PipelineOptions pipeline, const ModelSummary &lean);
  bool takesTooMuchArena(const ModelSummary &result,
                         const ModelSummary &lean) const;
  /// The arena that the input's own decodes have claimed, and that the default
  /// limit therefore grants; 0 for a plain input.
  int64_t getClaimedArena() const {
    const ModelSummary &before = budgets.before;
    return before.arena && before.decodeCodeBytes ? before.arena->total : 0;
  }
  void explain(Attempt &lean) const;

  const Model &input;
  const Budgets &budgets;
  Terms terms;
  /// Of the attempts with codecs: the first, and the best within the budgets.
  std::vector<TensorRow> firstRows;
  std::vector<std::string> advice;
  std::optional<Attempt> best;
};
} // namespace

bool PlanSearch::takesTooMuchArena(const ModelSummary &result,
                                   const ModelSummary &lean) const {
  const ModelSummary &base = terms.creditsStripping ? budgets.before : lean;
  if (!budgets.limitsArenaByDefault() || !result.arena || !base.arena)
    return budgets.takesTooMuchArena(result);
  return result.arena->total > getClaimedArena() &&
         double(result.arena->total - base.arena->total) >
             kArenaShare * double(base.fileBytes - result.fileBytes);
}

/// Goes down the planner's ladder, from a rung that may just fit. `lean` is the
/// result of the same pipeline without codecs.
LogicalResult PlanSearch::descend(PipelineOptions pipeline,
                                  const ModelSummary &lean) {
  PlanPassOptions &plan = pipeline.plan;
  const bool isMicro = budgets.target->engine == Engine::Tflm;
  if (budgets.limitsArenaByDefault() && lean.arena) {
    const ModelSummary &base = terms.creditsStripping ? budgets.before : lean;
    plan.arenaShare = kArenaShare;
    plan.maxArena =
        base.arena->total +
        int64_t(kArenaShare * double(base.fileBytes - lean.fileBytes));
    plan.maxArena = std::max(plan.maxArena, getClaimedArena());
  }
  if (isMicro && plan.maxArena < kUnlimitedArena)
    plan.maxArena += kArenaErrorBytes;
  if (isMicro && terms.hasSlack)
    plan.slack = kSlack;
  if (isMicro && !terms.freeCode.concatenation &&
      lean.concatenationCodeBytes == 0)
    plan.slicingBytes = getTflmCosts(budgets.device).concatenationCodeBytes;

  int64_t leastFlash = INT64_MAX;
  for (unsigned count = 0; count < kMostRungs; ++count) {
    FailureOr<Attempt> next = attempt(pipeline);
    if (failed(next))
      return failure();
    if (firstRows.empty())
      std::tie(firstRows, advice) = std::tie(next->rows, next->advice);
    const ModelSummary &result = next->summary;
    // Neighbours on the ladder differ by less than the planner can foresee. So
    // that a looser budget is never worse, all those are measured.
    const int64_t flash = terms.freeCode.getFlashBytes(result);
    if (next->plan.empty() || flash - (flash / 256) - 128 > leastFlash)
      break;
    // A table that lost members is built anew, and may take more look-ups.
    if (budgets.isTooSlow(result)) {
      double share = (*budgets.options.maxSlowdown - 1) /
                     (result.slowdown.value_or(1) - 1);
      plan.maxSlowdown = 1 + ((plan.maxSlowdown - 1) * share * 0.998);
      continue;
    }
    ++plan.rung;
    if (takesTooMuchArena(result, lean))
      continue;
    leastFlash = std::min(leastFlash, flash);
    if (!best || isBetter(result, best->summary, budgets, terms.freeCode))
      best = std::move(*next);
    if (!isMicro || !budgets.options.maxArena || budgets.options.lossy)
      break;
  }
  return success();
}

/// Gives an attempt without codecs the reasons why no other was kept.
void PlanSearch::explain(Attempt &lean) const {
  StringRef reason = kSkippedForBudget;
  if (best)
    reason = best->output.size() < lean.output.size()
                 ? StringRef(kSkippedForCode)
                 : "no plan within the budgets makes the file smaller";
  const std::vector<TensorRow> &planned = best ? best->rows : firstRows;
  for (auto [row, other] : llvm::zip(lean.rows, planned))
    row.skipped = other.skipped.empty() ? reason : other.skipped;

  lean.advice = advice;
  lean.remarks.clear();
  for (const TensorRow &row : lean.rows)
    lean.remarks.emplace_back(
        input.getLoc(),
        "tensor " + std::to_string(row.index) +
            (row.name.empty() ? "" : " \"" + row.name + "\"") +
            (row.subgraph ? " in subgraph " + std::to_string(row.subgraph)
                          : "") +
            " is not compressed: " + row.skipped);
}

FailureOr<Attempt> PlanSearch::run(PipelineOptions pipeline) {
  const CompressOptions &options = budgets.options;
  const bool plans =
      options.spec.empty() &&
      llvm::any_of(budgets.target->codecs, [&](Codec codec) {
        return options.codecs.empty() ||
               llvm::is_contained(options.codecs, stringifyCodec(codec));
      });
  // Any plan has to beat what stripping alone gives.
  PipelineOptions plain = pipeline;
  if (plans)
    plain.target.codecs = {"none"};
  FailureOr<Attempt> lean = attempt(plain);
  if (failed(lean) || (plans && failed(descend(pipeline, lean->summary))))
    return failure();

  // An offline plan costs flash, so it is kept only if it meets a budget that
  // nothing else does, or makes room for a saving that outweighs it.
  bool isShort = budgets.takesTooMuchArena(lean->summary) ||
                 (plans && options.maxArena < kUnlimitedArena);
  if (options.maxArena && isShort && budgets.target->engine == Engine::Tflm) {
    pipeline.plansArena = plain.plansArena = true;
    FailureOr<Attempt> tight = attempt(plain);
    if (failed(tight))
      return failure();
    if (tight->summary.arena->required < lean->summary.arena->required &&
        plans && failed(descend(pipeline, tight->summary)))
      return failure();
    if (isBetter(tight->summary, lean->summary, budgets, terms.freeCode))
      lean = std::move(tight);
  }

  if (best && isBetter(best->summary, lean->summary, budgets, terms.freeCode))
    return std::move(*best);
  if (plans)
    explain(*lean);
  return lean;
}

FailureOr<Attempt> crimp::searchPlans(const Model &input,
                                      const Budgets &budgets,
                                      tfl::StripLevel strip, Terms terms) {
  const CompressOptions &options = budgets.options;
  return PlanSearch(input, budgets, terms)
      .run({{budgets.target->name.str(),
             {options.codecs.begin(), options.codecs.end()},
             options.device},
            strip,
            options.spec,
            {options.maxArena.value_or(kUnlimitedArena), 0,
             options.maxSlowdown.value_or(0)}});
}
