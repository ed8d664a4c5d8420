//===- Ladder.cpp - The plans that are worth their arena ------------------===//

#include "Ladder.h"

#include "llvm/ADT/MapVector.h"

#include <map>

using namespace mlir;
using namespace crimp;

int64_t crimp::getStoredBytes(const Problem &problem, int64_t saving) {
  int64_t bytes = -saving;
  for (const Candidate &candidate : problem.candidates)
    bytes += candidate.plainBytes;
  return bytes;
}

/// Replays the runtime's own placement.
static int64_t simulate(const Problem &problem,
                        ArrayRef<Selection::Step> steps) {
  llvm::MapVector<Operation *, DecodeSite> sites;
  for (const Selection::Step &step : steps) {
    const Coding &coding = step.choice.coding;
    for (Candidate::Read read : problem.candidates[step.candidate].reads) {
      DecodeSite &site = sites[read.consumer];
      site.consumer = read.consumer;
      site.tensors.push_back(
          {read.constant, coding.codec, coding.width, coding.table});
      site.slicing = step.choice.slicing;
    }
  }
  ArenaUse arena =
      problem.runtime.simulate(llvm::to_vector(llvm::make_second_range(sites)));
  // A share of the saving limits growth; a fixed budget must really load.
  return problem.budgets.arenaShare > 0 ? arena.getTotal()
                                        : arena.getRequired();
}

/// The arena if placement wasted no more than it does on the plain model.
static Rung estimate(const Problem &problem, ArrayRef<Selection::Step> steps) {
  const Selection::Step &last = steps.back();
  const ArenaUse &plain = problem.plainArena;
  return {steps,
          last.saving - (last.hasSlices ? problem.budgets.slicingBytes : 0),
          plain.permanent + last.permanentBytes +
              std::max(plain.reusable, last.peakBytes)};
}

/// Keeps each rung that is worth more than `step` over all that need less
/// arena.
static void keepRising(std::vector<Rung> &rungs,
                       function_ref<int64_t(const Rung &)> step) {
  llvm::stable_sort(rungs, [](const Rung &a, const Rung &b) {
    return std::tie(a.arenaBytes, b.worth) < std::tie(b.arenaBytes, a.worth);
  });
  std::vector<Rung> kept;
  for (const Rung &rung : rungs)
    if (rung.worth > (kept.empty() ? 0 : kept.back().worth + step(rung)))
      kept.push_back(rung);
  rungs = std::move(kept);
}

std::vector<Rung> crimp::buildLadder(const Problem &problem,
                                     ArrayRef<Selection> selections) {
  // Many caps lead to the same plan.
  std::map<std::tuple<int64_t, int64_t, int64_t>, int64_t> simulated;
  std::vector<Rung> ladder;
  auto add = [&](Rung rung) {
    const Selection::Step &last = rung.steps.back();
    auto [known, isNew] = simulated.try_emplace(
        {last.saving, last.permanentBytes, last.peakBytes});
    if (isNew) {
      rung.arenaBytes = known->second = simulate(problem, rung.steps);
      ladder.push_back(rung);
    }
    return known->second;
  };

  // Simulating every prefix would take too long. So only those are tried that
  // look best, if they waste nothing or as much as their whole selection does.
  std::vector<Rung> hopeful, wary;
  int64_t mostWorth = 0;
  for (const Selection &selection : selections) {
    if (selection.steps.empty())
      continue;
    Rung whole = estimate(problem, selection.steps);
    int64_t waste = add(whole) - whole.arenaBytes;
    for (ArrayRef<Selection::Step> steps = selection.steps; !steps.empty();
         steps = steps.drop_back()) {
      hopeful.push_back(estimate(problem, steps));
      wary.emplace_back(hopeful.back()).arenaBytes += waste;
      mostWorth = std::max(mostWorth, hopeful.back().worth);
    }
  }
  const int64_t mostTried =
      std::clamp<int64_t>(32768 / problem.candidates.size(), 8, 1024);
  for (std::vector<Rung> *prefixes : {&hopeful, &wary}) {
    keepRising(*prefixes, [&](const Rung &) { return mostWorth / mostTried; });
    llvm::for_each(*prefixes, add);
  }

  keepRising(ladder, [&](const Rung &rung) {
    return int64_t(problem.budgets.slack *
                   double(getStoredBytes(problem, rung.worth)));
  });
  return ladder;
}
