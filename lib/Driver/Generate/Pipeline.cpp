//===- Pipeline.cpp - The passes from a model to C ------------------------===//

#include "Generate/Pipeline.h"

#include "Kinds/ModelKind.h"
#include "crimp/Conversion/CrimpToLLVM/CrimpToLLVM.h"
#include "crimp/Conversion/LayerToEmitC/Internal/LayerToEmitC.h"
#include "crimp/Conversion/TFLiteToLayer/Internal/Passes.h"
#include "crimp/Conversion/TosaToCrimp/TosaToCrimp.h"
#include "crimp/Conversion/TosaToLayer/Internal/Passes.h"
#include "crimp/Driver/Generate.h"
#include "mlir/Dialect/EmitC/IR/EmitC.h"

using namespace mlir;
using namespace crimp;

static void buildLowering(OpPassManager &pm, Loads source, StringRef device,
                          int64_t batch) {
  if (source == Loads::Tosa) {
    buildTosaPreparation(pm);
    pm.addPass(createTosaSaturateQuantizePass({/*warnOnly=*/true}));
    pm.addNestedPass<func::FuncOp>(createFixShapesPass({batch}));
    pm.addPass(createConvertTosaToLayerPass());
  } else {
    buildTFLiteDecompression(pm);
    pm.addPass(tfl::createFoldConstantsPass());
    pm.addPass(createConvertTFLiteToLayerPass());
  }
  pm.addPass(createSetTargetPass({kOwnTargetName.str(), {}, device.str()}));
  pm.addPass(layer::createSimplifyPass());
  pm.addPass(layer::createLegalizePass());
  pm.addPass(layer::createPruneChannelsPass());
}

bool crimp::isTFLite(const Model &model) {
  return model.getKind().getTraits().loads == Loads::TFLite;
}

OwningOpRef<ModuleOp> crimp::lowerToLayers(const Model &model, StringRef device,
                                           int64_t batch) {
  const ModelKind::Traits traits = model.getKind().getTraits();
  if (traits.loads != Loads::TFLite && traits.loads != Loads::Tosa) {
    emitError(model.getLoc()) << "C is generated from TFLite and TOSA models, "
                                 "but this is of the kind "
                              << traits.title << "; convert it to one of those";
    return nullptr;
  }
  OwningOpRef<ModuleOp> module = model.getModule().clone();
  if (failed(runPipeline(*module, [&](OpPassManager &pm) {
        buildLowering(pm, *traits.loads, device, batch);
      })))
    return nullptr;
  return module;
}

void crimp::buildScheduling(OpPassManager &pm,
                            const layer::PlanPassOptions &plan) {
  pm.addPass(layer::createPlanPass(plan));
  pm.addPass(layer::createLayOutWeightsPass());
  pm.addPass(createEncodePass());
  pm.addPass(createPruneBuffersPass());
  pm.addPass(createDedupeBuffersPass());
  pm.addPass(createInsertDecodesPass());
  pm.addPass(layer::createFuseDecodesPass());
  pm.addPass(layer::createPlacePass());
}

namespace {
struct TextualOptions : PassPipelineOptions<TextualOptions> {
  Option<std::string> name{*this, "name", llvm::cl::init("model")};
  Option<std::string> device{*this, "device", llvm::cl::init("generic")};
  Option<layer::Goal> goal{*this, "optimize",
                           llvm::cl::init(layer::Goal::Balanced),
                           layer::getGoalValues()};
  Option<bool> tosa{*this, "tosa"};
  Option<int64_t> batch{*this, "batch"};
  Option<int64_t> maxFlash{*this, "max-flash"};
  Option<int64_t> maxRam{*this, "max-ram"};
};
} // namespace

void crimp::registerGenerationPassesAndPipelines() {
  registerTFLiteToLayerPasses();
  registerTosaToLayerPasses();
  layer::registerLayerPasses();
  registerLayerToEmitCPasses();
  PassPipelineRegistration<TextualOptions>(
      "crimp-generate", "Lower a model to layers, plan them and call kernels",
      [](OpPassManager &pm, const TextualOptions &text) {
        buildLowering(pm, text.tosa ? Loads::Tosa : Loads::TFLite, text.device,
                      text.batch);
        buildScheduling(pm, {text.goal, text.maxFlash, text.maxRam});
        pm.addPass(createConvertLayerToEmitCPass({text.name, {}, "", {}}));
      });
}

void crimp::registerGenerationDialects(DialectRegistry &registry) {
  registry.insert<layer::LayerDialect, emitc::EmitCDialect>();
}
