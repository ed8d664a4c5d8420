//===- Answers.cpp - What TFLM gives for a model --------------------------===//

#include "Generate/Answers.h"

#include "crimp/Conversion/LayerToEmitC/Internal/LayerToEmitC.h"
#include "crimp/Dialect/TFLite/IR/TFLite.h"
#include "crimp/Dialect/TFLite/Transforms/Passes.h"

using namespace mlir;
using namespace crimp;

FailureOr<Answers> Answers::forNoise(const Model &model, ModuleOp layers,
                                     size_t rounds, const Progress &progress) {
  FailureOr<Samples> samples = Samples::fromBytes(
      model, int64_t(rounds), makeNoise(layer::requireModel(layers), rounds));
  return failed(samples) ? FailureOr<Answers>()
                         : forSamples(model, std::move(*samples), progress);
}

FailureOr<Answers> Answers::forSamples(const Model &model, Samples samples,
                                       const Progress &progress) {
  // TFLM would read other bytes for a buffer that lies after the FlatBuffer.
  FailureOr<Model> inlined;
  if (llvm::any_of(model.getModule().getOps<BufferOp>(), [](BufferOp buffer) {
        return buffer->hasAttr(tfl::kOutsideAttr);
      })) {
    OwningOpRef<ModuleOp> module = model.getModule().clone();
    if (succeeded(runPipeline(*module, [](OpPassManager &pm) {
          pm.addPass(tfl::createInlineBuffersPass());
        })))
      inlined = model.rebuild(*module, model.getPath());
    if (failed(inlined))
      return failure();
  }
  FailureOr<RunResult> result = samples.run(
      succeeded(inlined) ? *inlined : model, {}, /*needsTflm=*/true, progress);
  if (failed(result))
    return failure();
  return Answers{std::move(samples), std::move(result->tensors)};
}
