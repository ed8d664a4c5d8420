//===- PruneOpcodes.cpp - Drop unused operator codes ----------------------===//

#include "crimp/Dialect/TFLite/Transforms/Passes.h"

namespace crimp::tfl {
#define GEN_PASS_DEF_PRUNEOPCODESPASS
#include "crimp/Dialect/TFLite/Transforms/Passes.h.inc"
} // namespace crimp::tfl

using namespace mlir;
using namespace crimp;
using namespace crimp::tfl;

namespace {
struct PruneOpcodes : crimp::tfl::impl::PruneOpcodesPassBase<PruneOpcodes> {
  using Base::Base;

  void runOnOperation() override {
    ModelOp model = getModel(getOperation());
    if (!model)
      return;
    Fields modelFields = getFields(model);
    ArrayRef<Attribute> codes = modelFields.getTables("operator_codes");
    if (codes.empty() || (onlyIfDecoded && !getFirstAddedOpcode(codes)))
      return;

    // An operator without an index is new, and the exporter finds its code.
    SmallVector<SmallVector<Operation *>> users(codes.size());
    getOperation().walk([&](Operation *op) {
      auto index = size_t(getFields(op).getInt("opcode_index", -1));
      if (index < codes.size())
        users[index].push_back(op);
    });

    Builder builder(&getContext());
    SmallVector<Attribute> kept;
    for (auto [code, ops] : llvm::zip_equal(codes, users)) {
      Attribute index = builder.getI64IntegerAttr(int64_t(kept.size()));
      for (Operation *op : ops)
        setFields(op, getFields(op).set("opcode_index", index));
      if (!ops.empty())
        kept.push_back(code);
    }
    setFields(model,
              modelFields.set("operator_codes", builder.getArrayAttr(kept)));
  }
};
} // namespace
