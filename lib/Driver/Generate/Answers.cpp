//===- Answers.cpp - What TFLM gives for a model --------------------------===//

#include "Generate/Answers.h"

#include "crimp/Conversion/LayerToEmitC/Internal/LayerToEmitC.h"
#include "crimp/Dialect/TFLite/IR/TFLite.h"
#include "crimp/Dialect/TFLite/Transforms/Passes.h"

using namespace mlir;
using namespace crimp;

/// Whether it has weights that are narrower than the floats that they meet.
static bool needsLiteRt(const Model &model) {
  return model.getModule()
      .walk([](tfl::OperatorOp op) {
        const bool isHybrid =
            op.is({"CONV_2D", "DEPTHWISE_CONV_2D", "FULLY_CONNECTED",
                   "TRANSPOSE_CONV", "BATCH_MATMUL", "SVDF",
                   "UNIDIRECTIONAL_SEQUENCE_LSTM"}) &&
            op.getOutput(0) && op.getInput(1) &&
            layer::holdsFloats(op.getOutput(0)) &&
            !layer::holdsFloats(op.getInput(1));
        const bool isHalf = op.is({"DEQUANTIZE"}) && op.getInput(0) &&
                            getElementTypeOrSelf(op.getInput(0)).isF16();
        return isHybrid || isHalf ? WalkResult::interrupt()
                                  : WalkResult::advance();
      })
      .wasInterrupted();
}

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
  // TFLM would read the weights of some hybrid layers as floats.
  FailureOr<RunResult> result =
      samples.run(succeeded(inlined) ? *inlined : model, {},
                  /*needsTflm=*/!needsLiteRt(model), progress);
  if (failed(result))
    return failure();
  return Answers{std::move(samples), std::move(result->tensors),
                 result->runtime};
}
