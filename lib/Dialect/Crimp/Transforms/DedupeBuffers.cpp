//===- DedupeBuffers.cpp - Merge buffers with equal bytes -----------------===//

#include "crimp/Dialect/Crimp/Transforms/Passes.h"
#include "mlir/IR/AttrTypeSubElements.h"

namespace crimp {
#define GEN_PASS_DEF_DEDUPEBUFFERSPASS
#include "crimp/Dialect/Crimp/Transforms/Passes.h.inc"
} // namespace crimp

using namespace mlir;
using namespace crimp;

/// Tells most buffers apart without reading them, which for a mapped file of
/// gigabytes would take as long as writing it.
static uint64_t getSample(ArrayRef<uint8_t> bytes) {
  return size_t(llvm::hash_combine(bytes.size(), bytes.take_front(64),
                                   bytes.take_back(64))) >>
         1;
}

namespace {
struct DedupeBuffers : crimp::impl::DedupeBuffersPassBase<DedupeBuffers> {
  void runOnOperation() override {
    DenseMap<uint64_t, size_t> sampleCounts;
    for (BufferOp buffer : getOperation().getOps<BufferOp>())
      ++sampleCounts[getSample(buffer.getBytes())];

    // What a format notes on a buffer, such as where it lies, must agree too.
    DenseMap<std::pair<ArrayRef<uint8_t>, Attribute>, BufferOp> firstWithBytes;
    DenseMap<Attribute, Attribute> replacements;
    for (BufferOp buffer :
         llvm::make_early_inc_range(getOperation().getOps<BufferOp>())) {
      if (buffer.getIsMutable() || buffer.getKey() ||
          sampleCounts[getSample(buffer.getBytes())] == 1)
        continue;
      BufferOp first =
          firstWithBytes
              .try_emplace(
                  {buffer.getBytes(), buffer->getDiscardableAttrDictionary()},
                  buffer)
              .first->second;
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
