//===- Pipeline.cpp - The passes from a model to C ------------------------===//

#include "Generate/Pipeline.h"

#include "Kinds/ModelKind.h"
#include "crimp/Conversion/LayerToEmitC/Internal/LayerToEmitC.h"
#include "crimp/Conversion/TFLiteToLayer/Internal/Passes.h"
#include "crimp/Driver/Generate.h"
#include "mlir/Dialect/EmitC/IR/EmitC.h"

using namespace mlir;
using namespace crimp;

static void buildLowering(OpPassManager &pm, StringRef device) {
  buildTFLiteDecompression(pm);
  pm.addPass(tfl::createFoldConstantsPass());
  pm.addPass(createConvertTFLiteToLayerPass());
  pm.addPass(createSetTargetPass({kOwnTargetName.str(), {}, device.str()}));
  pm.addPass(layer::createSimplifyPass());
  pm.addPass(layer::createLegalizePass());
  pm.addPass(layer::createPruneChannelsPass());
}

OwningOpRef<ModuleOp> crimp::lowerToLayers(const Model &model,
                                           StringRef device) {
  if (const ModelKind::Traits traits = model.getKind().getTraits();
      traits.loads != Loads::TFLite) {
    emitError(model.getLoc())
        << "C is generated from TFLite models, but this is of the kind "
        << traits.title << "; convert it to an int8 .tflite";
    return nullptr;
  }
  OwningOpRef<ModuleOp> module = model.getModule().clone();
  if (failed(runPipeline(
          *module, [&](OpPassManager &pm) { buildLowering(pm, device); })))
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
  Option<int64_t> maxFlash{*this, "max-flash"};
  Option<int64_t> maxRam{*this, "max-ram"};
};
} // namespace

void crimp::registerGenerationPassesAndPipelines() {
  registerTFLiteToLayerPasses();
  layer::registerLayerPasses();
  registerLayerToEmitCPasses();
  PassPipelineRegistration<TextualOptions>(
      "crimp-generate",
      "Lower a TFLite model to layers, plan them and call kernels",
      [](OpPassManager &pm, const TextualOptions &text) {
        buildLowering(pm, text.device);
        buildScheduling(pm, {text.goal, text.maxFlash, text.maxRam});
        pm.addPass(createConvertLayerToEmitCPass({text.name, {}}));
      });
}

void crimp::registerGenerationDialects(DialectRegistry &registry) {
  registry.insert<layer::LayerDialect, emitc::EmitCDialect>();
}
