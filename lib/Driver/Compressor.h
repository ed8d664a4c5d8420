//===- Compressor.h - Compress a model within its budgets -------*- C++ -*-===//

#ifndef CRIMP_LIB_DRIVER_COMPRESSOR_H
#define CRIMP_LIB_DRIVER_COMPRESSOR_H

#include "Attempt.h"
#include "ModelKind.h"

namespace crimp {

/// It loses nothing.
class Compressor {
public:
  /// If `input` is an approximation, budgets and reports start from `original`.
  Compressor(const Model &input, CompressOptions options,
             const ModelSummary *original = nullptr)
      : input(input), options(std::move(options)), loc(input.getLoc()),
        original(original) {}

  /// Finds the result, but does not yet judge it against the budgets.
  mlir::LogicalResult run();
  /// `reach` gives the smallest size under other flags, to suggest them.
  using Reach = llvm::function_ref<int64_t(const CompressOptions &)>;
  mlir::LogicalResult checkBudgets(Reach reach) const;
  /// Verifies the result, and adds it to `files`.
  mlir::LogicalResult write(OutputFiles &files) const;
  CompressionSummary takeSummary() &&;

  TargetAttr getTarget() const { return target; }
  const ModelSummary &getBefore() const { return before; }
  const ModelSummary &getAfter() const {
    return unchanged ? before : best.summary;
  }
  llvm::ArrayRef<TensorRow> getRows() const { return best.rows; }

private:
  mlir::LogicalResult chooseTarget();
  mlir::FailureOr<Attempt> search() const;
  /// By how much `result` takes more arena than it may.
  int64_t getArenaExcess(const ModelSummary &result) const;
  bool isTooSlow(const ModelSummary &result) const {
    return options.maxSlowdown && result.slowdown > options.maxSlowdown;
  }
  bool decodes() const { return !target.getCodecs().empty(); }
  bool limitsArenaByDefault() const {
    return tfl::isTflm(target) && !options.maxArena && options.spec.empty();
  }
  /// Whether the input itself would do as the output.
  bool isInputAcceptable() const;

  /// Why the target's runtime cannot load `model`; empty if it can.
  llvm::StringRef getObstacle(const ModelSummary &model) const {
    for (const RuntimeSupport &runtime : model.runtimes)
      if (target.getName() == runtime.target)
        return runtime.obstacle;
    return "";
  }
  tfl::StripLevel getStrip() const {
    return input.getKind().canStrip()
               ? options.strip.value_or(tfl::StripLevel::Safe)
               : tfl::StripLevel::None;
  }
  void suggestRemedies(mlir::InFlightDiagnostic &error, Reach reach) const;

  const Model &input;
  CompressOptions options;
  mlir::Location loc;
  const ModelSummary *original;
  TargetAttr target;
  ModelSummary before;
  Attempt best;
  bool unchanged = false;
};

} // namespace crimp

#endif // CRIMP_LIB_DRIVER_COMPRESSOR_H
