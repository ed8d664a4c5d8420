//===- Remedies.cpp - The flags that would give a smaller file ------------===//

#include "Lossless/Remedies.h"

#include "Kinds/ModelKind.h"
#include "Summary/PayloadRows.h"
#include "crimp/Dialect/Crimp/Internal/SkipReasons.h"
#include "llvm/ADT/StringExtras.h"

using namespace mlir;
using namespace crimp;

void crimp::suggestRemedies(
    InFlightDiagnostic &error, const Compressor &result,
    function_ref<int64_t(const CompressOptions &)> reach) {
  const Budgets &budgets = result.getBudgets();
  const CompressOptions &options = budgets.options;
  MLIRContext *context = result.getInput().getLoc().getContext();
  using Remedy = std::pair<std::string, std::function<void(CompressOptions &)>>;
  SmallVector<Remedy> remedies;
  bool plans = !budgets.target->codecs.empty() && options.spec.empty();
  if (result.getInput().getKind().getTraits().canStrip &&
      result.getStrip() != tfl::StripLevel::All)
    remedies.emplace_back("--strip=all",
                          [](auto &o) { o.strip = tfl::StripLevel::All; });
  if (plans && (budgets.limitsArenaByDefault() ||
                options.maxArena.value_or(kUnlimitedArena) < kUnlimitedArena))
    remedies.emplace_back("--max-arena=unlimited",
                          [](auto &o) { o.maxArena = kUnlimitedArena; });
  if (StringRef looser = budgets.target->looser; plans && !looser.empty())
    remedies.emplace_back("--target=" + looser.str(),
                          [looser](auto &o) { o.target = looser; });
  if (plans && options.maxSlowdown)
    remedies.emplace_back("no --max-slowdown",
                          [](auto &o) { o.maxSlowdown.reset(); });
  if (plans && !options.codecs.empty())
    remedies.emplace_back("no --codecs", [](auto &o) { o.codecs.clear(); });
  if (!options.spec.empty())
    remedies.emplace_back("no --spec", [](auto &o) { o.spec.clear(); });

  ScopedDiagnosticHandler quiet(context, [](Diagnostic &) {});
  auto sizeWith = [&](ArrayRef<Remedy> chosen) {
    CompressOptions looser = options;
    for (const Remedy &remedy : chosen)
      remedy.second(looser);
    return reach(looser);
  };
  // Under --lossy, `reach` does without calibration, and must be compared
  // alike.
  const int64_t current = std::min(result.getAfter().fileBytes,
                                   options.lossy ? reach(options) : INT64_MAX);
  int64_t smallest = current;
  auto suggest = [&](const std::string &flags, int64_t size, int64_t toBeat) {
    if (size < toBeat)
      error.attachNote(UnknownLoc::get(context))
          << "with " << flags << " it would take " << size << " bytes";
    smallest = std::min(smallest, size);
  };
  for (const Remedy &remedy : remedies)
    suggest(remedy.first, sizeWith(remedy), current);
  if (remedies.size() > 1)
    suggest(llvm::join(llvm::make_first_range(remedies), ", "),
            sizeWith(remedies), smallest);
  int64_t delegated = 0;
  for (const TensorRow &row : result.getAfter().tensors)
    if (StringRef(row.skipped).starts_with(kSkippedForDelegate))
      delegated += row.storedBytes;
  if (delegated != 0)
    error.attachNote(UnknownLoc::get(context))
        << delegated
        << " bytes belong to delegates, where no decode can reach; --lossy "
           "narrows only the float weights of XNNPACK's";
  if (smallest > options.maxSize && !options.lossy)
    error.attachNote(UnknownLoc::get(context))
        << "no flag gets there without loss; the model needs fewer weights or "
           "coarser ones, which --lossy makes";
}

std::vector<ForgoneSaving> crimp::findForgoneSavings(const Compressor &result) {
  const Budgets &budgets = result.getBudgets();
  const int64_t flash = budgets.getFirmware().getFlashBytes(result.getAfter());
  const int64_t worthSaying = std::max<int64_t>(1024, flash / 50);
  auto isAtStake = [&](StringRef reason) {
    int64_t bytes = 0;
    for (const TensorRow &row : result.getBest().rows)
      bytes += row.skipped == reason ? row.storedBytes : 0;
    return bytes >= worthSaying;
  };
  std::vector<ForgoneSaving> savings;
  if (budgets.target->engine != Engine::Tflm || budgets.options.lossy)
    return savings;

  ScopedDiagnosticHandler quiet(result.getInput().getLoc().getContext(),
                                [](Diagnostic &) {});
  // `flags` spells the looser options, given what they lead to.
  auto consider = [&](function_ref<void(CompressOptions &)> loosen,
                      function_ref<std::string(const ModelSummary &)> flags) {
    CompressOptions looser = budgets.options;
    loosen(looser);
    FailureOr<Compressor> other = Compressor::run(result.getInput(), looser);
    if (failed(other) || !other->getAfter().arena)
      return;
    const ModelSummary &after = other->getAfter();
    FreeCode firmware = other->getBudgets().getFirmware();
    if (int64_t saved = firmware.getFlashBytes(result.getAfter()) -
                        firmware.getFlashBytes(after);
        saved >= worthSaying)
      savings.push_back({flags(after), after.fileBytes, saved,
                         after.arena->required, after.slowdown.value_or(1)});
  };
  if (isAtStake(kSkippedForBudget) &&
      budgets.options.maxArena != kUnlimitedArena)
    consider([](CompressOptions &o) { o.maxArena = kUnlimitedArena; },
             [](const ModelSummary &after) {
               return "--max-arena=" + std::to_string(after.arena->required);
             });
  if (isAtStake(kSkippedForBudget) && budgets.options.maxSlowdown)
    consider([](CompressOptions &o) { o.maxSlowdown.reset(); },
             [](const ModelSummary &) { return "no --max-slowdown"; });
  if (isAtStake(kSkippedForCode))
    consider(
        [](CompressOptions &o) {
          o.firmwareHasDecode = o.firmwareHasConcatenation = true;
        },
        [](const ModelSummary &) {
          return "--firmware-has=decode,concatenation";
        });
  return savings;
}
