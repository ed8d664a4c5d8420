//===- ModelFile.cpp - The bytes of a model, however it is kept -----------===//

#include "crimp/Driver/Internal/ModelFile.h"

#include "Model/Model.h"
#include "Model/Refusals.h"
#include "crimp/Format/CArray/Internal/ArrayWriter.h"
#include "crimp/Host/Input.h"
#include "llvm/ADT/StringExtras.h"

using namespace mlir;
using namespace crimp;
using llvm::MemoryBuffer;

llvm::Expected<std::unique_ptr<SourceFile>>
SourceFile::scan(llvm::MemoryBufferRef file) {
  auto result = std::make_unique<SourceFile>();
  result->path = file.getBufferIdentifier();
  // Not even its encoding is worth checking.
  if (file.getBufferSize() > CSource::kLargestText)
    return llvm::createStringError(
        "C source is read up to " + Twine(CSource::kLargestText >> 30) +
        " GiB; give crimp the file that the array was made from");
  llvm::Expected<StringRef> text =
      decodeText(file.getBuffer(), result->decoded);
  if (!text)
    return llvm::createStringError(toString(text.takeError()) +
                                   "; save the file as UTF-8");
  result->source = CSource::scan(*text);
  if (const CSource &source = result->source; !source.excess.empty())
    return llvm::createStringError(
        std::make_error_code(std::errc::value_too_large),
        "at line " + Twine(source.getLine(source.excessPlace)) +
            ", the C source is past the limit of " + source.excess +
            "; move the model's array to a file of its own");
  return result;
}

namespace {
/// Picks the model among the arrays of a file.
class ArrayChooser {
public:
  ArrayChooser(MLIRContext &context, const SourceFile &file)
      : context(context), file(file), source(file.source) {}

  /// Null if the file holds no model.
  FailureOr<const CVariable *> choose();
  LogicalResult explainAbsence();

private:
  Location locate(StringRef place = {}) const {
    return FileLineColLoc::get(&context, file.path,
                               place.data() ? source.getLine(place) : 0,
                               place.data() ? 1 : 0);
  }
  LogicalResult checkWhole(const CVariable &array);
  LogicalResult refuseSeveral(ArrayRef<const CVariable *> models);

  MLIRContext &context;
  const SourceFile &file;
  const CSource &source;
};
} // namespace

static std::string getName(const CVariable &array) {
  return array.name.empty() ? "the list" : array.getQualifiedName();
}

LogicalResult ArrayChooser::checkWhole(const CVariable &array) {
  if (!array.problem.empty())
    return emitError(locate(array.problemPlace))
           << "cannot read " << getName(array) << ": " << array.problem;
  std::optional<WrongLength> wrong = findWrongLength(source, array);
  if (wrong && wrong->isTruncated)
    return emitError(locate(wrong->place))
           << wrong->message
           << "; copy the whole array again, or correct the length if nothing "
              "is missing";
  if (wrong)
    emitWarning(locate(wrong->place))
        << wrong->message << "; all are read, so correct the length";
  return success();
}

LogicalResult ArrayChooser::refuseSeveral(ArrayRef<const CVariable *> models) {
  constexpr size_t mostListed = 16;
  InFlightDiagnostic error = emitError(locate());
  error << "the file holds " << models.size() << " models: ";
  llvm::interleaveComma(
      models.take_front(mostListed), error, [&](const CVariable *model) {
        error << getName(*model) << " (line "
              << source.getLine(model->name.empty() ? model->initializer
                                                    : model->name)
              << ", " << model->bytes.size() << " bytes)";
      });
  return error << (models.size() > mostListed ? ", ..." : "")
               << "; move the one that you want to a file of its own";
}

