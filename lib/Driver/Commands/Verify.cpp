//===- Verify.cpp - Check that two models compute the same ----------------===//

#include "crimp/Driver/Commands.h"

#include "Commands/BlockFiles.h"
#include "Commands/DataInputs.h"
#include "Kinds/ModelKind.h"

using namespace mlir;
using namespace crimp;

LogicalResult crimp::verify(MLIRContext &context, StringRef a, StringRef b,
                            ArrayRef<std::string> dataFiles) {
  if (isBlockFile(a) || isBlockFile(b))
    return verifyBlockFile(context, isBlockFile(a) ? a : b,
                           isBlockFile(a) ? b : a);
  FailureOr<Model> first = Model::read(context, a);
  if (failed(first))
    return failure();
  FailureOr<Model> second = Model::read(context, b);
  if (failed(second))
    return failure();
  // Folding would hide a decode that stands in the wrong place. In IR, one
  // may stand anywhere.
  for (const Model *model : {&*first, &*second})
    if (model->getKind().getTraits().placesDecodes &&
        failed(emitIn(*model, checkDecodes(model->getModule(), nullptr))))
      return failure();

  FailureOr<DataFiles> data = DataFiles::read(*first, dataFiles);
  if (failed(data))
    return failure();
  FailureOr<et::KeyMap> firstKeys =
      selectKeys(data->inputs, *first, /*needsAll=*/false);
  FailureOr<et::KeyMap> secondKeys =
      selectKeys(data->inputs, *second, /*needsAll=*/false);
  if (failed(firstKeys) || failed(secondKeys))
    return failure();
  return first->verifyAgainst(*second, "differs from " + b, *firstKeys,
                              *secondKeys);
}
