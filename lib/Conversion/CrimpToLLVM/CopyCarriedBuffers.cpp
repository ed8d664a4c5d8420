//===- CopyCarriedBuffers.cpp - No allocation leaves its region -----------===//

#include "crimp/Conversion/CrimpToLLVM/CrimpToLLVM.h"
#include "mlir/Dialect/Linalg/IR/Linalg.h"
#include "mlir/Dialect/MemRef/IR/MemRef.h"
#include "mlir/Dialect/SCF/IR/SCF.h"

namespace crimp {
#define GEN_PASS_DEF_COPYCARRIEDBUFFERSPASS
#include "crimp/Conversion/CrimpToLLVM/Passes.h.inc"
} // namespace crimp

using namespace mlir;
using namespace crimp;

/// Gives the values that `edges` lead to one buffer, allocated before `op`. The
/// edges then carry it unchanged, and canonicalization removes them.
static void carryInBuffer(Operation *op, ArrayRef<OpOperand *> edges,
                          ValueRange receivers) {
  auto type = dyn_cast<MemRefType>(receivers.front().getType());
  if (!type || !type.hasStaticShape())
    return;
  OpBuilder builder(op);
  Value storage = memref::AllocOp::create(
      builder, op->getLoc(),
      MemRefType::get(type.getShape(), type.getElementType()));
  Value buffer =
      builder.createOrFold<memref::CastOp>(op->getLoc(), type, storage);
  for (OpOperand *edge : edges) {
    builder.setInsertionPoint(edge->getOwner());
    linalg::CopyOp::create(builder, op->getLoc(), edge->get(), storage);
    edge->set(buffer);
  }
  for (Value receiver : receivers)
    receiver.replaceAllUsesWith(buffer);
}

static void convert(scf::IfOp op) {
  for (OpResult result : op.getResults()) {
    unsigned index = result.getResultNumber();
    carryInBuffer(op,
                  {&op.thenYield()->getOpOperand(index),
                   &op.elseYield()->getOpOperand(index)},
                  result);
  }
}

/// Each region reads one set of buffers and writes the other, so values that
/// swap places do not overwrite each other.
static void convert(scf::WhileOp op) {
  for (BlockArgument argument : op.getBeforeArguments()) {
    unsigned index = argument.getArgNumber();
    carryInBuffer(
        op,
        {&op.getInitsMutable()[index], &op.getYieldOp()->getOpOperand(index)},
        argument);
  }
  for (OpResult result : op.getResults()) {
    unsigned index = result.getResultNumber();
    carryInBuffer(op, {&op.getConditionOp().getArgsMutable()[index]},
                  {result, op.getAfterArguments()[index]});
  }
}

namespace {
struct CopyCarriedBuffers
    : crimp::impl::CopyCarriedBuffersPassBase<CopyCarriedBuffers> {
  void runOnOperation() override {
    getOperation().walk([](Operation *op) {
      if (auto branch = dyn_cast<scf::IfOp>(op))
        convert(branch);
      else if (auto loop = dyn_cast<scf::WhileOp>(op))
        convert(loop);
    });
  }
};
} // namespace
