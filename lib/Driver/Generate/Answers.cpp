//===- Answers.cpp - What TFLM gives for a model --------------------------===//

#include "Generate/Answers.h"

#include "crimp/Conversion/LayerToEmitC/Internal/LayerToEmitC.h"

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
  FailureOr<RunResult> result =
      samples.run(model, {}, /*needsTflm=*/true, progress);
  if (failed(result))
    return failure();
  return Answers{std::move(samples), std::move(result->tensors)};
}
