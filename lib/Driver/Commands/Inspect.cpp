//===- Inspect.cpp - Where a model's bytes go -----------------------------===//

#include "Kinds/ModelKind.h"
#include "Summary/Summarize.h"
#include "crimp/Driver/Commands.h"

using namespace mlir;
using namespace crimp;

FailureOr<ModelSummary> crimp::inspect(MLIRContext &context, StringRef path) {
  return inspectOn(context, path, "");
}

FailureOr<ModelSummary> crimp::inspectOn(MLIRContext &context, StringRef path,
                                         StringRef device) {
  FailureOr<Model> model = Model::read(context, path);
  if (failed(model))
    return failure();
  FailureOr<const DeviceInfo *> chosen = chooseDevice(*model, device);
  if (failed(chosen))
    return failure();
  return summarize(*model, {nullptr, *chosen});
}
