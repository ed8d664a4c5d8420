//===- CArrayReader.cpp - Models as C source, read and written again ------===//

#include "ModelReaders.h"
#include "crimp/Driver/Internal/ModelFile.h"
#include "crimp/Format/CArray/Internal/ArrayWriter.h"

using namespace mlir;
using namespace crimp;

/// Puts a longer model in place of the array of `origin`.
static void writeArray(const ArrayOrigin &origin, StringRef output) {
  constexpr uint8_t model[] = "\x1C\0\0\0TFL3\xFF\x80?\"\\0123456789";
  ArrayWriter writer{output, model, 32, {{"AddAdd()"}, "cortex-m4", 1}, origin};
  if (errorToBool(writer.check()))
    return;
  std::string text;
  llvm::raw_string_ostream os(text);
  writer.printDefinition(os);
  writer.printHeader(llvm::nulls());
  const CSource written = CSource::scan(text);
  fuzz::require(llvm::any_of(written.arrays,
                             [&](const CVariable &array) {
                               return ArrayRef(array.bytes) == ArrayRef(model);
                             }),
                "an array is read as it was written");
}

/// A form feed parts the source from the header beside it.
bool fuzz::readCArray(StringRef bytes) {
  static QuietContext context;
  auto [source, headerText] = bytes.split('\f');
  FailureOr<ModelFile> file = ModelFile::take(
      context, llvm::MemoryBuffer::getMemBuffer(
                   source, "in.cc", /*RequiresNullTerminator=*/false));
  if (failed(file) || !file->array)
    return false;
  // A bare list is written as a binary file is.
  if (file->array->name.empty())
    return true;

  ArrayOrigin origin{"", file->sourceFile->source, *file->array};
  std::unique_ptr<SourceFile> header;
  if (!errorToBool(SourceFile::scan({headerText, "in.h"}).moveInto(header)) &&
      isHeaderOf(header->source, header->path, origin.source, origin.array)) {
    origin.header = &header->source;
    if (StringRef place = findStatedLength(header->source, origin.array);
        !place.empty())
      header->source.getLine(place);
  }
  // Writing costs more than reading, so the size picks one pair of languages.
  origin.path = std::array{"in.c", "in.cc", "in.h"}[bytes.size() % 3];
  writeArray(origin,
             std::array{"out.c", "out.cc", "out.h"}[bytes.size() / 3 % 3]);
  return true;
}
