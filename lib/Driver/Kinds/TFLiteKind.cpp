//===- TFLiteKind.cpp - The commands on TFLite models ---------------------===//

#include "Kinds/ModelKind.h"
#include "Lossy/Samples.h"
#include "Summary/Summarize.h"
#include "crimp/Dialect/TFLite/IR/Equivalence.h"
#include "crimp/Dialect/TFLite/IR/Runtimes.h"
#include "crimp/Dialect/TFLite/Internal/Hazards.h"
#include "crimp/Dialect/TFLite/Requantize/Requantize.h"
#include "crimp/Spec/Spec.h"

using namespace mlir;
using namespace crimp;

/// A spec that cannot be read is reported where it is applied.
static bool listsTensors(StringRef specPath) {
  std::optional<Spec> spec = llvm::expectedToOptional(readSpec(specPath));
  return !spec || !spec->entries.empty();
}

static bool loadsOnSomeTflm(ModuleOp module) {
  return llvm::any_of(listTargets(), [&](const TargetInfo &target) {
    return target.engine == Engine::Tflm &&
           !tfl::whyNotLoadable(module, target.getAttr(module.getContext()));
  });
}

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

namespace {
struct TFLiteKind : ModelKind {
  Traits getTraits() const override {
    Traits traits;
    traits.title = "TFLite";
    traits.loads = Loads::TFLite;
    traits.canStrip = true;
    traits.runsOnSamples = true;
    return traits;
  }

  /// A spec asks for DECODE; a model that has one, or a device, is meant for
  /// TFLM. Only LiteRT has the kernels for a precision.
  const TargetInfo *guessTarget(const Model &model,
                                const CompressOptions &options) const override {
    if (options.precision)
      return &getDefaultTarget(Engine::LiteRt);
    bool isMicro = !options.device.empty() ||
                   loadsOnSomeTflm(model.getModule()) ||
                   hasDecodes(model.getModule()) ||
                   (!options.spec.empty() && listsTensors(options.spec));
    return &getDefaultTarget(isMicro ? Engine::Tflm : Engine::LiteRt);
  }

  LogicalResult checkOptions(const Model &model, const TargetInfo *target,
                             const CompressOptions &options) const override {
    if (!options.target.empty() && target->engine == Engine::LiteRt &&
        tfl::isStrippedForTflm(model.getModule()))
      return emitError(model.getLoc(),
                       "it was stripped for TFLM of operands that LiteRT "
                       "needs; start from the original model");
    if (Value tensor = tfl::findOversizedTensor(model.getModule());
        tensor && options.maxArena.value_or(kUnlimitedArena) < kUnlimitedArena)
      return emitError(model.getLoc())
             << "--max-arena=" << *options.maxArena
             << " is not met: " << describeTensor(tensor)
             << " alone takes 2 GiB or more; check its shape";
    if (target->engine == Engine::Tflm)
      tfl::warnOfMisreadOperands(model.getModule());
    if (target->engine == Engine::Tflm && target->allowsCmsisNn)
      tfl::warnOfCmsisNnFaults(model.getModule(), findDevice(options.device));
    return success();
  }

  void buildPlanning(OpPassManager &pm,
                     const PipelineOptions &options) const override {
    addRestoringPasses(pm);
    const TargetInfo *target = findTarget(options.target.preset);
    const bool isMicro = target && target->engine == Engine::Tflm;
    if (target && target->needsEveryZeroPoint)
      pm.addPass(tfl::createExpandZeroPointsPass());
    if (isMicro)
      pm.addPass(tfl::createInlineBuffersPass());
    pm.addPass(createSetTargetPass(options.target));
    // A spec speaks of the model as it is: with its names, and its own aliases.
    if (!options.spec.empty())
      pm.addPass(createApplySpecPass({options.spec}));
    if (isMicro && options.strip == tfl::StripLevel::All)
      pm.addPass(tfl::createFoldConstantsPass());
    pm.addPass(tfl::createStripPass({options.strip}));
    if (options.strip != tfl::StripLevel::None)
      pm.addPass(tfl::createPruneOpcodesPass());
    pm.addPass(createDedupeBuffersPass());
    if (isMicro && options.plansArena)
      pm.addPass(tfl::createPlanArenaPass());
    if (options.spec.empty())
      pm.addPass(createPlanPass(options.plan));
  }
  void buildEncoding(OpPassManager &pm,
                     const PipelineOptions &options) const override {
    pm.addPass(tfl::createSlicePass());
    pm.addPass(createEncodePass());
    // The stream of a returned constant was named after it.
    pm.addPass(tfl::createStripPass({options.strip}));
    pm.addPass(createPruneBuffersPass());
    pm.addPass(createDedupeBuffersPass());
    pm.addPass(createInsertDecodesPass());
  }
  void buildDecompression(OpPassManager &pm) const override {
    buildTFLiteDecompression(pm);
  }
  void buildComparableForm(OpPassManager &pm) const override {
    buildDecompression(pm);
    pm.addPass(tfl::createFoldConstantsPass());
  }
  void buildPlainForm(OpPassManager &pm) const override {
    buildDecompression(pm);
  }
  llvm::Error checkEquivalent(ModuleOp a, ModuleOp b) const override {
    return tfl::checkEquivalent(a, b);
  }

  LogicalResult
  addApproximations(SmallVectorImpl<std::unique_ptr<Approximation>> &methods,
                    const Model &model, ModuleOp plain,
                    const Samples *calibration,
                    const Progress &progress) const override {
    auto sample =
        [&model, calibration](
            ModuleOp changed,
            ArrayRef<Value> tensors) -> FailureOr<std::vector<Array>> {
      FailureOr<Model> trial = model.rebuild(changed, model.getPath());
      if (failed(trial))
        return failure();
      FailureOr<RunResult> result =
          calibration->run(*trial, tensors, /*needsTflm=*/false, {});
      if (failed(result))
        return failure();
      return std::move(result->tensors);
    };
    methods.push_back(calibration
                          ? tfl::createRequantizer(plain, sample, progress)
                          : tfl::createRequantizer(plain));
    return success(methods.back() != nullptr);
  }

  std::unique_ptr<Narrower>
  createNarrower(ModuleOp plain, const TargetInfo &target) const override {
    return target.engine == Engine::LiteRt ? createLiteRtNarrower(plain)
                                           : nullptr;
  }

  void summarize(const Model &model, const Setting &setting,
                 ModelSummary &summary) const override {
    summary.parts = listFileParts(model);
    summary.tensors = listTensors(model.getModule());
    summarizeRuntimes(model.getModule(), setting, summary);
  }
};
} // namespace

const ModelKind &crimp::getTFLiteKind() {
  static const TFLiteKind kind;
  return kind;
}
