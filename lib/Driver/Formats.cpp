//===- Formats.cpp - The kinds of file that crimp knows -------------------===//

#include "crimp/Driver/Formats.h"

#include "crimp/Target/ExecuTorch/ExecuTorchFile.h"
#include "crimp/Target/TFLite/TFLiteFile.h"
#include "crimp/Target/Tosa/TosaFile.h"
#include "llvm/Support/Path.h"

using namespace mlir;
using namespace crimp;

/// FlatBuffers keep their identifier behind the offset of the root.
static bool hasIdentifier(StringRef bytes, StringRef identifier) {
  return bytes.substr(4).starts_with(identifier);
}

/// It has no identifier, but its header is JSON and shorter than 4 GiB.
static bool isSafetensors(StringRef bytes) {
  return hasIdentifier(bytes, StringRef("\0\0\0\0{", 5));
}

static bool isIRText(StringRef bytes) {
  return !bytes.take_front(1024).contains('\0') && bytes.contains("func.func");
}

template <const DataSerializer &(*GetSerializer)()>
static constexpr Format makeDataFormat(llvm::StringLiteral name,
                                       bool (*matches)(StringRef)) {
  return {name, Format::Data, matches,
          [](llvm::MemoryBufferRef file, MLIRContext *context,
             std::vector<Extent> *extents) {
            return importData(GetSerializer(), file, context, extents);
          },
          [](ModuleOp module) { return exportData(GetSerializer(), module); }};
}

template <IREncoding Encoding>
static constexpr Format makeTosaFormat(llvm::StringLiteral name,
                                       bool (*matches)(StringRef)) {
  return {name, Format::Tosa, matches,
          [](llvm::MemoryBufferRef file, MLIRContext *context,
             std::vector<Extent> *) { return importTosa(file, context); },
          [](ModuleOp module) { return exportTosa(module, Encoding); }};
}

ArrayRef<Format> Format::getAll() {
  static constexpr Format formats[] = {
      {"tflite", TFLite,
       [](StringRef bytes) { return hasIdentifier(bytes, "TFL3"); },
       tfl::importModel, tfl::exportModel},
      {"pte", Program,
       [](StringRef bytes) { return hasIdentifier(bytes, "ET12"); },
       et::importProgram, et::exportProgram},
      makeDataFormat<et::getFlatTensorSerializer>(
          "ptd", [](StringRef bytes) { return hasIdentifier(bytes, "FT01"); }),
      makeDataFormat<getSafetensorsSerializer>("safetensors", isSafetensors),
      makeTosaFormat<IREncoding::Bytecode>(
          "mlirbc",
          [](StringRef bytes) { return bytes.starts_with("ML\xefR"); }),
      makeTosaFormat<IREncoding::Text>("mlir", isIRText),
  };
  return formats;
}

const Format *Format::fromContents(StringRef bytes) {
  for (const Format &format : getAll())
    if (format.matches(bytes))
      return &format;
  return nullptr;
}

const Format *Format::fromExtension(StringRef path) {
  for (const Format &format : getAll())
    if (llvm::sys::path::extension(path).substr(1).equals_insensitive(
            format.name))
      return &format;
  return nullptr;
}
