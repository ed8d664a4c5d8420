//===- Decompress.cpp - Back to plain constants ---------------------------===//

#include "Commands/BlockFiles.h"
#include "Model/Output.h"
#include "crimp/Driver/Commands.h"
#include "crimp/Host/Input.h"
#include "crimp/Runtime/BlockFile.h"

using namespace mlir;
using namespace crimp;

LogicalResult crimp::decompress(MLIRContext &context, StringRef input,
                                StringRef output) {
  std::unique_ptr<llvm::MemoryBuffer> bytes;
  if (failed(emitIfError(context, readInput(input).moveInto(bytes))))
    return failure();
  if (runtime::BlockFile::hasMagic(
          {bytes->getBuffer().bytes_begin(), bytes->getBufferSize()}))
    return decompressBlockFile(context, *bytes, output);
  FailureOr<ModelFile> file = ModelFile::take(context, std::move(bytes));
  if (failed(file))
    return failure();
  FailureOr<Model> model = Model::import(context, std::move(*file));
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
