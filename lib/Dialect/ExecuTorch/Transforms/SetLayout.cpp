//===- SetLayout.cpp - Set alignments and the place of blobs --------------===//

#include "crimp/Dialect/Crimp/IR/Buffers.h"
#include "crimp/Dialect/ExecuTorch/Transforms/Passes.h"

namespace crimp::et {
#define GEN_PASS_DEF_SETLAYOUTPASS
#include "crimp/Dialect/ExecuTorch/Transforms/Passes.h.inc"
} // namespace crimp::et

using namespace mlir;
using namespace crimp;
using namespace crimp::et;

namespace {
struct SetLayout : crimp::et::impl::SetLayoutPassBase<SetLayout> {
  using Base::Base;

  void runOnOperation() override {
    ModuleOp module = getOperation();
    auto isValid = [](int64_t alignment) {
      return alignment == 0 ||
             (alignment > 0 && llvm::isPowerOf2_64(alignment));
    };
    if (segmentAlignment < 0 || !isValid(constantAlignment) ||
        !isValid(delegateAlignment)) {
      emitError(module.getLoc(), "alignments must be positive, and those of "
                                 "constants and delegates powers of two");
      return signalPassFailure();
    }
    if (segmentAlignment != 0)
      setSegmentAlignment(module, segmentAlignment);

    BufferTable buffers(module);
    if (constantAlignment != 0)
      alignConstants(buffers);
    for (auto method : module.getOps<func::FuncOp>())
      layOutDelegates(method, buffers);
  }

  /// Never below the size of an element, whose load could fault.
  void alignConstants(const BufferTable &buffers) {
    DenseMap<BufferOp, uint64_t> alignments;
    getOperation().walk([&](ConstantOp constant) {
      uint64_t &alignment = alignments[buffers.lookup(constant)];
      int64_t elementSize =
          getByteSize(constant.getType().clone(ArrayRef<int64_t>()))
              .value_or(1);
      alignment = std::max({alignment, uint64_t(constantAlignment),
                            llvm::PowerOf2Ceil(elementSize)});
    });
    for (auto [buffer, alignment] : alignments)
      buffer.setAlignment(alignment);
  }

  void layOutDelegates(func::FuncOp method, const BufferTable &buffers) {
    MLIRContext *context = &getContext();
    SmallVector<Attribute> delegates;
    for (Fields delegate : getFields(method).getTables("delegates")) {
      Fields processed = delegate.getTable("processed");
      BufferOp blob = buffers.lookup(processed.get("buffer"));
      if (blob && !processed.has("location")) {
        if (extractDelegates && !blob.getBytes().empty())
          delegate.set(
              "processed",
              processed.setInt(context, "location", 1).getAttr(context));
        else if (delegateAlignment != 0)
          blob.setAlignment(delegateAlignment);
      }
      delegates.push_back(delegate.getAttr(context));
    }
    if (!delegates.empty())
      setFields(method, getFields(method).set(
                            "delegates", ArrayAttr::get(context, delegates)));
  }
};
} // namespace
