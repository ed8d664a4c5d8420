//===- Search.cpp - The smallest file within the budgets ------------------===//
//
// The reusable arena costs its peak, while permanent bytes and time add up. So
// the search makes a greedy selection under each of a range of caps on the
// peak. Where time runs out, it does so again with wider, and so faster,
// Huffman roots. The best of all these plans form a ladder, from which the
// budget picks a rung.
//
//===----------------------------------------------------------------------===//

#include "Search.h"

#include "Ladder.h"
#include "crimp/Codec/TableSharing.h"
#include "llvm/Support/SaveAndRestore.h"

#include <array>
#include <map>

using namespace mlir;
using namespace crimp;

/// From the smallest Huffman tables to the fastest that pay.
constexpr std::array<unsigned, 6> kRootWidths = {0, 6, 8, 9, 10, 12};
/// A share of the time is worth this much of the same share of the bytes.
constexpr double kWorthOfTime = 0.02;

/// Builds Huffman codes that the candidates `members` share.
static std::vector<SharedCode> buildCodes(const Problem &problem,
                                          ArrayRef<size_t> members) {
  SmallVector<const Histogram *> histograms;
  for (size_t index : members)
    histograms.push_back(&*problem.candidates[index].histogram);
  std::vector<SharedCode> codes =
      shareTables(histograms, getAncillaryBytes(0, problem.target));

  for (SharedCode &shared : codes)
    for (size_t &member : shared.members)
      member = members[member];
  return codes;
}

/// Offers `codes`, with roots of at least `rootWidth`, to every candidate.
static void offerTables(Problem &problem, MutableArrayRef<SharedCode> codes,
                        unsigned rootWidth) {
  DenseMap<size_t, size_t> ownTable;
  std::vector<LinkEstimate> links;
  problem.tableBytes.clear();
  for (auto [table, shared] : llvm::enumerate(codes)) {
    if (rootWidth != 0)
      shared.code = HuffmanCode(shared.sum, rootWidth);
    links.emplace_back(shared.code.encodeAncillary());
    problem.tableBytes.push_back(
        getAncillaryBytes(shared.code.getAncillarySize(), problem.target));
    for (size_t member : shared.members)
      ownTable[member] = table;
  }

  // An outsider tries only so many tables, to keep the work linear.
  constexpr size_t maxTried = 32;
  problem.codings.clear();
  for (auto [index, candidate] : llvm::enumerate(problem.candidates)) {
    auto own = ownTable.find(index);
    size_t first = own == ownTable.end() ? 0 : own->second;
    size_t last =
        own == ownTable.end() ? std::min(maxTried, codes.size()) : first + 1;
    std::optional<Coding> best;
    for (size_t table = first; table < last; ++table)
      if (auto coding = candidate.getHuffmanCoding(codes[table].code, table))
        if (!best || coding->size.stream < best->size.stream)
          best = coding;
    problem.codings.emplace_back(ArrayRef(candidate.codings));
    if (!best)
      continue;
    best->width = rootWidth;
    best->links = links[*best->table].count(
        best->size.stream, candidate.symbols.layout.elementCount);
    problem.codings.back().push_back(*best);
  }
}

/// Tables are built for all tensors first, then again for those that used one.
static std::vector<SharedCode> chooseCodes(Problem &problem) {
  SmallVector<size_t> members;
  for (auto [index, candidate] : llvm::enumerate(problem.candidates))
    if (candidate.histogram)
      members.push_back(index);

  llvm::SaveAndRestore unhurried(problem.spareNanoseconds,
                                 std::numeric_limits<double>::infinity());
  std::vector<SharedCode> best;
  int64_t mostSaved = INT64_MIN;
  for (int round = 0; round < 3; ++round) {
    std::vector<SharedCode> codes = buildCodes(problem, members);
    offerTables(problem, codes, 0);
    Selection selection =
        Selection::make(problem, {kUnlimitedArena, /*slices=*/false});
    if (int64_t saving =
            selection.steps.empty() ? 0 : selection.steps.back().saving;
        saving > mostSaved)
      std::tie(mostSaved, best) = std::pair(saving, std::move(codes));

    SmallVector<size_t> users;
    for (const Selection::Step &step : selection.steps)
      if (step.choice.coding.table)
        users.push_back(step.candidate);
    llvm::sort(users);
    if (users == members || users.empty())
      break;
    members = std::move(users);
  }
  return best;
}

