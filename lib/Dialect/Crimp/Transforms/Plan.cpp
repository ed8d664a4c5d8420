//===- Plan.cpp - Choose how to encode each buffer ------------------------===//

#include "Search.h"
#include "crimp/Dialect/Crimp/IR/Tensors.h"
#include "crimp/Dialect/Crimp/Internal/Remarks.h"
#include "crimp/Dialect/Crimp/Internal/SkipReasons.h"
#include "crimp/Dialect/Crimp/Transforms/Passes.h"
#include "mlir/IR/Threading.h"

namespace crimp {
#define GEN_PASS_DEF_PLANPASS
#include "crimp/Dialect/Crimp/Transforms/Passes.h.inc"
} // namespace crimp

using namespace mlir;
using namespace crimp;

namespace {
/// Notes on a constant why it stays plain, and remarks on it.
class Skipper {
public:
  explicit Skipper(ModuleOp module) {
    for (auto function : module.getOps<func::FuncOp>())
      subgraphs.try_emplace(function, subgraphs.size());
  }

  void operator()(ConstantOp constant, StringRef reason) const {
    constant.setSkipped(reason);
    size_t subgraph =
        subgraphs.lookup(constant->getParentOfType<func::FuncOp>());
    remarkMissed(constant.getLoc(), "NotCompressed",
                 describeTensor(constant, subgraph) +
                     " is not compressed: " + reason);
  }

private:
  DenseMap<Operation *, size_t> subgraphs;
};
} // namespace

/// Whether some codec would save bytes if memory and time were free.
static bool couldShrink(const Candidate &candidate, TargetAttr target) {
  int64_t cost =
      target.getCosts().getSetupBytes() +
      (target.getCosts().getDecodeBytes() * int64_t(candidate.reads.size()));
  for (const Coding &coding : candidate.codings)
    if (candidate.getSaving(coding, 1, target) > cost)
      return true;
  if (!candidate.histogram)
    return false;
  HuffmanCode code(*candidate.histogram);
  std::optional<Coding> coding = candidate.getHuffmanCoding(code, 0);
  return coding &&
         candidate.getSaving(*coding, 1, target) >
             cost + getAncillaryBytes(code.getAncillarySize(), target);
}

/// Skips what the target forbids, and returns whether all of `set` is left.
static bool screen(const AliasSet &set, const BufferTable &buffers,
                   TargetAttr target, const Skipper &skip) {
  AliasSet allowed{set.buffer, {}, nullptr};
  for (ConstantOp constant : set.constants) {
    constant.removePlanAttr();
    constant.removeSkippedAttr();
    if (auto reason = whyNotEncodable(constant, set.buffer, target))
      skip(constant, *reason);
    else
      allowed.constants.push_back(constant);
  }
  if (allowed.constants.empty())
    return false;
  if (allowed.constants.size() == set.constants.size() && !set.otherUser &&
      llvm::none_of(set.constants, isUnread))
    return true;

  // Only a lost saving is worth a warning.
  if (couldShrink(Candidate(allowed, buffers, target), target))
    return checkWorthEncoding(
        set, [](ConstantOp constant) { return !constant.getSkipped(); });
  for (ConstantOp constant : allowed.constants)
    skip(constant, "no codec makes it smaller");
  return false;
}

static std::vector<Candidate> collectCandidates(ModuleOp module,
                                                TargetAttr target,
                                                const RuntimeModel &runtime,
                                                const Skipper &skip) {
  BufferTable buffers(module);
  std::vector<AliasSet> sets;
  for (AliasSet &set : collectAliasSets(module, buffers))
    if (screen(set, buffers, target, skip))
      sets.push_back(std::move(set));

  std::vector<std::optional<Candidate>> measured(sets.size());
  parallelFor(module.getContext(), 0, sets.size(),
              [&](size_t i) { measured[i].emplace(sets[i], buffers, target); });

  std::vector<Candidate> candidates;
  for (std::optional<Candidate> &slot : measured) {
    Candidate &candidate = candidates.emplace_back(std::move(*slot));
    ConstantOp first = candidate.aliases.constants.front();
    if (candidate.reads.size() == 1 && first->hasOneUse())
      candidate.sliceableChannels =
          runtime.getSliceableChannels(*first->use_begin());
  }
  parallelForEach(module.getContext(), candidates, [&](Candidate &candidate) {
    candidate.addCodingsBySlice(buffers, target);
  });
  return candidates;
}

static void writePlans(ArrayRef<Candidate> candidates,
                       const SearchResult &result, TargetAttr target,
                       const Skipper &skip) {
  // A table gets a number only where several streams use it.
  DenseMap<size_t, int64_t> streamCounts;
  for (const std::optional<Choice> &choice : result.choices)
    if (choice && choice->coding.table)
      streamCounts[*choice->coding.table] += choice->slicing.getCount();

  DenseMap<size_t, int64_t> numbers;
  for (auto [candidate, choice] : llvm::zip_equal(candidates, result.choices)) {
    if (!choice) {
      StringRef reason = couldShrink(candidate, target)
                             ? StringRef(kSkippedForBudget)
                             : "no codec makes it smaller";
      for (ConstantOp constant : candidate.aliases.constants)
        skip(constant, reason);
      continue;
    }
    const Coding &coding = choice->coding;
    std::optional<int64_t> table;
    if (coding.table && streamCounts[*coding.table] > 1)
      table = numbers.try_emplace(*coding.table, numbers.size()).first->second;
    for (ConstantOp constant : candidate.aliases.constants)
      constant.setPlanAttr(PlanAttr::get(target.getContext(), coding.codec,
                                         coding.width, coding.perChannel, table,
                                         choice->slicing.slice));
  }
}

namespace {
struct Plan : crimp::impl::PlanPassBase<Plan> {
  using Base::Base;

  void runOnOperation() override {
    TargetAttr target = requireTarget(getOperation());
    if (!target)
      return signalPassFailure();
    std::unique_ptr<RuntimeModel> runtime =
        RuntimeModel::create(getOperation());
    Skipper skip(getOperation());
    std::vector<Candidate> candidates =
        collectCandidates(getOperation(), target, *runtime, skip);
    writePlans(candidates,
               searchPlan(candidates, target, *runtime,
                          {maxArena, arenaShare, maxSlowdown, slicingBytes,
                           slack, rung}),
               target, skip);
  }
};
} // namespace
