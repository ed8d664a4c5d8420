//===- NumberWeights.cpp - Give each lifted constant an index -------------===//

#include "crimp/Conversion/TosaToCrimp/TosaToCrimp.h"
#include "crimp/Dialect/Crimp/IR/Tensors.h"
#include "llvm/ADT/SetVector.h"

namespace crimp {
#define GEN_PASS_DEF_TOSANUMBERWEIGHTSPASS
#include "crimp/Conversion/TosaToCrimp/Passes.h.inc"
} // namespace crimp

using namespace mlir;
using namespace crimp;

static void numberWeights(func::FuncOp function) {
  llvm::SetVector<Value> weights;
  function.walk([&](Operation *op) {
    for (Value operand : op->getOperands())
      if (operand.getDefiningOp<ConstantOp>())
        weights.insert(operand);
  });
  for (auto [index, weight] : llvm::enumerate(weights))
    setRecord(weight, getRecord(weight).withIndex(int64_t(index)));
}

namespace {
struct NumberWeights : crimp::impl::TosaNumberWeightsPassBase<NumberWeights> {
  void runOnOperation() override { getOperation().walk(numberWeights); }
};
} // namespace
