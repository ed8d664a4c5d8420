//===- Search.cpp - The smallest file within the budgets ------------------===//
//
// The reusable arena costs its peak, while permanent bytes and time add up. So
// the search tries a range of caps on the peak. Under one cap each buffer takes
// the fewest slices that fit, and buffers are admitted in order of the bytes
// that they save for the budget that they use. The runtime's own planner is
// then simulated to see whether the selection really fits. Where time
// runs out, all this is tried again with wider, and so faster, Huffman roots.
//
//===----------------------------------------------------------------------===//

#include "Search.h"

#include "crimp/Codec/TableSharing.h"
#include "crimp/Dialect/Crimp/Transforms/Passes.h"
#include "llvm/ADT/MapVector.h"

#include <array>

using namespace mlir;
using namespace crimp;

/// From the smallest Huffman tables to the fastest that pay.
constexpr std::array<unsigned, 6> kRootWidths = {0, 6, 8, 9, 10, 12};

/// The ways to cut a candidate, from whole to many slices.
static SmallVector<Slicing> getSlicings(const Candidate &candidate) {
  SmallVector<Slicing> slicings = {Slicing()};
  int64_t channels = candidate.sliceableChannels;
  for (int64_t count = 2; count <= std::min<int64_t>(channels / 2, 256);
       count += 1 + (count / 12)) {
    int64_t slice = llvm::divideCeilSigned(channels, count);
    if (slice != slicings.back().slice)
      slicings.push_back({channels, slice});
  }
  return slicings;
}

namespace {
/// What stays the same while caps and orders are tried.
struct Problem {
  ArrayRef<Candidate> candidates;
  TargetAttr target;
  const RuntimeModel &runtime;
  Budgets budgets;
  ArenaUse plainArena;
  double spareNanoseconds;
  std::vector<SmallVector<Slicing>> slicings;

  /// These two follow the Huffman tables on offer.
  std::vector<SmallVector<Coding, 4>> codings;
  std::vector<int64_t> tableBytes;

  double getArenaLimit(int64_t saving) const {
    return double(budgets.maxArena) + (budgets.arenaShare * double(saving));
  }
};

/// How one selection is made.
struct Strategy {
  int64_t peakCap = kUnlimitedArena;
  /// The reusable arena that the budget must leave room for.
  int64_t reusable = 0;
  bool rankByTime = false;
  bool avoidHuffman = false;
};

/// What admitting one candidate would change. A Huffman table is not counted.
struct Move {
  Choice choice;
  int64_t saving = 0;
  int64_t permanent = 0;
  double nanoseconds = 0;
  SmallVector<std::pair<DecodeSite, SiteCost>, 1> sites;
};

class Selection {
public:
  Selection(const Problem &problem, Strategy strategy,
            const DenseSet<size_t> &bannedTables)
      : problem(problem), strategy(strategy), bannedTables(bannedTables) {
    result.choices.resize(problem.candidates.size());
    result.saving = -problem.target.getCosts().getSetupBytes();

    std::vector<std::pair<double, size_t>> order;
    for (size_t index = 0; index < problem.candidates.size(); ++index) {
      SmallVector<Move> moves = getMoves(index);
      if (moves.empty())
        continue;
      const Move &best = moves.front();
      double spent =
          strategy.rankByTime ? best.nanoseconds : double(best.permanent);
      order.emplace_back(-double(best.saving) / (1 + spent), index);
    }
    llvm::sort(order);
    for (size_t index : llvm::make_second_range(order))
      admit(index);
  }

  /// The tables whose members gain less from them than they cost.
  SmallVector<size_t> getUnprofitableTables() const {
    SmallVector<size_t> tables;
    for (auto [table, worth] : tableWorth)
      if (worth <= problem.tableBytes[table])
        tables.push_back(table);
    return tables;
  }

  ArenaUse simulate() const {
    SmallVector<DecodeSite> all;
    for (const auto &[site, cost] : llvm::make_second_range(sites))
      all.push_back(site);
    return problem.runtime.simulate(all);
  }

