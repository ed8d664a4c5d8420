//===- CrimpToTosa.cpp - Put lifted constants back inline -----------------===//

#include "Operators.h"
#include "crimp/Conversion/TosaToCrimp/TosaToCrimp.h"
#include "crimp/Dialect/Crimp/IR/Buffers.h"
#include "crimp/Dialect/Crimp/IR/Tensors.h"

namespace crimp {
#define GEN_PASS_DEF_CONVERTCRIMPTOTOSAPASS
#include "crimp/Conversion/TosaToCrimp/Passes.h.inc"
} // namespace crimp

using namespace mlir;
using namespace crimp;

/// The constant's location, with its name in it once.
static Location getNamedLoc(ConstantOp constant) {
  Location loc = constant.getLoc();
  StringAttr name = getRecord(constant).getName();
  if (!name)
    return loc;
  for (auto named = dyn_cast<NameLoc>(loc); named && named.getName() == name;
       named = dyn_cast<NameLoc>(loc))
    loc = named.getChildLoc();
  return NameLoc::get(name, loc);
}

static LogicalResult putInline(ConstantOp constant, BufferOp buffer) {
  if (buffer.getKey() || buffer.getIsMutable() || constant.getOpaque() ||
      !hasWholeBytes(constant.getType().getElementType()))
    return emitError(constant.getLoc())
           << "cannot put " << describeTensor(constant)
           << " inline: it is external, mutable, opaque or packed";
  OpBuilder builder(constant);
  Operation *restored =
      createInlineConstant(builder, getNamedLoc(constant),
                           makeDense(constant.getType(), buffer.getBytes()));
  if (DictionaryAttr fields = getRecord(constant).getFields())
    restored->setDiscardableAttrs(fields);
  constant->replaceAllUsesWith(restored);
  constant.erase();
  return success();
}

namespace {
struct ConvertCrimpToTosa
    : crimp::impl::ConvertCrimpToTosaPassBase<ConvertCrimpToTosa> {
  void getDependentDialects(DialectRegistry &registry) const override {
    insertTosaDialect(registry);
  }

  void runOnOperation() override {
    ModuleOp module = getOperation();
    BufferTable buffers(module);
    WalkResult result = module.walk([&](Operation *op) -> WalkResult {
      if (auto constant = dyn_cast<ConstantOp>(op))
        return putInline(constant, buffers.lookup(constant));
      if (isa_and_present<CrimpDialect>(op->getDialect()) && !isa<BufferOp>(op))
        return emitError(op->getLoc())
               << op->getName() << " has no counterpart in TOSA";
      return success();
    });
    if (result.wasInterrupted())
      return signalPassFailure();
    for (BufferOp buffer :
         llvm::make_early_inc_range(module.getOps<BufferOp>()))
      buffer.erase();
    module->removeAttr(TargetAttr::kAttrName);
  }
};
} // namespace
