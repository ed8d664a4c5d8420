//===- Place.cpp - Give everything its offset in the arena ----------------===//

#include "crimp/Dialect/Layer/Internal/Passes.h"
#include "crimp/Dialect/Layer/Internal/Schedule.h"
#include "llvm/ADT/SmallVectorExtras.h"

namespace crimp::layer {
#define GEN_PASS_DEF_PLACEPASS
#include "crimp/Dialect/Layer/Internal/Passes.h.inc"
} // namespace crimp::layer

using namespace mlir;
using namespace crimp;
using namespace crimp::layer;

namespace {
struct Place : crimp::layer::impl::PlacePassBase<Place> {
  void runOnOperation() override {
    func::FuncOp model = requireModel(getOperation());
    if (!model)
      return signalPassFailure();
    Graph graph(model);
    FailureOr<std::vector<Stage>> stages = graph.readStages();
    if (failed(stages))
      return signalPassFailure();
    Placement placement = graph.place(llvm::map_to_vector(*stages, readUse));

    Builder b(model);
    auto getOffset = [&](Value storage) {
      return placement.offsets.at(storage);
    };
    model->setAttr(kArenaAttr, b.getI64IntegerAttr(placement.arenaBytes));
    model->setAttr(kInputOffsetsAttr,
                   b.getDenseI64ArrayAttr(
                       llvm::map_to_vector(model.getArguments(), getOffset)));
    for (auto [stage, scratch] :
         llvm::zip_equal(*stages, placement.scratchOffsets)) {
      for (const Turn &turn : stage.turns) {
        turn.op->setAttr(kOffsetAttr,
                         b.getI64IntegerAttr(getOffset(turn.op->getResult(0))));
        if (getScratchBytes(turn.op, readForm(turn.op, stage)) != 0)
          turn.op->setAttr(kScratchAttr, b.getI64IntegerAttr(scratch));
      }
    }
  }
};
} // namespace
