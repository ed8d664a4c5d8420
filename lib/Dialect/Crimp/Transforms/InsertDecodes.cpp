//===- InsertDecodes.cpp - One decode before each consumer ----------------===//

#include "crimp/Dialect/Crimp/IR/Tensors.h"
#include "crimp/Dialect/Crimp/Transforms/Passes.h"
#include "mlir/IR/IRMapping.h"
#include "llvm/ADT/SetVector.h"

namespace crimp {
#define GEN_PASS_DEF_INSERTDECODESPASS
#include "crimp/Dialect/Crimp/Transforms/Passes.h.inc"
} // namespace crimp

using namespace mlir;
using namespace crimp;

/// The decoded tensors that `consumer` reads, each once.
static llvm::SetVector<Value> getDecodedOperands(Operation *consumer) {
  llvm::SetVector<Value> decoded;
  for (Value operand : consumer->getOperands())
    if (operand.getDefiningOp<DecodeOp>())
      decoded.insert(operand);
  return decoded;
}

/// Gives `consumer` a decode of its own. Of the copies of a tensor, the first
/// to be made keeps the index, and `indexTaken` remembers that.
static void insertDecode(Operation *consumer, DenseSet<Value> &indexTaken) {
  llvm::SetVector<Value> decoded = getDecodedOperands(consumer);
  SmallVector<DecodedTensor> tensors;
  SmallVector<Location> locations;
  for (Value value : decoded) {
    DecodedTensor tensor = value.getDefiningOp<DecodeOp>().getTensor(
        cast<OpResult>(value).getResultNumber());
    if (!indexTaken.insert(value).second)
      tensor.record = tensor.record.withIndex(std::nullopt);
    tensors.push_back(tensor);
    locations.push_back(value.getLoc());
  }

  OpBuilder builder(consumer);
  auto decode =
      DecodeOp::create(builder, builder.getFusedLoc(locations), tensors);
  IRMapping copies;
  copies.map(decoded, decode.getResults());
  for (OpOperand &operand : consumer->getOpOperands())
    if (Value copy = copies.lookupOrNull(operand.get()))
      operand.set(copy);
}

namespace {
struct InsertDecodes : crimp::impl::InsertDecodesPassBase<InsertDecodes> {
  void runOnOperation() override {
    SmallVector<DecodeOp> decodes;
    SmallVector<Operation *> consumers;
    getOperation().walk([&](Operation *op) {
      if (auto decode = dyn_cast<DecodeOp>(op))
        decodes.push_back(decode);
      if (!getDecodedOperands(op).empty())
        consumers.push_back(op);
    });

    // Signatures name results by index, so a returned tensor keeps its own.
    std::stable_partition(consumers.begin(), consumers.end(),
                          llvm::IsaPred<func::ReturnOp>);
    DenseSet<Value> indexTaken;
    for (Operation *consumer : consumers)
      insertDecode(consumer, indexTaken);
    for (DecodeOp decode : llvm::reverse(decodes))
      decode.erase();
  }
};
} // namespace
