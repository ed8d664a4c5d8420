//===- Remedies.cpp - The flags that would give a smaller file ------------===//

#include "Lossless/Remedies.h"

#include "Kinds/ModelKind.h"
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
  if (smallest > options.maxSize && !options.lossy)
    error.attachNote(UnknownLoc::get(context))
        << "no flag gets there without loss; the model needs fewer weights or "
           "coarser ones, which --lossy makes";
}
