//===- Decompose.cpp - Turn transposed convolutions into plain ones -------===//

#include "Operators.h"
#include "crimp/Conversion/TosaToCrimp/TosaToCrimp.h"
#include "mlir/Transforms/WalkPatternRewriteDriver.h"

namespace crimp {
#define GEN_PASS_DEF_TOSADECOMPOSEPASS
#include "crimp/Conversion/TosaToCrimp/Passes.h.inc"
} // namespace crimp

using namespace mlir;
using namespace crimp;

namespace {
struct Decompose : crimp::impl::TosaDecomposePassBase<Decompose> {
  void runOnOperation() override {
    // The patterns read zero points.
    if (failed(prepareTosaResources(getOperation())))
      return signalPassFailure();
    // The greedy driver would also fold and erase the rest of the user's graph.
    RewritePatternSet patterns(&getContext());
    populateDecompositions(patterns);
    walkAndApplyPatterns(getOperation(), std::move(patterns));
  }
};
} // namespace