  SearchResult result;
  bool ranOutOfTime = false;

private:
  /// The move for one coding and slicing; nothing if it passes the cap.
  std::optional<Move> tryMove(const Candidate &candidate, Choice choice) const {
    CostsAttr costs = problem.target.getCosts();
    int64_t pieces = choice.slicing.getCount();
    Move move{choice,
              candidate.getSaving(choice.coding, pieces, problem.target),
              0,
              0,
              {}};
    DenseMap<Operation *, size_t> touched;
    for (Candidate::Read read : candidate.reads) {
      auto [place, isNew] =
          touched.try_emplace(read.consumer, move.sites.size());
      if (isNew)
        move.sites.push_back(sites.lookup(read.consumer));
      auto &[site, cost] = move.sites[place->second];
      if (site.tensors.empty())
        move.saving -= pieces * costs.getDecodeBytes();
      else if (pieces > 1 || site.slicing.getCount() > 1)
        return std::nullopt;
      site.consumer = read.consumer;
      site.tensors.push_back({read.constant, choice.coding.codec,
                              choice.coding.width, choice.coding.table});
      site.slicing = choice.slicing;

      SiteCost before = std::exchange(cost, problem.runtime.getCost(site));
      if (cost.peakBytes > strategy.peakCap)
        return std::nullopt;
      move.saving -= cost.fileBytes - before.fileBytes;
      move.permanent += cost.permanentBytes - before.permanentBytes;
      move.nanoseconds +=
          cost.nanoseconds - before.nanoseconds +
          costs.getDecodeNanoseconds(choice.coding.codec,
                                     read.constant.getType().getNumElements(),
                                     choice.coding.links);
    }
    return move;
  }

  /// The moves that save bytes, the best first.
  SmallVector<Move> getMoves(size_t index) const {
    const Candidate &candidate = problem.candidates[index];
    SmallVector<Move> moves;
    ArrayRef<Slicing> slicings = problem.slicings[index];
    for (const Coding &coding : problem.codings[index]) {
      if (coding.table &&
          (strategy.avoidHuffman || bannedTables.contains(*coding.table)))
        continue;
      // The peak does not depend on the codec, so a misfit is dropped for all.
      for (; !slicings.empty(); slicings = slicings.drop_front()) {
        if (std::optional<Move> move =
                tryMove(candidate, {coding, slicings.front()})) {
          if (move->saving > 0)
            moves.push_back(std::move(*move));
          break;
        }
      }
    }
    llvm::stable_sort(moves, [](const Move &a, const Move &b) {
      return a.saving > b.saving;
    });
    return moves;
  }

  int64_t getUnpaidTableBytes(const Move &move) const {
    std::optional<size_t> table = move.choice.coding.table;
    return table && !tableWorth.contains(*table) ? problem.tableBytes[*table]
                                                 : 0;
  }

  bool isTooSlow(const Move &move) const {
    return nanoseconds + move.nanoseconds > problem.spareNanoseconds;
  }

  bool isAffordable(const Move &move) const {
    if (isTooSlow(move))
      return false;
    // A move that earns more budget than it uses is always welcome.
    if (double(move.permanent) <=
        problem.budgets.arenaShare * double(move.saving))
      return true;
    int64_t arena = problem.plainArena.permanent + permanent + move.permanent +
                    strategy.reusable;
    return double(arena) <= problem.getArenaLimit(result.saving + move.saving -
                                                  getUnpaidTableBytes(move));
  }

  void admit(size_t index) {
    SmallVector<Move> moves = getMoves(index);
    ranOutOfTime |= !moves.empty() && isTooSlow(moves.front());
    llvm::erase_if(moves,
                   [&](const Move &move) { return !isAffordable(move); });
    if (moves.empty())
      return;
    Move &move = moves.front();
    result.choices[index] = move.choice;
    result.saving += move.saving - getUnpaidTableBytes(move);
    permanent += move.permanent;
    nanoseconds += move.nanoseconds;
    if (std::optional<size_t> table = move.choice.coding.table)
      tableWorth[*table] +=
          move.saving - (moves.size() > 1 ? moves[1].saving : 0);
    for (auto &site : move.sites)
      sites[site.first.consumer] = std::move(site);
  }

  const Problem &problem;
  Strategy strategy;
  const DenseSet<size_t> &bannedTables;
  llvm::MapVector<Operation *, std::pair<DecodeSite, SiteCost>> sites;
  /// What the members of each table in use save over their next best coding.
  llvm::MapVector<size_t, int64_t> tableWorth;
  int64_t permanent = 0;
  double nanoseconds = 0;
};
} // namespace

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

