//===- RunSummary.cpp - The report on one run of compress -----------------===//

#include "Lossless/RunSummary.h"

#include "Lossless/Remedies.h"

using namespace mlir;
using namespace crimp;

CompressionSummary crimp::summarizeRun(const Compressor &result) {
  const Budgets &budgets = result.getBudgets();
  const Attempt &best = result.getBest();
  CompressionSummary summary;
  summary.target = budgets.target->name;
  summary.strip = std::array{"none", "safe", "all"}[size_t(result.getStrip())];
  summary.pipeline = best.pipeline;
  summary.unchanged = result.isUnchanged();
  summary.before = budgets.before;
  summary.after = result.getAfter();
  summary.after.path = budgets.options.output;
  if (summary.unchanged && !best.plan.empty()) {
    summary.tensors = summary.before.tensors;
  } else {
    summary.tensors = best.rows;
    summary.sharedTableBytes = best.sharedTableBytes;
  }
  if (budgets.target->engine == Engine::Tflm)
    summary.addedCodeBytes =
        budgets.getFlashChange(summary.after) -
        (summary.after.fileBytes - summary.before.fileBytes);
  summary.forgone = findForgoneSavings(result);

  for (const auto &[loc, remark] : best.remarks)
    emitRemark(loc, remark);
  for (const std::string &advice : best.advice)
    if (!budgets.options.lossy)
      emitWarning(result.getInput().getLoc(), advice);
  return summary;
}
