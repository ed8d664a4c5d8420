//===- Inspect.cpp - Where a model's bytes go -----------------------------===//

#include "Summary/Summarize.h"
#include "crimp/Driver/Commands.h"

using namespace mlir;
using namespace crimp;

FailureOr<ModelSummary> crimp::inspect(MLIRContext &context, StringRef path) {
  FailureOr<Model> model = Model::read(context, path);
  if (failed(model))
    return failure();
  return summarize(*model);
}