FailureOr<const CVariable *> ArrayChooser::choose() {
  SmallVector<const CVariable *> models, dataFiles;
  for (const CVariable &array : source.arrays) {
    const Format *format = Format::fromContents(llvm::toStringRef(array.bytes));
    // A table of zeros would pass for a file of a format without magic.
    if (format && format->kind != Format::Tosa &&
        (format->hasMagic || isWrittenByCrimp(source.text)))
      (format->kind == Format::Data ? dataFiles : models).push_back(&array);
  }
  // Beside a program, its data is one more array.
  if (models.empty())
    models = dataFiles;
  if (models.empty())
    return static_cast<const CVariable *>(nullptr);
  if (failed(models.size() > 1 ? refuseSeveral(models)
                               : checkWhole(*models[0])))
    return failure();
  return models[0];
}

LogicalResult ArrayChooser::explainAbsence() {
  for (const CVariable &array : source.arrays) {
    if (std::optional<std::string> refusal =
            explainRefusal(llvm::toStringRef(array.bytes), ""))
      return emitError(locate()) << "in " << getName(array) << ", " << *refusal;
    if (array.bytes.empty())
      return checkWhole(array);
  }
  for (const CVariable &declared : llvm::make_second_range(source.declarations))
    if (declared.kind == CVariable::Array && source.arrays.empty())
      return emitError(locate(declared.name))
             << "this C source holds no model, and only declares "
             << getName(declared) << "; give crimp the file that defines it";
  return emitError(locate(),
                   "this C source holds no model: no array has TFL3 or ET12 as "
                   "its bytes 4 to 7; give crimp the .tflite or .pte, or the "
                   "source with its array");
}

/// Aligned as `readInput` aligns a file.
static std::unique_ptr<MemoryBuffer> copyBytes(ArrayRef<uint8_t> bytes,
                                               StringRef name) {
  auto copy = llvm::WritableMemoryBuffer::getNewUninitMemBuffer(
      bytes.size(), name, llvm::Align(16));
  llvm::copy(bytes, copy->getBufferStart());
  return copy;
}

FailureOr<ModelFile> ModelFile::read(MLIRContext &context, StringRef path) {
  std::unique_ptr<MemoryBuffer> file;
  if (failed(emitIfError(context, readInput(path).moveInto(file))))
    return failure();
  return take(context, std::move(file));
}

FailureOr<ModelFile> ModelFile::take(MLIRContext &context,
                                     std::unique_ptr<MemoryBuffer> file) {
  StringRef bytes = file->getBuffer();
  StringRef name = file->getBufferIdentifier();
  Location loc = FileLineColLoc::get(&context, name, 0, 0);
  const Format *format = Format::fromContents(bytes);
  bool isNamedAsC = CArray::forOutput(name).has_value();
  // C source may mention what marks IR, and IR is too large to scan in vain.
  bool isIR = format && format->kind == Format::Tosa && !isNamedAsC;
  if (isIR || bytes.empty())
    return ModelFile{std::move(file)};

  llvm::Expected<std::unique_ptr<SourceFile>> text = SourceFile::scan(*file);
  std::string whyNotText;
  bool isPastLimit = false;
  handleAllErrors(text.takeError(), [&](const llvm::ErrorInfoBase &error) {
    whyNotText = error.message();
    isPastLimit = error.convertToErrorCode() == std::errc::value_too_large;
  });
  bool isText = whyNotText.empty();
  if (isText) {
    FailureOr<const CVariable *> array = ArrayChooser(context, **text).choose();
    if (failed(array))
      return failure();
    if (*array)
      return ModelFile{copyBytes(getContents((*text)->source, **array), name),
                       std::move(file), std::move(*text), *array};
  }
  if (format)
    return ModelFile{std::move(file)};
  if (std::optional<std::string> refusal =
          explainRefusal(isText ? (*text)->source.text : bytes, name))
    return emitError(loc, *refusal);
  if (isText && (isNamedAsC || !(*text)->source.arrays.empty())) {
    (void)ArrayChooser(context, **text).explainAbsence();
    return failure();
  }
  if (isNamedAsC || isPastLimit)
    return emitError(loc, whyNotText);
  return ModelFile{std::move(file)};
}