/// What a read might be planned as, where only its peak is of interest.
static PlannedTensor getStandIn(const Candidate &candidate,
                                Candidate::Read read) {
  unsigned width =
      candidate.codings.empty() ? 1 : candidate.codings.front().width;
  return {read.constant, Codec::Lut, std::max(width, 1U), std::nullopt};
}

static SmallVector<Cut> listCuts(const Candidate &candidate,
                                 const RuntimeModel &runtime) {
  SmallVector<Cut> cuts;
  for (Slicing slicing : candidate.getSlicings()) {
    Cut &cut = cuts.emplace_back(Cut{slicing});
    // Slices have their consumer's decodes to themselves, so their peak is
    // known.
    if (slicing.getCount() > 1) {
      Candidate::Read read = candidate.reads.front();
      cut.leastPeakBytes =
          runtime
              .getCost({read.consumer, {getStandIn(candidate, read)}, slicing})
              .peakBytes;
    }
  }
  return cuts;
}

/// The peaks that some choice would reach, thinned out for a large model.
static std::vector<int64_t> getPeakCaps(const Problem &problem) {
  if (problem.budgets.maxArena >= kUnlimitedArena && problem.budgets.slack == 0)
    return {kUnlimitedArena};

  std::vector<int64_t> peaks = {problem.plainArena.reusable};
  DenseMap<Operation *, std::pair<DecodeSite, SiteCost>> everything;
  for (auto [candidate, cuts] :
       llvm::zip_equal(problem.candidates, problem.cuts)) {
    for (Candidate::Read read : candidate.reads) {
      PlannedTensor tensor = getStandIn(candidate, read);
      for (const Cut &cut : cuts)
        peaks.push_back(
            problem.runtime.getCost({read.consumer, {tensor}, cut.slicing})
                .peakBytes);
      auto &[site, cost] = everything[read.consumer];
      site.consumer = read.consumer;
      site.tensors.push_back(tensor);
      cost = problem.runtime.extendCost(site, cost);
      peaks.push_back(cost.peakBytes);
    }
  }
  // A cap far under the plain peak only adds slices, but one a little under it
  // can leave the runtime's planner the room that it needs.
  llvm::erase_if(peaks, [&](int64_t peak) {
    return peak < problem.plainArena.reusable / 2;
  });
  llvm::sort(peaks);
  peaks.erase(llvm::unique(peaks), peaks.end());

  size_t count = std::clamp<size_t>(8192 / problem.candidates.size(), 4, 128);
  const bool isThinned = peaks.size() > count;
  if (isThinned) {
    for (size_t i = 0; i < count; ++i)
      peaks[i] = peaks[(i * (peaks.size() - 1)) / (count - 1)];
    peaks.resize(count);
  }
  peaks.push_back(problem.plainArena.reusable);
  peaks.push_back(kUnlimitedArena);
  // With no slack, the last byte counts for more than a fixed ladder does.
  if (problem.budgets.slack == 0 && isThinned)
    peaks.push_back(problem.budgets.maxArena - problem.plainArena.permanent);
  return peaks;
}

/// Adds a selection for every cap and order. Returns whether time was short in
/// any.
static bool select(const Problem &problem, ArrayRef<int64_t> caps,
                   std::vector<Selection> &selections) {
  SmallVector<Strategy> strategies;
  for (int64_t cap : caps) {
    strategies.push_back({cap, /*slices=*/true});
    if (problem.budgets.maxSlowdown > 0)
      for (bool avoidHuffman : {false, true})
        strategies.push_back(
            {cap, /*slices=*/true, /*rankByTime=*/true, avoidHuffman});
  }
  bool ranOutOfTime = false;
  for (Strategy strategy : strategies) {
    const Selection &made =
        selections.emplace_back(Selection::make(problem, strategy));
    ranOutOfTime |= made.ranOutOfTime;
    // Slices cost code, and may take far more arena than they seem to.
    strategy.slices = false;
    if (!made.steps.empty() && made.steps.back().hasSlices)
      selections.push_back(Selection::make(problem, strategy));
  }
  return ranOutOfTime;
}

