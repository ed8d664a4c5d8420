//===- Model.cpp - A file together with its module ------------------------===//

#include "Model/Model.h"

#include "Kinds/ModelKind.h"
#include "llvm/ADT/StringExtras.h"
#include "llvm/Support/SmallVectorMemoryBuffer.h"

using namespace mlir;
using namespace crimp;

LogicalResult crimp::emitIfError(MLIRContext &context, llvm::Error error) {
  if (!error)
    return success();
  return emitError(UnknownLoc::get(&context), toString(std::move(error)));
}

FailureOr<Model> Model::import(MLIRContext &context, ModelFile file) {
  Model model;
  model.file = std::move(file);
  model.format = Format::fromContents(model.file.bytes->getBuffer());
  // Some formats are known only by being well formed. Where the extension names
  // one of those, its reader can say what is wrong.
  if (const Format *named = Format::fromExtension(model.getPath());
      !model.format && model.size() != 0 && named && !named->hasMagic)
    model.format = named;
  if (!model.format)
    return emitError(FileLineColLoc::get(&context, model.getPath(), 0, 0),
                     model.size() == 0
                         ? "the file is empty"
                         : "not a TFLite model (TFL3), an ExecuTorch program "
                           "(ET12), TOSA in MLIR, or a .ptd, .safetensors, "
                           ".params or .const_loader file; give crimp one of "
                           "these, or C source with its array");
  model.module =
      model.format->importFile(*model.file.bytes, &context, &model.extents);
  if (!model.module)
    return failure();
  return model;
}

FailureOr<Model> Model::read(MLIRContext &context, StringRef path) {
  FailureOr<ModelFile> file = ModelFile::read(context, path);
  if (failed(file))
    return failure();
  return import(context, std::move(*file));
}

/// A large image goes through a temporary file, and so takes no memory.
static llvm::Expected<std::unique_ptr<llvm::MemoryBuffer>>
gather(const Image &image, StringRef name) {
  constexpr uint64_t largestInMemory = uint64_t{256} << 20;
  if (image.size() <= largestInMemory) {
    SmallVector<char, 0> bytes;
    bytes.reserve(image.size());
    llvm::raw_svector_ostream os(bytes);
    image.write(os);
    return std::make_unique<llvm::SmallVectorMemoryBuffer>(
        std::move(bytes), name, /*RequiresNullTerminator=*/false);
  }
  auto refuse = [&](std::error_code code) {
    return llvm::createStringError(
        name + ": cannot be checked in a temporary file: " + code.message() +
        "; set TMPDIR to a folder with room for " + Twine(image.size()) +
        " bytes");
  };
  int descriptor = -1;
  SmallString<128> path;
  if (std::error_code code =
          llvm::sys::fs::createTemporaryFile("crimp", "", descriptor, path))
    return refuse(code);
  llvm::raw_fd_ostream os(descriptor, /*shouldClose=*/true);
  if (std::error_code code = llvm::sys::fs::remove(path))
    return refuse(code);
  image.write(os);
  os.flush();
  if (std::error_code code = os.error()) {
    os.clear_error();
    return refuse(code);
  }
  auto mapped = llvm::MemoryBuffer::getOpenFile(
      descriptor, name, image.size(), /*RequiresNullTerminator=*/false);
  if (!mapped)
    return refuse(mapped.getError());
  return std::move(*mapped);
}

/// Whatever the importer warns of, it has said about the input already.
static FailureOr<Model>
importQuietly(MLIRContext &context, std::unique_ptr<llvm::MemoryBuffer> bytes) {
  ScopedDiagnosticHandler quiet(&context, [](Diagnostic &diagnostic) {
    return success(diagnostic.getSeverity() != DiagnosticSeverity::Error);
  });
  return Model::import(context, {std::move(bytes)});
}

FailureOr<Model> Model::reread(MLIRContext &context, const Image &image,
                               StringRef path) {
  std::unique_ptr<llvm::MemoryBuffer> bytes;
  if (failed(emitIfError(context, gather(image, path).moveInto(bytes))))
    return failure();
  return importQuietly(context, std::move(bytes));
}

FailureOr<Model> Model::readBack(MLIRContext &context, StringRef temporary,
                                 StringRef path) {
  llvm::Expected<llvm::sys::fs::file_t> file =
      llvm::sys::fs::openNativeFileForRead(temporary);
  if (!file)
    return emitIfError(context, llvm::createFileError(path, file.takeError()));
  auto bytes = llvm::MemoryBuffer::getOpenFile(
      *file, path, /*FileSize=*/-1, /*RequiresNullTerminator=*/false);
  if (std::error_code code = llvm::sys::fs::closeFile(*file); code || !bytes)
    return emitIfError(
        context, llvm::createFileError(path, code ? code : bytes.getError()));
  return importQuietly(context, std::move(*bytes));
}

FailureOr<Model> Model::rebuild(ModuleOp changed, StringRef path) const {
  FailureOr<const Format *> output = getKind().chooseOutputFormat(*this, path);
  if (failed(output))
    return failure();
  FailureOr<Image> image = (*output)->exportFile(changed);
  if (failed(image))
    return failure();
  return reread(*changed.getContext(), *image, path);
}

ArrayRef<uint8_t> Model::getBytes() const {
  return llvm::arrayRefFromStringRef(file.bytes->getBuffer());
}

const ModelKind &Model::getKind() const { return ModelKind::get(*format); }

Location Model::getLoc() const {
  return FileLineColLoc::get(getModule().getContext(), getPath(), 0, 0);
}

OwningOpRef<ModuleOp> Model::decompress() const {
  return getKind().decompress(*this);
}

/// A shared data file serves other programs too, so only the keys that either
/// of the two names are folded in.
OwningOpRef<ModuleOp> Model::prepareToCompare(const Model &other,
                                              const et::KeyMap &keys) const {
  OwningOpRef<ModuleOp> copy = getModule().clone();
  et::KeyMap relevant;
  auto include = [&](StringRef key) {
    if (const DataEntry *entry = keys.lookup(key))
      relevant[key] = entry;
  };
  for (const auto &key : et::getExternalKeys(*copy))
    include(key.first());
  for (NamedDataOp named : other.getModule().getOps<NamedDataOp>())
    include(named.getKey());
  if (!keys.empty()) {
    if (llvm::Error error = et::foldData(*copy, relevant)) {
      emitError(copy->getLoc(), toString(std::move(error)));
      return nullptr;
    }
  }
  auto build = [&](OpPassManager &pm) { getKind().buildComparableForm(pm); };
  return succeeded(runPipeline(*copy, build)) ? std::move(copy) : nullptr;
}

LogicalResult Model::verifyAgainst(const Model &other, const Twine &context,
                                   const et::KeyMap &ownKeys,
                                   const et::KeyMap &otherKeys) const {
  if (&getKind() != &other.getKind())
    return emitError(getLoc(), context + ": one is ." + format->name +
                                   ", the other ." + other.format->name);
  OwningOpRef<ModuleOp> mine = prepareToCompare(other, ownKeys);
  OwningOpRef<ModuleOp> theirs =
      mine ? other.prepareToCompare(*this, otherKeys) : nullptr;
  if (!theirs)
    return failure();
  if (llvm::Error error = getKind().checkEquivalent(*mine, *theirs))
    return emitError(getLoc(), context + ": " + toString(std::move(error)));
  return success();
}
