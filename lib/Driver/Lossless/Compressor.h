//===- Compressor.h - Compress a model within its budgets -------*- C++ -*-===//

#ifndef CRIMP_LIB_DRIVER_LOSSLESS_COMPRESSOR_H
#define CRIMP_LIB_DRIVER_LOSSLESS_COMPRESSOR_H

#include "Lossless/Attempt.h"
#include "Lossless/Budgets.h"

namespace crimp {

/// The smallest lossless form of a model that keeps to the budgets on arena and
/// time. If none does, it is the closest, and `Budgets::check` says why.
class Compressor {
public:
  /// If `input` is an approximation, budgets and reports start from `original`.
  static mlir::FailureOr<Compressor>
  run(const Model &input, const CompressOptions &options,
      const ModelSummary *original = nullptr);

  const Model &getInput() const { return *input; }
  const Budgets &getBudgets() const { return budgets; }
  const Attempt &getBest() const { return best; }
  /// Whether the best attempt gains nothing, so that the input is the result.
  bool isUnchanged() const { return unchanged; }
  const Model &getOutput() const { return unchanged ? *input : best.output; }
  const ModelSummary &getAfter() const {
    return unchanged ? budgets.before : best.summary;
  }
  tfl::StripLevel getStrip() const;

private:
  Compressor(const Model &input, Budgets budgets)
      : input(&input), budgets(std::move(budgets)) {}

  mlir::LogicalResult search(bool isApproximate);
  /// Whether the input itself would do as the output.
  bool isInputAcceptable() const;

  const Model *input;
  Budgets budgets;
  Attempt best;
  bool unchanged = false;
};

} // namespace crimp

#endif // CRIMP_LIB_DRIVER_LOSSLESS_COMPRESSOR_H
