//===- Plan.cpp - Choose each layer's codec, tile and stage ---------------===//

#include "Candidates.h"
#include "Weights.h"
#include "crimp/Dialect/Layer/Internal/Passes.h"

#include <cmath>
#include <set>

namespace crimp::layer {
#define GEN_PASS_DEF_PLANPASS
#include "crimp/Dialect/Layer/Internal/Passes.h.inc"
} // namespace crimp::layer

using namespace mlir;
using namespace crimp;
using namespace crimp::layer;

/// A balanced plan takes at most this much longer than the fastest.
constexpr double kBalancedSlowdown = 1.5;
/// The goals that go to an end still take a free gain in the other figures.
constexpr double kTieBreak = 0.002;
/// Placing an arena is a search of its own.
constexpr int kMostPlacements = 24;

namespace {
class Planner {
public:
  Planner(const Graph &graph, const Offers &offers, Goal goal, int64_t maxFlash,
          int64_t maxRam)
      : graph(graph), maker(graph, offers), goal(goal),
        maxFlash(maxFlash ? maxFlash : INT64_MAX),
        maxRam(maxRam ? maxRam : INT64_MAX) {}

  const Candidate &run();

private:
  /// Adds the plan for these terms to the pool. Returns whether it `holds`.
  bool tryTerms(int64_t cap, double price, CandidateMaker::Codecs codecs,
                function_ref<bool(const Candidate &)> holds);
  /// Seeks the price at which `holds`, which high ones do, just stops holding.
  void bisect(function_ref<bool(const Candidate &)> holds, int steps);
  const Candidate &pick(Goal by, double mostInstructions);

  const Graph &graph;
  CandidateMaker maker;
  Goal goal;
  int64_t maxFlash;
  int64_t maxRam;
  std::vector<Candidate> pool;
  std::set<std::tuple<int64_t, double, int64_t>> seen;
};
} // namespace

bool Planner::tryTerms(int64_t cap, double price, CandidateMaker::Codecs codecs,
                       function_ref<bool(const Candidate &)> holds) {
  std::optional<Candidate> candidate = maker.make(cap, price, codecs);
  const bool result = candidate && holds(*candidate);
  if (candidate && seen.emplace(candidate->flashBytes, candidate->instructions,
                                candidate->ramBytes)
                       .second)
    pool.push_back(std::move(*candidate));
  return result;
}

/// Prices are bytes for one instruction.
constexpr double kLowestLogPrice = -16;
constexpr double kHighestLogPrice = 6;

void Planner::bisect(function_ref<bool(const Candidate &)> holds, int steps) {
  for (int64_t cap : maker.listCaps()) {
    for (CandidateMaker::Codecs codecs : maker.listCodecs()) {
      double low = kLowestLogPrice, high = kHighestLogPrice;
      const bool holdsAtHighest = tryTerms(cap, std::exp(high), codecs, holds);
      if (tryTerms(cap, std::exp(low), codecs, holds) || !holdsAtHighest)
        continue;
      for (int step = 0; step < steps; ++step) {
        const double middle = (low + high) / 2;
        (tryTerms(cap, std::exp(middle), codecs, holds) ? high : low) = middle;
      }
    }
  }
}

const Candidate &Planner::pick(Goal by, double mostInstructions) {
  auto rank = [&](const Candidate &plan) {
    // The weights of flash, RAM and time, by `Goal`.
    constexpr double weights[][3] = {
        {1, 1, kWorthOfTime},
        {1, kTieBreak * kTieBreak, kTieBreak * kTieBreak},
        {kTieBreak, kTieBreak, 1},
        {kTieBreak, 1, kTieBreak}};
    const auto &[flash, ram, time] = weights[size_t(by)];
    return std::tuple(std::max<int64_t>(plan.ramBytes - maxRam, 0),
                      std::max<int64_t>(plan.flashBytes - maxFlash, 0),
                      plan.instructions > mostInstructions,
                      (flash * std::log(plan.flashBytes)) +
                          (ram * std::log(plan.ramBytes)) +
                          (time * std::log(plan.instructions + 1)));
  };
  // Placement can only make a plan worse, so the best is found once it stays
  // so.
  for (int placements = 0;; ++placements) {
    Candidate *best = nullptr;
    for (Candidate &plan : pool)
      if ((plan.isPlaced || placements < kMostPlacements) &&
          (!best || rank(plan) < rank(*best)))
        best = &plan;
    if (best->isPlaced)
      return *best;
    const int64_t arenaBytes = graph.place(best->stages).arenaBytes;
    // Plans with the same stages and scratch have the same arena.
    for (Candidate &plan : pool) {
      if (plan.stages == best->stages) {
        plan.ramBytes = arenaBytes + plan.stackBytes;
        plan.isPlaced = true;
      }
    }
  }
}

