//===- Formats.cpp - The kinds of file that crimp knows -------------------===//

#include "crimp/Driver/Formats.h"

#include "Kinds/TosaWeights.h"
#include "crimp/Format/ExecuTorch/ExecuTorchFile.h"
#include "crimp/Format/TFLite/TFLiteFile.h"
#include "crimp/Format/Tosa/TosaFile.h"
#include "crimp/Format/Tvm/TvmFile.h"
#include "crimp/Format/Weights/Convert.h"
#include "crimp/Host/Input.h"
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
  std::string storage;
  return llvm::expectedToOptional(decodeText(bytes, storage))
      .value_or("")
      .contains("func.func");
}

/// Puts the functions of `data` in the form that a container has for them.
static llvm::Expected<DataFile> adaptLists(const DataFile &data,
                                           Format::Lists lists, Location loc) {
  if (lists == Format::Lists::Manifest)
    return encodeManifest(data, loc.getContext());
  llvm::Expected<DataFile> plain = decodeWeights(data, loc.getContext());
  if (plain && lists == Format::Lists::None && !plain->getFunctions().empty())
    emitWarning(loc, "the lists of each function's constants are left out; "
                     "only a .ptd or a .const_loader can hold them");
  return plain;
}

static FailureOr<Image> exportData(const DataSerializer &serializer,
                                   Format::Lists lists, ModuleOp module) {
  FailureOr<DataFile> data =
      isTosaModule(module)
          ? getTosaWeights(module, /*withLists=*/lists == Format::Lists::Own)
          : getCheckedData(module);
  if (failed(data))
    return failure();
  Location loc = module.getLoc();
  llvm::Expected<DataFile> adapted = adaptLists(*data, lists, loc);
  llvm::Expected<Image> image =
      adapted ? serializer.write(*adapted, loc) : adapted.takeError();
  if (!image)
    return emitError(loc, toString(image.takeError()));
  return std::move(*image);
}

template <const DataSerializer &(*GetSerializer)(),
          Format::Lists Lists = Format::Lists::None>
static constexpr Format makeDataFormat(llvm::StringLiteral name,
                                       bool (*matches)(StringRef)) {
  return {name,
          Format::Data,
          matches,
          [](llvm::MemoryBufferRef file, MLIRContext *context,
             std::vector<Extent> *extents) {
            return importData(GetSerializer(), file, context, extents);
          },
          [](ModuleOp module) {
            return exportData(GetSerializer(), Lists, module);
          },
          Lists,
          /*hasMagic=*/Lists != Format::Lists::Own};
}

template <IREncoding Encoding>
static constexpr Format makeTosaFormat(llvm::StringLiteral name,
                                       bool (*matches)(StringRef)) {
  return {name,
          Format::Tosa,
          matches,
          [](llvm::MemoryBufferRef file, MLIRContext *context,
             std::vector<Extent> *) { return importTosa(file, context); },
          [](ModuleOp module) { return exportTosa(module, Encoding); },
          Format::Lists::None,
          /*hasMagic=*/Encoding == IREncoding::Bytecode};
}

ArrayRef<Format> Format::getAll() {
  static constexpr Format formats[] = {
      {"tflite", TFLite,
       [](StringRef bytes) { return hasIdentifier(bytes, "TFL3"); },
       tfl::importModel, tfl::exportModel},
      {"pte", Program,
       [](StringRef bytes) { return hasIdentifier(bytes, "ET12"); },
       et::importProgram, et::exportProgram},
      makeDataFormat<et::getFlatTensorSerializer, Lists::Manifest>(
          "ptd", [](StringRef bytes) { return hasIdentifier(bytes, "FT01"); }),
      makeDataFormat<tvm::getParamsSerializer>("params", tvm::isParams),
      // Its first bytes may look like those of the next format.
      makeDataFormat<tvm::getConstLoaderSerializer, Lists::Own>(
          "const_loader", tvm::isConstLoader),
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
