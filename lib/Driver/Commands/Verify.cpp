//===- Verify.cpp - Check that two models compute the same ----------------===//

#include "crimp/Driver/Commands.h"

#include "Commands/DataInputs.h"
#include "Kinds/ModelKind.h"

#include <deque>

using namespace mlir;
using namespace crimp;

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
    if (model->getKind().getTraits().placesDecodes)
      if (llvm::Error error = checkDecodes(model->getModule(), nullptr))
        return emitError(model->getLoc(), toString(std::move(error)));

  std::deque<Model> files;
  std::vector<DataInput> data;
  for (const std::string &path : dataFiles) {
    FailureOr<Model> file = Model::read(context, path);
    if (failed(file))
      return failure();
    if (!file->getKind().getTraits().isData() ||
        !first->getKind().getTraits().takesDataFiles)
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
