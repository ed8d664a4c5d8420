//===- PruneBuffers.cpp - Erase what nothing refers to --------------------===//

#include "crimp/Dialect/Crimp/Transforms/Passes.h"
#include "mlir/IR/AttrTypeSubElements.h"

namespace crimp {
#define GEN_PASS_DEF_PRUNEBUFFERSPASS
#include "crimp/Dialect/Crimp/Transforms/Passes.h.inc"
} // namespace crimp

using namespace mlir;
using namespace crimp;

namespace {
struct PruneBuffers : crimp::impl::PruneBuffersPassBase<PruneBuffers> {
  void runOnOperation() override {
    DenseSet<StringAttr> used;
    AttrTypeWalker walker;
    walker.addWalk(
        [&](SymbolRefAttr symbol) { used.insert(symbol.getRootReference()); });
    getOperation().walk([&](Operation *op) {
      if (isa<ConstantOp>(op) && op->use_empty())
        return op->erase();
      // A dictionary of them would have to be uniqued, and kept for good.
      NamedAttrList attributes = op->getRawDictionaryAttrs();
      if (op->getPropertiesStorage())
        op->getName().populateInherentAttrs(op, attributes);
      for (NamedAttribute attribute : attributes)
        walker.walk(attribute.getValue());
    });

    for (BufferOp buffer :
         llvm::make_early_inc_range(getOperation().getOps<BufferOp>()))
      if (!used.contains(buffer.getSymNameAttr()))
        buffer.erase();
  }
};
} // namespace
