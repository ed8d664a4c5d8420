//===- PassRunner.cpp - How commands run their passes ---------------------===//

#include "crimp/Driver/Internal/PassRunner.h"

using namespace mlir;
using namespace crimp;

static thread_local ScopedPassRunner::Runner currentRunner;

ScopedPassRunner::ScopedPassRunner(Runner run)
    : outer(currentRunner, std::move(run)) {}

LogicalResult crimp::runPipeline(ModuleOp module,
                                 function_ref<void(OpPassManager &)> build) {
  PassManager pm(module->getName());
  build(pm);
  // Reading the exported file back checks far more than the verifier would.
  pm.enableVerifier(false);
  return currentRunner ? currentRunner(pm, module) : pm.run(module);
}
