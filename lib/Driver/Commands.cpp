//===- Commands.cpp - Decompress, verify and inspect ----------------------===//

#include "crimp/Driver/Commands.h"

#include "DataInputs.h"
#include "Summarize.h"

#include <deque>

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

LogicalResult crimp::verify(MLIRContext &context, StringRef a, StringRef b,
                            ArrayRef<std::string> dataFiles) {
  FailureOr<Model> first = Model::read(context, a);
  if (failed(first))
    return failure();
  FailureOr<Model> second = Model::read(context, b);
  if (failed(second))
    return failure();
  // Folding would hide a decode that stands in the wrong place. In IR, one
  // may stand anywhere.
  for (const Model *model : {&*first, &*second})
    if (model->getFormat().kind != Format::Tosa)
      if (llvm::Error error = checkDecodes(model->getModule(), nullptr))
        return emitError(model->getLoc(), toString(std::move(error)));

  std::deque<Model> files;
  std::vector<DataInput> data;
  for (const std::string &path : dataFiles) {
    FailureOr<Model> file = Model::read(context, path);
    if (failed(file))
      return failure();
    if (file->getFormat().kind != Format::Data ||
        first->getFormat().kind != Format::Program)
      return emitError(file->getLoc(),
                       "--data takes a data file, for comparing two programs");
    files.push_back(std::move(*file));
    data.push_back({&files.back(), getNamedData(files.back().getModule())});
  }
  FailureOr<et::KeyMap> firstKeys =
      selectKeys(data, *first, /*needsAll=*/false);
  FailureOr<et::KeyMap> secondKeys =
      selectKeys(data, *second, /*needsAll=*/false);
  if (failed(firstKeys) || failed(secondKeys))
    return failure();
  return first->verifyAgainst(*second, "differs from " + b, *firstKeys,
                              *secondKeys);
}

FailureOr<ModelSummary> crimp::inspect(MLIRContext &context, StringRef path) {
  FailureOr<Model> model = Model::read(context, path);
  if (failed(model))
    return failure();
  return summarize(*model);
}