/// Gives each table of `result` a wider root where few bytes buy much time.
static void widenRoots(const Problem &problem, double decodeNanoseconds,
                       SearchResult &result) {
  std::map<size_t, SmallVector<size_t>> usersOfTable;
  for (auto [index, choice] : llvm::enumerate(result.choices))
    if (choice && choice->coding.table)
      usersOfTable[*choice->coding.table].push_back(index);

  const auto stored = double(getStoredBytes(problem, result.saving));
  const double bytesPerLink =
      kWorthOfTime * stored *
      (double(problem.target.getCosts().getLinkPs()) / 1000) /
      (problem.runtime.getPlainNanoseconds() + decodeNanoseconds + 1);
  double spareBytes = problem.budgets.slack * stored;
  for (ArrayRef<size_t> users : llvm::make_second_range(usersOfTable)) {
    Histogram sum;
    for (size_t user : users)
      sum += *problem.candidates[user].histogram;
    // The bytes that a root takes, and those with the links priced in.
    auto measure = [&](unsigned rootWidth) {
      HuffmanCode code(sum, rootWidth);
      LinkEstimate estimate(code.encodeAncillary());
      auto bytes = double(code.getAncillarySize());
      double links = 0;
      for (size_t user : users) {
        const Candidate &candidate = problem.candidates[user];
        size_t stream = candidate.getHuffmanCoding(code, 0)->size.stream;
        bytes += double(stream);
        links += double(candidate.reads.size()) *
                 estimate.count(stream, candidate.symbols.layout.elementCount);
      }
      return std::pair(bytes, bytes + (bytesPerLink * links));
    };

    unsigned chosen = result.choices[users.front()]->coding.width;
    auto [narrowBytes, least] = measure(chosen);
    double spent = 0;
    for (unsigned rootWidth : kRootWidths) {
      if (rootWidth <= chosen)
        continue;
      auto [bytes, cost] = measure(rootWidth);
      if (bytes - narrowBytes > spareBytes)
        break;
      if (cost < least)
        std::tie(least, chosen, spent) =
            std::tuple(cost, rootWidth, bytes - narrowBytes);
    }
    spareBytes -= spent;
    for (size_t user : users)
      result.choices[user]->coding.width = chosen;
  }
}

SearchResult crimp::searchPlan(ArrayRef<Candidate> candidates,
                               TargetAttr target, const RuntimeModel &runtime,
                               const Budgets &budgets) {
  SearchResult result;
  result.choices.resize(candidates.size());
  if (candidates.empty())
    return result;

  double spareNanoseconds =
      budgets.maxSlowdown > 0
          ? (budgets.maxSlowdown - 1) * runtime.getPlainNanoseconds()
          : std::numeric_limits<double>::infinity();
  Problem problem{
      candidates,       target, runtime, budgets, runtime.simulate({}),
      spareNanoseconds, {},     {},      {}};
  for (const Candidate &candidate : candidates)
    problem.cuts.push_back(listCuts(candidate, runtime));

  std::vector<SharedCode> codes = chooseCodes(problem);
  std::vector<int64_t> caps = getPeakCaps(problem);
  std::vector<Selection> selections;
  for (unsigned rootWidth : kRootWidths) {
    offerTables(problem, codes, rootWidth);
    if (!select(problem, caps, selections) || codes.empty())
      break;
  }

  std::vector<Rung> ladder = buildLadder(problem, selections);
  llvm::erase_if(ladder, [&](const Rung &rung) {
    return double(rung.arenaBytes) >
           double(budgets.maxArena) +
               (budgets.arenaShare * double(rung.steps.back().saving));
  });
  if (budgets.rung >= ladder.size())
    return result;
  ArrayRef<Selection::Step> steps =
      ladder[ladder.size() - 1 - budgets.rung].steps;
  for (const Selection::Step &step : steps)
    result.choices[step.candidate] = step.choice;
  result.saving = steps.back().saving;
  if (budgets.slack > 0)
    widenRoots(problem, steps.back().nanoseconds, result);
  return result;
}
