//===- Commands.cpp - Decompress, verify and inspect ----------------------===//

#include "crimp/Driver/Commands.h"

#include "Summarize.h"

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
  FailureOr<Model> result = Model::reread(*plain, output);
  if (failed(result))
    return failure();
  OutputFiles files;
  llvm::Error error = result->write(files, output);
  return emitIfError(context, error ? std::move(error) : files.commit());
}

LogicalResult crimp::verify(MLIRContext &context, StringRef a, StringRef b) {
  FailureOr<Model> first = Model::read(context, a);
  if (failed(first))
    return failure();
  FailureOr<Model> second = Model::read(context, b);
  if (failed(second))
    return failure();
  return first->verifyAgainst(*second, "differs from " + b);
}

FailureOr<ModelSummary> crimp::inspect(MLIRContext &context, StringRef path) {
  FailureOr<Model> model = Model::read(context, path);
  if (failed(model))
    return failure();
  return summarize(*model);
}