/// The peaks that some choice would reach, thinned out for a large model.
static std::vector<int64_t> getPeakCaps(const Problem &problem) {
  if (problem.budgets.maxArena >= kUnlimitedArena)
    return {kUnlimitedArena};

  int64_t plainBytes = 0;
  for (const Candidate &candidate : problem.candidates)
    plainBytes += candidate.plainBytes;
  double highest =
      problem.getArenaLimit(plainBytes) - double(problem.plainArena.permanent);

  std::vector<int64_t> peaks = {problem.plainArena.reusable};
  DenseMap<Operation *, DecodeSite> everything;
  auto offer = [&](const DecodeSite &site) {
    int64_t peak = problem.runtime.getCost(site).peakBytes;
    if (double(peak) <= highest)
      peaks.push_back(peak);
  };
  for (auto [candidate, slicings] :
       llvm::zip_equal(problem.candidates, problem.slicings)) {
    for (Candidate::Read read : candidate.reads) {
      PlannedTensor tensor{read.constant, Codec::Lut,
                           candidate.codings.empty()
                               ? 1
                               : std::max(candidate.codings.front().width, 1U),
                           std::nullopt};
      for (Slicing slicing : slicings)
        offer({read.consumer, {tensor}, slicing});
      DecodeSite &site = everything[read.consumer];
      site.consumer = read.consumer;
      site.tensors.push_back(tensor);
      offer(site);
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
  if (peaks.size() > count) {
    for (size_t i = 0; i < count; ++i)
      peaks[i] = peaks[(i * (peaks.size() - 1)) / (count - 1)];
    peaks.resize(count);
  }
  peaks.push_back(problem.plainArena.reusable);
  return peaks;
}

/// Replaces `best` if `strategy` saves more within the budgets. Returns
/// whether time kept it from saving more.
static bool tryStrategy(const Problem &problem, Strategy strategy,
                        SearchResult &best) {
  // The reusable arena is only known once a selection exists, so start by
  // hoping for no growth, and make room for what the simulation then shows.
  strategy.reusable = problem.plainArena.reusable;
  DenseSet<size_t> bannedTables;
  bool ranOutOfTime = false;
  for (int attempt = 0; attempt < 6; ++attempt) {
    Selection selection(problem, strategy, bannedTables);
    ranOutOfTime |= selection.ranOutOfTime;
    SmallVector<size_t> unprofitable = selection.getUnprofitableTables();
    bannedTables.insert_range(unprofitable);
    if (selection.result.saving > best.saving) {
      ArenaUse arena = selection.simulate();
      // A share of the saving limits growth; a fixed budget must really load.
      int64_t needed = problem.budgets.arenaShare > 0 ? arena.getTotal()
                                                      : arena.getRequired();
      if (double(needed) <= problem.getArenaLimit(selection.result.saving)) {
        best = std::move(selection.result);
      } else {
        strategy.reusable =
            std::max(needed - arena.permanent, strategy.reusable + 64);
        continue;
      }
    }
    if (unprofitable.empty())
      break;
  }
  return ranOutOfTime;
}

/// Tries every cap. Returns whether time was short under any.
static bool tryCaps(const Problem &problem, ArrayRef<int64_t> caps,
                    SearchResult &best) {
  bool ranOutOfTime = false;
  for (int64_t cap : caps) {
    ranOutOfTime |= tryStrategy(problem, {cap, 0, false, false}, best);
    if (problem.budgets.maxSlowdown > 0)
      for (bool avoidHuffman : {false, true})
        tryStrategy(problem, {cap, 0, true, avoidHuffman}, best);
  }
  return ranOutOfTime;
}

SearchResult crimp::searchPlan(ArrayRef<Candidate> candidates,
                               TargetAttr target, const RuntimeModel &runtime,
                               const Budgets &budgets) {
  SearchResult best;
  best.choices.resize(candidates.size());
  if (candidates.empty())
    return best;

  bool limitsTime = budgets.maxSlowdown > 0;
  double spareNanoseconds =
      limitsTime ? (budgets.maxSlowdown - 1) * runtime.getPlainNanoseconds()
                 : std::numeric_limits<double>::infinity();
  Problem problem{
      candidates,       target, runtime, budgets, runtime.simulate({}),
      spareNanoseconds, {},     {},      {}};
  SmallVector<size_t> members;
  for (auto [index, candidate] : llvm::enumerate(candidates)) {
    problem.slicings.push_back(getSlicings(candidate));
    if (candidate.histogram)
      members.push_back(index);
  }

  // Tables are built for all tensors first, then again for those that used one.
  std::vector<int64_t> caps = getPeakCaps(problem);
  for (int round = 0; round < 3; ++round) {
    std::vector<SharedCode> codes = buildCodes(problem, members);
    for (unsigned rootWidth : kRootWidths) {
      offerTables(problem, codes, rootWidth);
      if (!tryCaps(problem, caps, best) || codes.empty())
        break;
    }

    SmallVector<size_t> users;
    for (auto [index, choice] : llvm::enumerate(best.choices))
      if (choice && choice->coding.table)
        users.push_back(index);
    if (users == members || users.empty())
      break;
    members = std::move(users);
  }
  return best;
}
