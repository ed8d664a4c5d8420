//===- Output.cpp - Write a model as a file or as a C array ---------------===//

#include "Model/Output.h"

#include "Summary/Summarize.h"
#include "crimp/Format/CArray/Internal/ArrayWriter.h"
#include "crimp/Format/CArray/Internal/LibraryNames.h"
#include "crimp/Host/Input.h"
#include "llvm/ADT/StringExtras.h"
#include "llvm/Support/Path.h"

using namespace mlir;
using namespace crimp;
using llvm::MemoryBuffer;
namespace fs = llvm::sys::fs;

/// Buffers are aligned from the start of the file, so in memory the file must
/// start at a multiple of them all.
static uint64_t getStartAlignment(ModuleOp module) {
  uint64_t alignment = 1;
  for (BufferOp buffer : module.getOps<BufferOp>())
    alignment = std::max(alignment, llvm::MinAlign(buffer.getAlignment(), 0));
  return alignment;
}

/// Null unless `origin` was read from an array with a name.
static const CVariable *getNamedArray(const Model *origin) {
  const CVariable *array = origin ? origin->getFile().array : nullptr;
  return array && !array->name.empty() ? array : nullptr;
}

static FailureOr<FirmwareNeeds> getNeeds(const ModelOutput &output) {
  if (!output.origin || output.origin->getFormat().kind != Format::TFLite)
    return FirmwareNeeds();
  if (const ModelSummary *summary = output.summary)
    return FirmwareNeeds{summary->registrations, summary->device,
                         summary->arena ? summary->arena->required : 0};
  FailureOr<Model> result = Model::reread(*output.origin->getLoc().getContext(),
                                          output.image, output.path);
  if (failed(result))
    return failure();
  return FirmwareNeeds{summarize(*result).registrations, "", 0};
}

namespace {
struct HeaderFile {
  std::unique_ptr<MemoryBuffer> bytes;
  std::unique_ptr<SourceFile> scanned;
};
} // namespace

/// The header beside the source of `array`, with the same stem.
static std::optional<HeaderFile> readOwnHeader(const SourceFile &file,
                                               const CVariable &array) {
  for (StringRef extension : {"h", "hpp", "hh", "hxx"}) {
    SmallString<128> path(file.path);
    llvm::sys::path::replace_extension(path, extension);
    HeaderFile header;
    if (path != file.path && fs::is_regular_file(path) &&
        !errorToBool(readInput(path).moveInto(header.bytes)) &&
        !errorToBool(
            SourceFile::scan(*header.bytes).moveInto(header.scanned)) &&
        isHeaderOf(header.scanned->source, path, file.source, array))
      return header;
  }
  return std::nullopt;
}

/// The firmware would go on compiling with the old length.
static void warnOfStaleLength(MLIRContext &context, const SourceFile &header,
                              const ArrayWriter &writer, StringRef newHeader) {
  const CVariable &array = writer.origin->array;
  StringRef place = findStatedLength(header.source, array);
  if (place.empty() || writer.bytes.size() == array.bytes.size() ||
      getCanonicalPath(header.path) == getCanonicalPath(newHeader))
    return;
  emitWarning(FileLineColLoc::get(&context, header.path,
                                  header.source.getLine(place), 1))
      << "this is the old length of " << array.name << ", which now holds "
      << writer.bytes.size() << " bytes; use " << newHeader
      << " in place of this header";
}

/// PATH.orig, or else PATH.orig.2 and so on.
static std::string findFreeName(StringRef path) {
  std::string name = (path + ".orig").str();
  fs::file_status status;
  for (unsigned number = 2; !fs::status(name, status, /*follow=*/false);
       ++number)
    name = (path + ".orig." + Twine(number)).str();
  return name;
}

/// Nobody named the header on the command line, so it must not be lost.
static llvm::Error keepCopy(MLIRContext &context, OutputFiles &files,
                            StringRef path, const Model *origin) {
  if (!fs::is_regular_file(path))
    return llvm::Error::success();
  llvm::Expected<std::unique_ptr<MemoryBuffer>> old = readInput(path);
  if (!old)
    return old.takeError();
  std::string storage;
  StringRef bytes = (*old)->getBuffer();
  bool isInput = origin && fs::equivalent(path, origin->getPath());
  if (!isInput &&
      isWrittenByCrimp(
          llvm::expectedToOptional(decodeText(bytes, storage)).value_or("")))
    return llvm::Error::success();
  std::string copy = findFreeName(path);
  if (llvm::Error error =
          files.add(copy, [&](raw_ostream &os) { os << bytes; }))
    return error;
  emitWarning(FileLineColLoc::get(&context, path, 0, 0))
      << "the array's header replaces this file, which "
      << (isInput ? "is the input" : "crimp did not write")
      << "; a copy is kept as " << copy;
  return llvm::Error::success();
}

static llvm::Error addArray(MLIRContext &context, OutputFiles &files,
                            const ArrayWriter &writer, const Model *origin) {
  if (llvm::Error error = writer.check())
    return error;
  if (llvm::Error error = files.add(
          writer.path, [&](raw_ostream &os) { writer.printDefinition(os); }))
    return error;
  CArray array = *CArray::forOutput(writer.path);
  if (isSystemHeader(llvm::sys::path::stem(writer.path)) &&
      StringRef(array.getHeaderPath()).ends_with(".h"))
    emitWarning(FileLineColLoc::get(&context, array.getHeaderPath(), 0, 0),
                "with its folder on the include path, this would hide the "
                "system's header of that name; choose another name");
  if (array.isHeaderOnly())
    return llvm::Error::success();
  if (llvm::Error error =
          keepCopy(context, files, array.getHeaderPath(), origin))
    return error;
  return files.add(array.getHeaderPath(),
                   [&](raw_ostream &os) { writer.printHeader(os); });
}

LogicalResult crimp::addOutput(OutputFiles &files, const ModelOutput &output,
                               function_ref<void(uint64_t)> progress) {
  MLIRContext &context = *output.module->getContext();
  std::optional<CArray> names = CArray::forOutput(output.path);
  if (!names)
    return emitIfError(context, files.add(output.path, [&](raw_ostream &os) {
      output.image.write(os, progress);
    }));

  FailureOr<FirmwareNeeds> needs = getNeeds(output);
  if (failed(needs))
    return failure();
  std::vector<uint8_t> bytes = output.image.flatten();
  ArrayWriter writer{output.path, bytes, getStartAlignment(output.module),
                     std::move(*needs), std::nullopt};
  std::optional<HeaderFile> header;
  if (const CVariable *array = getNamedArray(output.origin)) {
    const SourceFile &file = *output.origin->getFile().sourceFile;
    header = readOwnHeader(file, *array);
    writer.origin.emplace(
        ArrayOrigin{file.path, file.source, *array,
                    header ? &header->scanned->source : nullptr});
  }
  if (failed(emitIfError(context,
                         addArray(context, files, writer, output.origin))))
    return failure();
  if (header)
    warnOfStaleLength(context, *header->scanned, writer,
                      names->getHeaderPath());
  return success();
}

LogicalResult crimp::addOutput(OutputFiles &files, StringRef path,
                               const Model &result, const Model &origin,
                               const ModelSummary *summary) {
  Image image;
  image.appendReference(result.getBytes());
  return addOutput(files, {path, image, result.getModule(), &origin, summary});
}

std::string crimp::getArraySymbol(const Model &origin, StringRef path) {
  const CVariable *array = getNamedArray(&origin);
  return array ? array->getQualifiedName()
               : CArray::forOutput(path)->getSymbol();
}
