//===- InlineBuffers.cpp - Keep every buffer in the FlatBuffer ------------===//

#include "crimp/Dialect/TFLite/Transforms/Passes.h"

namespace crimp::tfl {
#define GEN_PASS_DEF_INLINEBUFFERSPASS
#include "crimp/Dialect/TFLite/Transforms/Passes.h.inc"
} // namespace crimp::tfl

using namespace mlir;
using namespace crimp;
using namespace crimp::tfl;

namespace {
struct InlineBuffers : crimp::tfl::impl::InlineBuffersPassBase<InlineBuffers> {
  void runOnOperation() override {
    for (BufferOp buffer : getOperation().getOps<BufferOp>())
      buffer->removeAttr(kOutsideAttr);
  }
};
} // namespace
