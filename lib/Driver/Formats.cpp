//===- Formats.cpp - The kinds of file that crimp knows -------------------===//

#include "crimp/Driver/Formats.h"

#include "crimp/Target/ExecuTorch/ExecuTorchFile.h"
#include "crimp/Target/TFLite/TFLiteFile.h"
#include "llvm/Support/Path.h"

using namespace mlir;
using namespace crimp;

template <const DataSerializer &(*GetSerializer)()>
static constexpr Format makeDataFormat(llvm::StringLiteral name,
                                       size_t magicOffset,
                                       llvm::StringLiteral magic) {
  return {name,
          Format::Data,
          magicOffset,
          magic,
          [](llvm::MemoryBufferRef file, MLIRContext *context,
             std::vector<Extent> *extents) {
            return importData(GetSerializer(), file, context, extents);
          },
          [](ModuleOp module) { return exportData(GetSerializer(), module); }};
}

ArrayRef<Format> Format::getAll() {
  static constexpr Format formats[] = {
      {"tflite", TFLite, 4, "TFL3", tfl::importModel, tfl::exportModel},
      {"pte", Program, 4, "ET12", et::importProgram, et::exportProgram},
      makeDataFormat<et::getFlatTensorSerializer>("ptd", 4, "FT01"),
      // It has no identifier, but its header is JSON and shorter than 4 GiB.
      makeDataFormat<getSafetensorsSerializer>(
          "safetensors", 4, llvm::StringLiteral::withInnerNUL("\0\0\0\0{")),
  };
  return formats;
}

const Format *Format::fromContents(StringRef bytes) {
  for (const Format &format : getAll())
    if (bytes.substr(format.magicOffset).starts_with(format.magic))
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
