//===- Bufferize.cpp - Bufferize for a freestanding target ----------------===//

#include "crimp/Conversion/CrimpToLLVM/CrimpToLLVM.h"
#include "mlir/Dialect/Bufferization/IR/Bufferization.h"
#include "mlir/Dialect/Bufferization/Transforms/OneShotAnalysis.h"
#include "mlir/Dialect/Linalg/IR/Linalg.h"
#include "mlir/Dialect/MemRef/IR/MemRef.h"

namespace crimp {
#define GEN_PASS_DEF_BUFFERIZEPASS
#include "crimp/Conversion/CrimpToLLVM/Passes.h.inc"
} // namespace crimp

using namespace mlir;
using namespace crimp;

static bufferization::OneShotBufferizationOptions getOptions() {
  bufferization::OneShotBufferizationOptions options;
  options.allowReturnAllocsFromLoops = true;
  // Globals take this alignment too, and padding costs flash.
  options.bufferAlignment = 0;
  // A strided memref.copy would call MLIR's runner library.
  options.memCpyFn = [](OpBuilder &builder, Location loc, Value from,
                        Value to) {
    linalg::CopyOp::create(builder, loc, from, to);
    return success();
  };
  return options;
}

namespace {
struct Bufferize : crimp::impl::BufferizePassBase<Bufferize> {
  void runOnOperation() override {
    bufferization::BufferizationState state;
    if (failed(bufferization::runOneShotBufferize(getOperation(), getOptions(),
                                                  state)))
      signalPassFailure();
  }
};
} // namespace
