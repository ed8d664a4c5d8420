//===- PassRunner.cpp - How commands run their passes ---------------------===//

#include "crimp/Driver/Internal/PassRunner.h"

#include "crimp/Dialect/Crimp/Internal/Remarks.h"

using namespace mlir;
using namespace crimp;

static thread_local ScopedPassRunner::Runner currentRunner;

ScopedPassRunner::ScopedPassRunner(Runner run)
    : outer(currentRunner, std::move(run)) {}

namespace {
/// While it lives, the passes' remarks are diagnostics that hold only their
/// text. A caller with a remark engine of its own gets them there instead.
class ScopedRemarks {
public:
  explicit ScopedRemarks(MLIRContext &context)
      : context(context), ownsEngine(!context.getRemarkEngine()) {
    if (!ownsEngine)
      return;
    remark::RemarkCategories categories;
    categories.missed = kRemarkCategory.str();
    // Only a streamer that opens a file can fail.
    (void)remark::enableOptimizationRemarks(
        context, std::make_unique<Streamer>(),
        std::make_unique<remark::RemarkEmittingPolicyAll>(), categories);
  }
  ScopedRemarks(const ScopedRemarks &) = delete;
  ~ScopedRemarks() {
    if (ownsEngine)
      context.setRemarkEngine(nullptr);
  }

private:
  struct Streamer : remark::detail::MLIRRemarkStreamerBase {
    void streamOptimizationRemark(const remark::detail::Remark &own) override {
      emitRemark(own.getLocation(), own.getArgs().front().val);
    }
  };

  MLIRContext &context;
  bool ownsEngine;
};
} // namespace

LogicalResult crimp::runPipeline(ModuleOp module,
                                 function_ref<void(OpPassManager &)> build) {
  PassManager pm(module->getName());
  build(pm);
  // Reading the exported file back checks far more than the verifier would.
  pm.enableVerifier(false);
  ScopedRemarks remarks(*module.getContext());
  return currentRunner ? currentRunner(pm, module) : pm.run(module);
}
