//===- Candidates.cpp - Whole plans, each the best of its kind ------------===//
//
// Flash and time add up over layers, while RAM is the most that any stage
// needs. So under a cap on RAM and a price for time, the best cut into stages
// is a shortest path.
//
//===----------------------------------------------------------------------===//

#include "Candidates.h"

#include <cmath>

using namespace mlir;
using namespace crimp;
using namespace crimp::layer;

/// Longer stages seldom save more, and a limit keeps the search linear.
constexpr size_t kLongestStage = 16;
constexpr int kCapCount = 20;
/// A loop, and the question in it whose turn it is.
constexpr int64_t kTurnBytes = 20;

CandidateMaker::CandidateMaker(const Graph &graph, const Offers &offers)
    : graph(graph), offers(offers), endingAt(offers.ofStep.size()) {
  for (auto [last, options] : llvm::enumerate(endingAt)) {
    int64_t mostAlone = 0;
    for (size_t length = 1; length <= std::min(kLongestStage, last + 1);
         ++length) {
      std::optional<Stage> stage = graph.makeStage(last + 1 - length, last);
      if (!stage)
        break;
      Option option{std::move(*stage), {}};
      option.peakBytes = {graph.getPeakBytes(option.stage, false),
                          graph.getPeakBytes(option.stage, true)};
      // Taking turns is slower, so it must need less than the steps do alone.
      mostAlone =
          std::max(mostAlone,
                   (length == 1 ? option : endingAt[option.stage.first].front())
                       .peakBytes[0]);
      if (length == 1 || option.peakBytes[1] < mostAlone)
        options.push_back(std::move(option));
    }
  }
}

SmallVector<int64_t> CandidateMaker::listCaps() const {
  // For each count of steps: the least that they can be done in.
  std::vector<int64_t> least = {0};
  int64_t most = 0;
  for (auto [last, options] : llvm::enumerate(endingAt)) {
    least.push_back(INT64_MAX);
    for (const Option &option : options) {
      int64_t need = least[option.stage.first];
      for (size_t step = option.stage.first; step <= last; ++step) {
        int64_t own = INT64_MAX;
        for (const Offer &offer :
             offers.ofStep[step][option.stage.isStreamed()]) {
          own = std::min(own, getNeed(option, offer));
          most = std::max(most, getNeed(option, offer));
        }
        need = std::max(need, own);
      }
      least.back() = std::min(least.back(), need);
    }
  }

  // Most of the choice lies just above the least.
  SmallVector<int64_t> caps;
  for (int rung = 0; rung <= kCapCount; ++rung) {
    double share = std::pow(double(rung) / kCapCount, 1.5);
    caps.push_back(
        std::llround(double(least.back()) *
                     std::pow(double(most) / double(least.back()), share)));
  }
  caps.erase(llvm::unique(caps), caps.end());
  return caps;
}

SmallVector<CandidateMaker::Codecs> CandidateMaker::listCodecs() const {
  const bool hasPacked = llvm::any_of(offers.ofStep, [](const auto &lists) {
    return llvm::any_of(lists[0], [](const Offer &offer) {
      return offer.form.kernel == Kernel::DensePacked;
    });
  });
  SmallVector<Codecs> sets = {{false, false}};
  if (!offers.tables.empty())
    sets.push_back({true, false});
  if (hasPacked)
    sets.append({{false, true}, {true, true}});
  return sets;
}

static double getCost(const Offer &offer, double price) {
  return double(offer.flashBytes) + offer.tableShare +
         (offer.form.isStreamed ? kTurnBytes : 0) +
         (price * offer.instructions);
}

const Offer *CandidateMaker::choose(const Option &option, size_t step,
                                    int64_t cap, double price,
                                    Codecs codecs) const {
  const Offer *best = nullptr;
  for (const Offer &offer : offers.ofStep[step][option.stage.isStreamed()])
    if ((codecs.huffman || !offer.table) &&
        (codecs.packed || offer.form.kernel != Kernel::DensePacked) &&
        getNeed(option, offer) <= cap &&
        (!best || getCost(offer, price) < getCost(*best, price)))
      best = &offer;
  return best;
}

void CandidateMaker::addUp(Candidate &candidate) const {
  KernelSet kernels;
  DenseSet<size_t> tables;
  for (const Offer *offer : candidate.offers) {
    candidate.flashBytes +=
        offer->flashBytes + (offer->form.isStreamed ? kTurnBytes : 0);
    candidate.instructions += offer->instructions;
    kernels.insert(offer->form.kernel);
    if (offer->form.isStreamed)
      kernels.insert(Kernel::Due);
    if (offer->table && tables.insert(*offer->table).second)
      candidate.flashBytes += offers.tables[*offer->table].bytes;
  }
  size_t mostTurns = 0;
  for (const StageUse &use : candidate.stages)
    mostTurns = std::max(mostTurns, use.stage->turns.size());
  const Isa processor = getIsa(graph.getSteps().front());
  candidate.flashBytes += kernels.getCodeBytes(processor);
  candidate.stackBytes = kernels.getStackBytes(processor, mostTurns);
  candidate.ramBytes += candidate.stackBytes;
}

std::optional<Candidate> CandidateMaker::make(int64_t cap, double price,
                                              Codecs codecs) const {
  constexpr double impossible = std::numeric_limits<double>::infinity();
  // For each count of steps: the least cost of them, and their last stage.
  std::vector<std::pair<double, const Option *>> best(endingAt.size() + 1,
                                                      {impossible, nullptr});
  best.front().first = 0;
  for (auto [last, options] : llvm::enumerate(endingAt)) {
    for (const Option &option : options) {
      double cost = option.peakBytes[1] <= cap ? best[option.stage.first].first
                                               : impossible;
      for (size_t step = option.stage.first;
           step <= last && cost < best[last + 1].first; ++step) {
        const Offer *offer = choose(option, step, cap, price, codecs);
        cost += offer ? getCost(*offer, price) : impossible;
      }
      if (cost < best[last + 1].first)
        best[last + 1] = {cost, &option};
    }
  }
  if (!best.back().second)
    return std::nullopt;

  Candidate candidate;
  candidate.offers.resize(endingAt.size());
  for (size_t end = endingAt.size(); end != 0;
       end = best[end].second->stage.first) {
    const Option &option = *best[end].second;
    StageUse &use =
        candidate.stages.emplace_back(StageUse{&option.stage, 0, true});
    for (size_t step = option.stage.first; step < end; ++step) {
      const Offer &offer =
          *(candidate.offers[step] = choose(option, step, cap, price, codecs));
      use.scratchBytes = std::max(use.scratchBytes, offer.scratchBytes);
      use.overwritesInputs = option.stage.isStreamed() || offer.writesInOrder;
      candidate.ramBytes = std::max(candidate.ramBytes, getNeed(option, offer));
    }
  }
  std::reverse(candidate.stages.begin(), candidate.stages.end());
  addUp(candidate);
  return candidate;
}
