//===- Model.cpp - A file together with its module ------------------------===//

#include "Model.h"

#include "crimp/Dialect/TFLite/IR/Equivalence.h"
#include "crimp/Driver/Pipelines.h"
#include "crimp/Target/CArray/CArray.h"
#include "llvm/ADT/StringExtras.h"
#include "llvm/Support/SmallVectorMemoryBuffer.h"

using namespace mlir;
using namespace crimp;

LogicalResult crimp::runPipeline(ModuleOp module,
                                 function_ref<void(OpPassManager &)> build) {
  PassManager pm(module->getName());
  build(pm);
  // Reading the exported file back checks far more than the verifier would.
  pm.enableVerifier(false);
  return pm.run(module);
}

LogicalResult crimp::emitIfError(MLIRContext &context, llvm::Error error) {
  if (!error)
    return success();
  return emitError(UnknownLoc::get(&context), toString(std::move(error)));
}

FailureOr<Model> Model::import(MLIRContext &context,
                               std::unique_ptr<llvm::MemoryBuffer> file) {
  Model model;
  model.file = std::move(file);
  model.module = tfl::importModel(*model.file, &context, &model.extents);
  if (!model.module)
    return failure();
  return model;
}

FailureOr<Model> Model::read(MLIRContext &context, StringRef path) {
  auto file =
      llvm::MemoryBuffer::getFileOrSTDIN(path, /*IsText=*/false,
                                         /*RequiresNullTerminator=*/false);
  if (!file)
    return emitError(UnknownLoc::get(&context))
           << path << ": cannot read: " << file.getError().message();
  return import(context, std::move(*file));
}

FailureOr<Model> Model::reread(ModuleOp module, StringRef path) {
  FailureOr<Image> image = tfl::exportModel(module);
  if (failed(image))
    return failure();
  SmallVector<char, 0> bytes;
  bytes.reserve(image->size());
  llvm::raw_svector_ostream os(bytes);
  image->write(os);
  // Whatever the importer warns of, it has said about the input already.
  ScopedDiagnosticHandler quiet(
      module.getContext(), [](Diagnostic &diagnostic) {
        return success(diagnostic.getSeverity() != DiagnosticSeverity::Error);
      });
  return import(*module.getContext(),
                std::make_unique<llvm::SmallVectorMemoryBuffer>(
                    std::move(bytes), path, /*RequiresNullTerminator=*/false));
}

ArrayRef<uint8_t> Model::getBytes() const {
  return llvm::arrayRefFromStringRef(file->getBuffer());
}

OwningOpRef<ModuleOp> Model::decompress() const {
  OwningOpRef<ModuleOp> plain = getModule().clone();
  if (failed(runPipeline(*plain, buildTFLiteDecompression)))
    return nullptr;
  return plain;
}

LogicalResult Model::verifyAgainst(const Model &other,
                                   const Twine &context) const {
  // Folding would hide a decode that stands in the wrong place.
  for (const Model *model : {this, &other})
    if (llvm::Error error = checkDecodes(model->getModule(), nullptr))
      return emitError(model->getModule().getLoc(), toString(std::move(error)));
  OwningOpRef<ModuleOp> mine = decompress();
  OwningOpRef<ModuleOp> theirs = mine ? other.decompress() : nullptr;
  if (!theirs)
    return failure();
  if (llvm::Error error = tfl::checkEquivalent(*mine, *theirs))
    return emitError(getModule().getLoc(),
                     context + ": " + toString(std::move(error)));
  return success();
}

llvm::Error Model::write(OutputFiles &files, StringRef path) const {
  std::optional<CArray> array = CArray::forOutput(path);
  if (!array)
    return files.add(path, [&](raw_ostream &os) { os << file->getBuffer(); });
  if (llvm::Error error =
          files.add(array->getHeaderPath(),
                    [&](raw_ostream &os) { array->printHeader(os); }))
    return error;
  return files.add(
      path, [&](raw_ostream &os) { array->printSource(os, getBytes()); });
}
