//===- Answers.cpp - What TFLM gives for a model --------------------------===//

#include "Generate/Answers.h"

#include "crimp/Conversion/LayerToEmitC/Internal/LayerToEmitC.h"
#include "crimp/Conversion/TFLiteToLayer/Internal/Passes.h"
#include "crimp/Dialect/TFLite/IR/TFLite.h"
#include "crimp/Dialect/TFLite/Transforms/Passes.h"

using namespace mlir;
using namespace crimp;

FailureOr<Answers> Answers::forNoise(const Model &model, ModuleOp layers,
                                     size_t rounds, const Progress &progress) {
  FailureOr<Samples> samples = Samples::fromBytes(
      model, int64_t(rounds), makeNoise(layer::requireModel(layers), rounds));
  return failed(samples)
             ? FailureOr<Answers>()
             : forSamples(model, layers, std::move(*samples), progress);
}

FailureOr<Answers> Answers::forSamples(const Model &model, ModuleOp layers,
                                       Samples samples,
                                       const Progress &progress) {
  // TFLM would read other bytes for a buffer that lies after the FlatBuffer,
  // and for the weights of some hybrid layers.
  OwningOpRef<ModuleOp> module = model.getModule().clone();
  FailureOr<Model> changed;
  if (widenHybridWeights(*module) ||
      llvm::any_of(module->getOps<BufferOp>(), [](BufferOp buffer) {
        return buffer->hasAttr(tfl::kOutsideAttr);
      })) {
    if (succeeded(runPipeline(*module, [](OpPassManager &pm) {
          pm.addPass(tfl::createInlineBuffersPass());
        })))
      changed = model.rebuild(*module, model.getPath());
    if (failed(changed))
      return failure();
  }
  SmallVector<StringRef, 2> runtimes = {kTflm};
  if (computesInFloats(layer::requireModel(layers)))
    runtimes.push_back(kLiteRt);
  FailureOr<RunResult> result = samples.runOn(
      succeeded(changed) ? *changed : model, {}, runtimes, progress);
  if (failed(result))
    return failure();
  return Answers{std::move(samples), std::move(result->tensors),
                 result->runtime};
}
