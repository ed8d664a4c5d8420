//===- Refusals.cpp - Files that are mistaken for models ------------------===//

#include "Model/Refusals.h"

#include "crimp/Host/Internal/Zip.h"
#include "llvm/ADT/StringExtras.h"
#include "llvm/Support/Path.h"

using namespace crimp;
using llvm::all_of;
using llvm::ArrayRef;
using llvm::isDigit;
using llvm::SmallVector;
using llvm::StringLiteral;
using llvm::StringRef;

constexpr StringLiteral kConvertKeras =
    "load it in Keras, and convert it to .tflite with "
    "tf.lite.TFLiteConverter.from_keras_model";

static bool isLfsPointer(StringRef bytes) {
  return bytes.starts_with("version https://git-lfs.github.com/spec/") ||
         bytes.starts_with("version https://hawser.github.com/spec/");
}

/// A protocol buffer has no identifier. This one opens with field 1, a small
/// `ir_version`, and goes on with one of the fields 2 to 8.
static bool isOnnx(StringRef bytes) {
  constexpr char latestVersion = 32;
  return bytes.size() > 3 && bytes[0] == '\x08' && bytes[1] >= 1 &&
         bytes[1] <= latestVersion &&
         StringRef("\x12\x1A\x22\x28\x32\x3A\x42").contains(bytes[2]);
}

/// The last two characters of the identifier are a version.
static bool isBundledProgram(StringRef bytes) {
  return bytes.size() >= 8 && bytes.substr(4, 2) == "BP" &&
         all_of(bytes.substr(6, 2), isDigit);
}

/// The source has the tables of the graph, and its header only the calls.
static bool isEonSource(StringRef bytes) {
  return !bytes.contains('\0') && bytes.contains("_invoke(") &&
         (bytes.contains("tflNodes") || bytes.contains("(*alloc_fnc)"));
}

/// Zeros may come first, to align the members.
static bool isZip(StringRef bytes) {
  return bytes.take_front(16).ltrim('\0').starts_with("PK\x03\x04") ||
         bytes.starts_with("PK\x05\x06");
}

static SmallVector<StringRef> listMembers(StringRef zip) {
  SmallVector<StringRef> names;
  if (std::optional<uint64_t> end = findZipEnd(zip, /*allowsTrailer=*/true))
    if (std::optional<ZipDirectory> directory = readZipDirectory(zip, *end))
      for (const ZipMember &member : directory->members)
        names.push_back(member.name);
  return names;
}

static std::string explainZip(StringRef bytes, StringRef path) {
  SmallVector<StringRef> members = listMembers(bytes);
  StringRef extension = llvm::sys::path::extension(path);
  if (extension.equals_insensitive(".keras") ||
      (is_contained(members, "config.json") &&
       is_contained(members, "model.weights.h5")))
    return ("this is a Keras model (.keras); " + kConvertKeras).str();

  erase_if(members, [](StringRef name) {
    return !name.ends_with_insensitive(".tflite") &&
           !name.ends_with_insensitive(".pte") && !name.starts_with("TF_LITE_");
  });
  constexpr size_t mostListed = 8;
  std::string text = extension.equals_insensitive(".task")
                         ? "this is a MediaPipe .task bundle, a zip archive"
                         : "this is a zip archive";
  text += "; extract it with unzip, and give crimp ";
  if (members.empty())
    return text + "the model in it";
  return text + (members.size() > 1 ? "one of " : "") +
         join(ArrayRef(members).take_front(mostListed), ", ") +
         (members.size() > mostListed ? ", ..." : "");
}

std::optional<std::string> crimp::explainRefusal(StringRef bytes,
                                                 StringRef path) {
  if (isLfsPointer(bytes))
    return "this is a Git LFS pointer, not the file that it stands for; run "
           "'git lfs pull' in its repository, or download the raw file";
  if (bytes.starts_with("\x1F\x8B\x08"))
    return "this is compressed with gzip; unpack it with gunzip, or with tar "
           "if it is a .tar.gz, and give crimp the model in it";
  if (bytes.starts_with("crimpBF"))
    return bytes.starts_with("crimpBF1")
               ? "this is a data file that crimp compressed; restore it with "
                 "'crimp decompress' first"
               : "this is a data file that a newer crimp compressed; restore "
                 "it with that";
  if (isZip(bytes))
    return explainZip(bytes, path);
  if (bytes.starts_with("LITERTLM"))
    return "this is a LiteRT-LM bundle (.litertlm); extract its .tflite models "
           "with 'litert-lm-peek --dump_files_dir', and give crimp one of them";
  if (isBundledProgram(bytes))
    return "this is an ExecuTorch bundled program (.bpte); give crimp the .pte "
           "that it was made from, and bundle the result again";
  if (bytes.starts_with("\x89HDF\r\n\x1A\n"))
    return ("this is an HDF5 file, such as a Keras model (.h5); " +
            kConvertKeras)
        .str();
  if (bytes.substr(4).starts_with("TOSA"))
    return "this is TOSA as a FlatBuffer (.tosa), and crimp reads TOSA in "
           "MLIR; export the model as .mlir or .mlirbc, as "
           "'tosa-converter-for-tflite --text' does";
  if (isOnnx(bytes))
    return "this is an ONNX model; convert it to .tflite, for example with "
           "onnx2tf, or export the original to .tflite or .pte";
  if (isEonSource(bytes))
    return "this is source from Edge Impulse's EON Compiler, which keeps no "
           "model file; deploy again with TensorFlow Lite in place of EON, or "
           "download the .tflite from the project's dashboard";
  return std::nullopt;
}
