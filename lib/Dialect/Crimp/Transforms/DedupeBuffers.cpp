//===- DedupeBuffers.cpp - Merge buffers with equal bytes -----------------===//

#include "crimp/Dialect/Crimp/Transforms/Passes.h"
#include "mlir/IR/AttrTypeSubElements.h"

namespace crimp {
#define GEN_PASS_DEF_DEDUPEBUFFERSPASS
#include "crimp/Dialect/Crimp/Transforms/Passes.h.inc"
} // namespace crimp

using namespace mlir;
using namespace crimp;

namespace {
struct DedupeBuffers : crimp::impl::DedupeBuffersPassBase<DedupeBuffers> {
  void runOnOperation() override {
    DenseMap<ArrayRef<uint8_t>, BufferOp> firstWithBytes;
    DenseMap<Attribute, Attribute> replacements;
    for (BufferOp buffer :
         llvm::make_early_inc_range(getOperation().getOps<BufferOp>())) {
      if (buffer.getIsMutable())
        continue;
      BufferOp first =
          firstWithBytes.try_emplace(buffer.getBytes(), buffer).first->second;
      if (first == buffer)
        continue;
      first.setAlignment(std::max(first.getAlignment(), buffer.getAlignment()));
      replacements[FlatSymbolRefAttr::get(buffer)] =
          FlatSymbolRefAttr::get(first);
      buffer.erase();
    }
    if (replacements.empty())
      return markAllAnalysesPreserved();

    // One walk for all of them: replacing symbol by symbol is quadratic.
    AttrTypeReplacer replacer;
    replacer.addReplacement([&](FlatSymbolRefAttr symbol) {
      return replacements.lookup_or(symbol, symbol);
    });
    replacer.recursivelyReplaceElementsIn(getOperation());
  }
};
} // namespace
