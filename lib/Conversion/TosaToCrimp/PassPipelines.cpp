//===- PassPipelines.cpp - The named pipelines for TOSA -------------------===//

#include "crimp/Conversion/TosaToCrimp/TosaToCrimp.h"
#include "crimp/Dialect/Crimp/Transforms/Passes.h"

namespace crimp {
#define GEN_PASS_REGISTRATION
#include "crimp/Conversion/TosaToCrimp/Passes.h.inc"
} // namespace crimp

using namespace mlir;
using namespace crimp;

void crimp::buildTosaConversion(OpPassManager &pm) {
  pm.addPass(createFoldDecodesPass());
  pm.addPass(createTosaStorageTypesPass());
  pm.addPass(createTosaDecomposePass());
  pm.addPass(createConvertTosaToCrimpPass());
  // Folding has to see which weights are shared.
  pm.addPass(createDedupeBuffersPass());
  pm.addPass(createTosaFoldWeightsPass());
  pm.addPass(createPruneBuffersPass());
  pm.addPass(createTosaNumberWeightsPass());
}

void crimp::buildTosaPlanning(OpPassManager &pm,
                              const TosaCompressionOptions &options) {
  buildTosaPlanning(pm, options, kOwnTargetName);
}

void crimp::buildTosaPlanning(OpPassManager &pm,
                              const TosaCompressionOptions &options,
                              StringRef preset) {
  buildTosaConversion(pm);
  pm.addPass(createSetTargetPass({preset.str(), options.codecs}));
  pm.addPass(createDedupeBuffersPass());
  pm.addPass(options.spec.empty() ? createPlanPass()
                                  : createApplySpecPass({options.spec}));
}

void crimp::buildTosaEncoding(OpPassManager &pm) {
  pm.addPass(createEncodePass());
  pm.addPass(createInsertDecodesPass());
  pm.addPass(createPruneBuffersPass());
}

void crimp::buildTosaCompression(OpPassManager &pm,
                                 const TosaCompressionOptions &options) {
  buildTosaPlanning(pm, options);
  buildTosaEncoding(pm);
}

void crimp::buildTosaDecompression(OpPassManager &pm) {
  pm.addPass(createFoldDecodesPass());
  pm.addPass(createConvertCrimpToTosaPass());
}

namespace {
struct TextualOptions : PassPipelineOptions<TextualOptions> {
  ListOption<std::string> codecs{
      *this, "codecs", llvm::cl::desc("Use only these codecs, or 'none'")};
  Option<std::string> spec{*this, "spec",
                           llvm::cl::desc("Take the plan from this file")};
};
} // namespace

void crimp::registerTosaPassesAndPipelines() {
  registerCrimpPasses();
  registerTosaToCrimpPasses();
  PassPipelineRegistration<TextualOptions>(
      "crimp-compress-tosa", "Lift, fold, plan, encode and insert decodes",
      [](OpPassManager &pm, const TextualOptions &text) {
        buildTosaCompression(
            pm, {{text.codecs.begin(), text.codecs.end()}, text.spec});
      });
  PassPipelineRegistration<>("crimp-decompress-tosa",
                             "Restore inline constants",
                             buildTosaDecompression);
}
