//===- Pipelines.cpp - The named pass pipelines ---------------------------===//

#include "crimp/Driver/Pipelines.h"

#include "crimp/Conversion/TosaToCrimp/TosaToCrimp.h"
#include "crimp/Dialect/TFLite/Requantize/Requantize.h"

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

void crimp::buildProgramDecompression(OpPassManager &pm) {
  pm.addPass(et::createFoldLookupsPass());
  pm.addPass(createPruneBuffersPass());
}

void crimp::buildPacking(OpPassManager &pm,
                         const et::SetLayoutPassOptions &layout) {
  pm.addPass(et::createSetLayoutPass(layout));
  pm.addPass(createPruneBuffersPass());
  pm.addPass(createDedupeBuffersPass());
}

static void buildProgramPlanning(OpPassManager &pm,
                                 const PipelineOptions &options) {
  buildProgramDecompression(pm);
  pm.addPass(et::createPruneValuesPass());
  pm.addPass(createSetTargetPass(options.target));
  if (!options.spec.empty())
    pm.addPass(createApplySpecPass({options.spec}));
  pm.addPass(createDedupeBuffersPass());
  if (options.spec.empty())
    pm.addPass(createPlanPass(options.plan));
}

static void buildProgramEncoding(OpPassManager &pm) {
  pm.addPass(createEncodePass());
  pm.addPass(createInsertDecodesPass());
  pm.addPass(et::createLowerDecodesPass());
  pm.addPass(createPruneBuffersPass());
  pm.addPass(createDedupeBuffersPass());
}

void crimp::buildPlanning(OpPassManager &pm, const PipelineOptions &options) {
  if (options.target.preset == et::kTargetName)
    return buildProgramPlanning(pm, options);
  if (options.target.preset == kOwnTargetName)
    return buildTosaPlanning(pm, {options.target.codecs, options.spec});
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

void crimp::buildEncoding(OpPassManager &pm, const PipelineOptions &options) {
  if (options.target.preset == et::kTargetName)
    return buildProgramEncoding(pm);
  if (options.target.preset == kOwnTargetName)
    return buildTosaEncoding(pm);
  pm.addPass(tfl::createSlicePass());
  pm.addPass(createEncodePass());
  // The stream of a returned constant was named after it.
  pm.addPass(tfl::createStripPass({options.strip}));
  pm.addPass(createPruneBuffersPass());
  pm.addPass(createDedupeBuffersPass());
  pm.addPass(createInsertDecodesPass());
}

void crimp::registerDialects(DialectRegistry &registry) {
  registry.insert<CrimpDialect, et::ExecuTorchDialect, tfl::TFLiteDialect,
                  func::FuncDialect>();
  registerTosaDialects(registry);
}

namespace {
struct TextualOptions : PassPipelineOptions<TextualOptions> {
  Option<std::string> target{*this, "target"};
  ListOption<std::string> codecs{*this, "codecs"};
  Option<tfl::StripLevel> strip{*this, "strip",
                                llvm::cl::init(tfl::StripLevel::Safe),
                                tfl::getStripLevelValues()};
  Option<std::string> spec{*this, "spec"};
  Option<int64_t> maxArena{*this, "max-arena", llvm::cl::init(kUnlimitedArena)};
  Option<double> arenaShare{*this, "arena-share"};
  Option<double> maxSlowdown{*this, "max-slowdown"};
};

struct TextualLayout : PassPipelineOptions<TextualLayout> {
  Option<int64_t> segments{*this, "segment-alignment"};
  Option<int64_t> constants{*this, "constant-alignment"};
  Option<int64_t> delegates{*this, "delegate-alignment"};
  Option<bool> extract{*this, "extract-delegate-segments"};
};
} // namespace

static void registerCompression(StringRef name, StringRef summary,
                                StringRef defaultTarget) {
  PassPipelineRegistration<TextualOptions>(
      name, summary,
      [defaultTarget](OpPassManager &pm, const TextualOptions &text) {
        PipelineOptions options{
            {text.target.empty() ? defaultTarget.str() : text.target.getValue(),
             {text.codecs.begin(), text.codecs.end()}},
            text.strip,
            text.spec,
            {text.maxArena, text.arenaShare, text.maxSlowdown}};
        buildPlanning(pm, options);
        buildEncoding(pm, options);
      });
}

void crimp::registerPassesAndPipelines() {
  registerTosaPassesAndPipelines();
  et::registerExecuTorchPasses();
  tfl::registerTFLitePasses();
  tfl::registerTFLiteRequantizePasses();
  PassPipelineRegistration<>("crimp-decompress-tflite",
                             "Restore plain constants and whole layers",
                             buildTFLiteDecompression);
  PassPipelineRegistration<>("crimp-decompress-pte", "Restore plain constants",
                             buildProgramDecompression);
  registerCompression("crimp-compress-tflite",
                      "Strip, plan, slice, encode and insert decodes", "tflm");
  registerCompression("crimp-compress-pte",
                      "Plan, encode and lower to look-ups", et::kTargetName);
  PassPipelineRegistration<TextualLayout>(
      "crimp-pack", "Align, prune and deduplicate",
      [](OpPassManager &pm, const TextualLayout &text) {
        buildPacking(
            pm, {text.segments, text.constants, text.delegates, text.extract});
      });
}
