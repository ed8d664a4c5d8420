//===- Selection.cpp - One greedy choice of codings and slices ------------===//
//
// Under a cap on the peak, each buffer takes the fewest slices that fit.
// Buffers are admitted in order of the bytes that they save for the permanent
// arena, or the time, that they use.
//
//===----------------------------------------------------------------------===//

#include "Selection.h"

#include "llvm/ADT/MapVector.h"
#include "llvm/ADT/ScopeExit.h"

using namespace mlir;
using namespace crimp;

namespace {
/// What admitting one candidate would change. A Huffman table is not counted.
struct Move {
  Choice choice;
  int64_t saving = 0;
  int64_t permanent = 0;
  double nanoseconds = 0;
  /// Of each consumer's site, with the candidate in it.
  llvm::SmallMapVector<Operation *, SiteCost, 1> costs;
};

class Selector {
public:
  Selector(const Problem &problem, Strategy strategy,
           const DenseSet<size_t> &bannedTables)
      : problem(problem), strategy(strategy), bannedTables(bannedTables) {
    total.saving = -problem.target.getCosts().getSetupBytes();

    std::vector<std::pair<double, size_t>> order;
    for (size_t index = 0; index < problem.candidates.size(); ++index) {
      std::vector<Move> moves = getMoves(index);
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

  Selection result;

private:
  static void addRead(DecodeSite &site, Candidate::Read read,
                      const Choice &choice) {
    site.consumer = read.consumer;
    site.tensors.push_back({read.constant, choice.coding.codec,
                            choice.coding.width, choice.coding.table});
    site.slicing = choice.slicing;
  }

  /// The move for one coding and slicing; nothing if it passes the cap.
  std::optional<Move> tryMove(const Candidate &candidate, Choice choice) {
    CostsAttr costs = problem.target.getCosts();
    int64_t pieces = choice.slicing.getCount();
    Move move{choice,
              candidate.getSaving(choice.coding, pieces, problem.target),
              0,
              0,
              {}};
    // A site may hold thousands of tensors, so it is changed and not copied.
    size_t added = 0;
    llvm::scope_exit restore([&] {
      for (Candidate::Read read : ArrayRef(candidate.reads).take_front(added))
        sites[read.consumer].first.tensors.pop_back();
    });
    for (Candidate::Read read : candidate.reads) {
      auto &[site, admitted] = sites[read.consumer];
      if (site.tensors.empty())
        move.saving -= pieces * costs.getDecodeBytes();
      else if (pieces > 1 || site.slicing.getCount() > 1)
        return std::nullopt;
      addRead(site, read, choice);
      ++added;

      SiteCost &cost =
          move.costs.try_emplace(read.consumer, admitted).first->second;
      SiteCost before =
          std::exchange(cost, problem.runtime.extendCost(site, cost));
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
  std::vector<Move> getMoves(size_t index) {
    const Candidate &candidate = problem.candidates[index];
    std::vector<Move> moves;
    ArrayRef<Cut> cuts = problem.cuts[index];
    if (!strategy.slices)
      cuts = cuts.take_front();
    for (const Coding &coding : problem.codings[index]) {
      if ((strategy.avoidHuffman && getCodecInfo(coding.codec).sharesCodes()) ||
          (coding.table && bannedTables.contains(*coding.table)))
        continue;
      if (coding.slicing) {
        if (std::optional<Move> move =
                tryMove(candidate, {coding, *coding.slicing});
            strategy.slices && move && move->saving > 0)
          moves.push_back(std::move(*move));
        continue;
      }
      // The peak does not depend on the codec, so a misfit is dropped for all.
      for (; !cuts.empty(); cuts = cuts.drop_front()) {
        if (cuts.front().leastPeakBytes > strategy.peakCap)
          continue;
        if (std::optional<Move> move =
                tryMove(candidate, {coding, cuts.front().slicing})) {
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
    return total.nanoseconds + move.nanoseconds > problem.spareNanoseconds;
  }

  void admit(size_t index) {
    std::vector<Move> moves = getMoves(index);
    result.ranOutOfTime |= !moves.empty() && isTooSlow(moves.front());
    llvm::erase_if(moves, [&](const Move &move) { return isTooSlow(move); });
    if (moves.empty())
      return;
    Move &move = moves.front();
    total.candidate = index;
    total.choice = move.choice;
    total.saving += move.saving - getUnpaidTableBytes(move);
    total.permanentBytes += move.permanent;
    total.nanoseconds += move.nanoseconds;
    total.hasSlices |= move.choice.slicing.getCount() > 1;
    for (const auto &[consumer, cost] : move.costs) {
      total.peakBytes = std::max(total.peakBytes, cost.peakBytes);
      sites[consumer].second = cost;
    }
    result.steps.push_back(total);
    if (std::optional<size_t> table = move.choice.coding.table)
      tableWorth[*table] +=
          move.saving - (moves.size() > 1 ? moves[1].saving : 0);
    for (Candidate::Read read : problem.candidates[index].reads)
      addRead(sites[read.consumer].first, read, move.choice);
  }

  const Problem &problem;
  Strategy strategy;
  const DenseSet<size_t> &bannedTables;
  DenseMap<Operation *, std::pair<DecodeSite, SiteCost>> sites;
  /// What the members of each table in use save over their next best coding.
  llvm::MapVector<size_t, int64_t> tableWorth;
  Selection::Step total = {};
};
} // namespace

Selection Selection::make(const Problem &problem, Strategy strategy) {
  constexpr int mostRounds = 4;
  DenseSet<size_t> bannedTables;
  Selection best;
  for (int round = 0; round < mostRounds; ++round) {
    Selector selector(problem, strategy, bannedTables);
    best.ranOutOfTime |= selector.result.ranOutOfTime;
    std::vector<Step> &steps = selector.result.steps;
    if (!steps.empty() &&
        (best.steps.empty() || steps.back().saving > best.steps.back().saving))
      best.steps = std::move(steps);
    SmallVector<size_t> unprofitable = selector.getUnprofitableTables();
    if (unprofitable.empty())
      break;
    bannedTables.insert_range(unprofitable);
  }
  return best;
}
