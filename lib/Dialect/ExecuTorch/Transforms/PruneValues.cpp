//===- PruneValues.cpp - Drop constants that nothing reads ----------------===//

#include "crimp/Dialect/ExecuTorch/Transforms/Passes.h"

namespace crimp::et {
#define GEN_PASS_DEF_PRUNEVALUESPASS
#include "crimp/Dialect/ExecuTorch/Transforms/Passes.h.inc"
} // namespace crimp::et

using namespace mlir;
using namespace crimp;
using namespace crimp::et;

namespace {
struct PruneValues : crimp::et::impl::PruneValuesPassBase<PruneValues> {
  void runOnOperation() override {
    for (auto method : getOperation().getOps<func::FuncOp>()) {
      // A list must hold tensors, even if nothing reads it.
      DenseSet<int64_t> listed;
      for (Attribute value : getFields(method).getTables("values"))
        listed.insert_range(getListedTensors(value));
      // A caller can ask for a tensor that has a name. The table of values has
      // a null in each constant's place already.
      for (KeepOp keep : llvm::make_early_inc_range(method.getOps<KeepOp>())) {
        RecordAttr record = getRecord(keep.getTensor());
        if (!record.getName() &&
            !listed.contains(record.getIndex().value_or(-1)))
          keep.erase();
      }
      for (ConstantOp constant :
           llvm::make_early_inc_range(method.getOps<ConstantOp>()))
        if (constant.use_empty())
          constant.erase();
    }
  }
};
} // namespace
