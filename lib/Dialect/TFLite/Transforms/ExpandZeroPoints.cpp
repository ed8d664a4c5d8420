//===- ExpandZeroPoints.cpp - Give each scale its zero point again --------===//

#include "crimp/Dialect/TFLite/Transforms/Passes.h"

namespace crimp::tfl {
#define GEN_PASS_DEF_EXPANDZEROPOINTSPASS
#include "crimp/Dialect/TFLite/Transforms/Passes.h.inc"
} // namespace crimp::tfl

using namespace mlir;
using namespace crimp;
using namespace crimp::tfl;

namespace {
struct ExpandZeroPoints
    : crimp::tfl::impl::ExpandZeroPointsPassBase<ExpandZeroPoints> {
  void runOnOperation() override {
    MLIRContext *context = &getContext();
    for (auto function : getOperation().getOps<func::FuncOp>()) {
      for (Value tensor : getTensors(function)) {
        Fields quantization = getQuantization(tensor);
        size_t count = quantization.getVector<float>("scale").size();
        ArrayRef<int64_t> stored =
            quantization.getVector<int64_t>("zero_point");
        if (count <= 1 || stored.size() != 1)
          continue;
        quantization.setVector<int64_t>(
            context, "zero_point", SmallVector<int64_t>(count, stored.front()));
        Fields fields = getFields(tensor).set("quantization",
                                              quantization.getAttr(context));
        setRecord(tensor,
                  getRecord(tensor).withFields(fields.getAttr(context)));
      }
    }
  }
};
} // namespace