const Candidate &Planner::run() {
  bisect([&](const Candidate &plan) { return plan.flashBytes > maxFlash; },
         /*steps=*/9);
  if (goal != Goal::Balanced)
    return pick(goal, std::numeric_limits<double>::infinity());

  const double limit =
      kBalancedSlowdown *
      pick(Goal::Speed, std::numeric_limits<double>::infinity()).instructions;
  bisect([&](const Candidate &plan) { return plan.instructions <= limit; },
         /*steps=*/9);
  const Candidate &any = pool.front();
  const double fairPrice =
      kWorthOfTime * double(any.flashBytes) / any.instructions;
  for (int64_t cap : maker.listCaps())
    for (CandidateMaker::Codecs codecs : maker.listCodecs())
      tryTerms(cap, fairPrice, codecs, [](const Candidate &) { return true; });
  return pick(goal, limit);
}

static void writePlan(const Candidate &plan, const Graph &graph,
                      const Offers &offers) {
  Builder b(graph.getSteps().front());
  for (auto [number, use] : llvm::enumerate(plan.stages))
    for (const Turn &turn : use.stage->turns)
      turn.op->setAttr(kStageAttr, b.getI64IntegerAttr(int64_t(number)));
  for (auto [step, offer] : llvm::zip_equal(graph.getSteps(), plan.offers)) {
    auto op = dyn_cast<WeightedOpInterface>(step);
    if (!op)
      continue;
    op.setKernel(getName(offer->form.kernel));
    op.setTile(offer->form.tile ? std::optional(offer->form.tile)
                                : std::nullopt);
    PlanAttr coding;
    if (offer->table)
      coding = PlanAttr::get(b.getContext(), Codec::Huffman,
                             offers.tables[*offer->table].rootWidth, false,
                             *offer->table, 0);
    else if (offer->form.kernel == Kernel::DensePacked)
      coding = PlanAttr::get(b.getContext(), Codec::FixedWidth, 0, false,
                             std::nullopt, 0);
    // Layers that share weights may each have their own plan.
    Operation *weights = op.getWeights().getDefiningOp();
    if (!weights->hasOneUse())
      op.getWeightsMutable().set(OpBuilder(op).clone(*weights)->getResult(0));
    op.getWeights().getDefiningOp<ConstantOp>().setPlanAttr(coding);
  }
}

namespace {
struct Plan : crimp::layer::impl::PlanPassBase<Plan> {
  using Base::Base;

  void runOnOperation() override {
    func::FuncOp model = requireModel(getOperation());
    if (!model || failed(requirePlainWeights(model)))
      return signalPassFailure();
    BufferTable buffers(getOperation());
    for (WeightedOpInterface op : collect<WeightedOpInterface>(model))
      op.setKernel(layer::getName(choosePlainKernel(
          op, *buffers.getBytes(op.getWeights()), getIsa(model))));
    Graph graph(model);
    if (graph.getSteps().empty())
      return;
    Offers offers = Offers::make(graph.getSteps(), buffers, goal);
    // No plan changes the state.
    const int64_t ram =
        maxRam == 0 ? 0
                    : std::max<int64_t>(maxRam - StateLayout(model).bytes, 1);
    writePlan(Planner(graph, offers, goal, maxFlash, ram).run(), graph, offers);
  }
};
} // namespace
