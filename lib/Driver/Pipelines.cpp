//===- Pipelines.cpp - The named pass pipelines ---------------------------===//

#include "crimp/Driver/Pipelines.h"

using namespace mlir;
using namespace crimp;

static void addRestoringPasses(OpPassManager &pm) {
  pm.addPass(createFoldDecodesPass());
  pm.addPass(tfl::createMergeSlicesPass());
  pm.addPass(tfl::createPruneOpcodesPass({/*onlyIfDecoded=*/true}));
  pm.addPass(createPruneBuffersPass());
}

void crimp::buildTFLiteDecompression(OpPassManager &pm) {
  addRestoringPasses(pm);
  pm.addPass(tfl::createExpandZeroPointsPass());
}

void crimp::buildTFLitePlanning(OpPassManager &pm,
                                const TFLitePipelineOptions &options) {
  addRestoringPasses(pm);
  if (options.target.preset == "litert")
    pm.addPass(tfl::createExpandZeroPointsPass());
  pm.addPass(createSetTargetPass(options.target));
  // A spec speaks of the model as it is: with its names, and its own aliases.
  if (!options.spec.empty())
    pm.addPass(createApplySpecPass({options.spec}));
  pm.addPass(tfl::createStripPass({options.strip}));
  if (options.strip != tfl::StripLevel::None)
    pm.addPass(tfl::createPruneOpcodesPass());
  pm.addPass(createDedupeBuffersPass());
  if (options.spec.empty())
    pm.addPass(createPlanPass(options.plan));
}

void crimp::buildTFLiteEncoding(OpPassManager &pm,
                                const TFLitePipelineOptions &options) {
  pm.addPass(tfl::createSlicePass());
  pm.addPass(createEncodePass());
  // The stream of a returned constant was named after it.
  pm.addPass(tfl::createStripPass({options.strip}));
  pm.addPass(createPruneBuffersPass());
  pm.addPass(createDedupeBuffersPass());
  pm.addPass(createInsertDecodesPass());
}

void crimp::registerDialects(DialectRegistry &registry) {
  registry.insert<CrimpDialect, tfl::TFLiteDialect, func::FuncDialect>();
}

namespace {
struct TextualOptions : PassPipelineOptions<TextualOptions> {
  Option<std::string> target{*this, "target", llvm::cl::init("tflm")};
  ListOption<std::string> codecs{*this, "codecs"};
  Option<tfl::StripLevel> strip{*this, "strip",
                                llvm::cl::init(tfl::StripLevel::Safe),
                                tfl::getStripLevelValues()};
  Option<std::string> spec{*this, "spec"};
  Option<int64_t> maxArena{*this, "max-arena", llvm::cl::init(kUnlimitedArena)};
  Option<double> arenaShare{*this, "arena-share"};
  Option<double> maxSlowdown{*this, "max-slowdown"};
};
} // namespace

void crimp::registerPassesAndPipelines() {
  registerCrimpPasses();
  tfl::registerTFLitePasses();
  PassPipelineRegistration<>("crimp-decompress-tflite",
                             "Restore plain constants and whole layers",
                             buildTFLiteDecompression);
  PassPipelineRegistration<TextualOptions>(
      "crimp-compress-tflite", "Strip, plan, slice, encode and insert decodes",
      [](OpPassManager &pm, const TextualOptions &text) {
        TFLitePipelineOptions options{
            {text.target, {text.codecs.begin(), text.codecs.end()}},
            text.strip,
            text.spec,
            {text.maxArena, text.arenaShare, text.maxSlowdown}};
        buildTFLitePlanning(pm, options);
        buildTFLiteEncoding(pm, options);
      });
}
