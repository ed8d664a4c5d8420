//===- Decompress.cpp - Back to plain constants ---------------------------===//

#include "Model/Model.h"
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
  llvm::Error error = result->write(files, output);
  return emitIfError(context, error ? std::move(error) : files.commit());
}
