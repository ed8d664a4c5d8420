//===- Decompress.cpp - Back to plain constants ---------------------------===//

#include "Model/Output.h"
#include "crimp/Driver/Commands.h"

using namespace mlir;
using namespace crimp;

LogicalResult crimp::decompress(MLIRContext &context, StringRef input,
                                StringRef output) {
  FailureOr<Model> model = Model::read(context, input);
  if (failed(model))
    return failure();
  OwningOpRef<ModuleOp> plain = model->decompress();
  if (!plain)
    return failure();
  FailureOr<Model> result = model->rebuild(*plain, output);
  if (failed(result) || failed(model->verifyAgainst(*result, kResultDiffers)))
    return failure();
  OutputFiles files;
  if (failed(addOutput(files, output, *result, *model)))
    return failure();
  return emitIfError(context, files.commit());
}
