//===- PassPipelines.cpp - The named pass pipelines -----------------------===//

#include "crimp/Driver/PassPipelines.h"

#include "Kinds/ModelKind.h"
#include "crimp/Conversion/TosaToCrimp/TosaToCrimp.h"
#include "crimp/Dialect/TFLite/Requantize/Requantize.h"
#include "crimp/Driver/Internal/Passes.h"

using namespace mlir;
using namespace crimp;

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

/// With an unknown target, any kind will do: crimp-set-target refuses it.
static const ModelKind &getKind(const PipelineOptions &options) {
  const TargetInfo *target = findTarget(options.target.preset);
  return ModelKind::get(target ? target->loads : Loads::TFLite);
}

void crimp::buildPlanning(OpPassManager &pm, const PipelineOptions &options) {
  getKind(options).buildPlanning(pm, options);
}

void crimp::buildEncoding(OpPassManager &pm, const PipelineOptions &options) {
  getKind(options).buildEncoding(pm, options);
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
  Option<std::string> device{*this, "device"};
  Option<bool> plansArena{*this, "plan-arena"};
};

struct TextualLayout : PassPipelineOptions<TextualLayout> {
  Option<int64_t> segments{*this, "segment-alignment"};
  Option<int64_t> constants{*this, "constant-alignment"};
  Option<int64_t> delegates{*this, "delegate-alignment"};
  Option<bool> extract{*this, "extract-delegate-segments"};
};
} // namespace

static void registerCompression(StringRef name, StringRef summary, Loads loads,
                                const std::function<void()> &onWrongUsage) {
  auto build = [name, loads, onWrongUsage](
                   OpPassManager &pm, StringRef flags,
                   llvm::function_ref<LogicalResult(const Twine &)> refuse)
      -> LogicalResult {
    TextualOptions text;
    if (failed(text.parseFromString(flags)))
      return failure();
    PipelineOptions options{{text.target.empty()
                                 ? getDefaultTarget(loads).name.str()
                                 : text.target.getValue(),
                             {text.codecs.begin(), text.codecs.end()},
                             text.device},
                            text.strip,
                            text.spec,
                            {text.maxArena, text.arenaShare, text.maxSlowdown},
                            text.plansArena};
    if (const TargetInfo *target = findTarget(options.target.preset);
        target && target->loads != loads) {
      onWrongUsage();
      return refuse(name + ": the target " + target->name + " does not load " +
                    ModelKind::get(loads).getTraits().title + " models");
    }
    buildPlanning(pm, options);
    buildEncoding(pm, options);
    return success();
  };
  registerPassPipeline(
      name, summary, build,
      [](llvm::function_ref<void(const mlir::detail::PassOptions &)> show) {
        show(TextualOptions());
      });
}

void crimp::registerPassesAndPipelines() {
  registerPassesAndPipelines([] {});
}

void crimp::registerPassesAndPipelines(
    const std::function<void()> &onWrongUsage) {
  registerTosaPassesAndPipelines();
  registerDriverPasses();
  et::registerExecuTorchPasses();
  tfl::registerTFLitePasses();
  tfl::registerTFLiteRequantizePasses();
  PassPipelineRegistration<>("crimp-decompress-tflite",
                             "Restore plain constants and whole layers",
                             buildTFLiteDecompression);
  PassPipelineRegistration<>("crimp-decompress-pte", "Restore plain constants",
                             buildProgramDecompression);
  registerCompression("crimp-compress-tflite",
                      "Strip, plan, slice, encode and insert decodes",
                      Loads::TFLite, onWrongUsage);
  registerCompression("crimp-compress-pte",
                      "Plan, encode and lower to look-ups", Loads::Program,
                      onWrongUsage);
  PassPipelineRegistration<TextualLayout>(
      "crimp-pack", "Align, prune and deduplicate",
      [](OpPassManager &pm, const TextualLayout &text) {
        buildPacking(
            pm, {text.segments, text.constants, text.delegates, text.extract});
      });
}
