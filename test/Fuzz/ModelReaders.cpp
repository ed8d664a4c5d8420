//===- ModelReaders.cpp - The importers, and the commands after them ------===//

#include "ModelReaders.h"

#include "crimp/Dialect/Crimp/Transforms/Passes.h"
#include "crimp/Driver/Commands.h"
#include "crimp/Driver/Formats.h"
#include "crimp/Host/Input.h"
#include "crimp/Report/Report.h"
#include "llvm/ADT/StringExtras.h"

#include <sys/mman.h>
#include <unistd.h>

using namespace mlir;
using namespace crimp;

/// Larger models would cost more runs than they add paths.
constexpr size_t kLargestCompressed = size_t{16} << 10;

fuzz::QuietContext::QuietContext() : MLIRContext(Threading::DISABLED) {
  getDiagEngine().registerHandler(
      [](Diagnostic &diagnostic) { llvm::nulls() << diagnostic; });
}

fuzz::MemoryFile::MemoryFile(StringRef bytes)
    : descriptor(memfd_create("input", 0)) {
  llvm::raw_fd_ostream(descriptor, /*shouldClose=*/false) << bytes;
}

fuzz::MemoryFile::~MemoryFile() { close(descriptor); }

std::string fuzz::MemoryFile::read() const {
  return cantFail(readInput(getPath()))->getBuffer().str();
}

template <typename Summary>
static void printMarkup(const Summary &summary) {
  llvm::nulls() << toJSON(summary);
  printHtml(llvm::nulls(), summary);
}

static void runCommands(MLIRContext &context, const Format &format,
                        StringRef bytes) {
  const fuzz::MemoryFile input(bytes), output, restored;
  const bool isData = format.kind == Format::Data;
  CompressOptions options;
  options.input = input.getPath();
  options.output = output.getPath();
  if (!isData)
    options.maxArena = kUnlimitedArena;

  if (FailureOr<ModelSummary> model = inspect(context, options.input);
      succeeded(model)) {
    printInspection(llvm::nulls(), *model);
    printMarkup(*model);
  }
  if (failed(decompress(context, options.input, "/dev/null")) ||
      bytes.size() > kLargestCompressed)
    return;
  FailureOr<CompressionSummary> run = compress(context, options);
  if (succeeded(run)) {
    printCompression(llvm::nulls(), *run, /*verbose=*/true);
    printMarkup(*run);
  }
  if (isData)
    fuzz::require(succeeded(run) &&
                      succeeded(decompress(context, output.getPath(),
                                           restored.getPath())) &&
                      restored.read() == bytes,
                  "a data file comes back byte for byte");
}

static void convertData(ModuleOp module) {
  for (const Format &format : Format::getAll())
    if (format.kind == Format::Data)
      if (FailureOr<Image> image = format.exportFile(module); succeeded(image))
        std::ignore = image->flatten();
  convertDataToTosa(module);
}

/// The importer first sees the bytes where a sanitizer guards their end.
bool fuzz::readAs(StringRef extension, StringRef bytes) {
  QuietContext context;
  const Format &format = *Format::fromExtension("input." + extension.str());
  OwningOpRef<ModuleOp> module =
      format.importFile({bytes, "input"}, &context, nullptr);
  if (!module)
    return false;
  if (format.kind == Format::Data)
    convertData(*module);
  runCommands(context, format, bytes);
  return true;
}

static bool readFlatTensor(StringRef bytes) {
  return fuzz::readAs("ptd", llvm::toStringRef(fuzz::renewChecksums(bytes)));
}

ArrayRef<fuzz::Reader> fuzz::getModelReaders() {
  static constexpr Reader readers[] = {
      {"blocks", readBlockFile},
      {"c-array", readCArray},
      {"layers", generateC, mutateModel},
      {"ptd", readFlatTensor},
      {"pte", [](StringRef bytes) { return readAs("pte", bytes); }},
      {"safetensors",
       [](StringRef bytes) { return readAs("safetensors", bytes); }},
      {"tflite", [](StringRef bytes) { return readAs("tflite", bytes); }},
      {"tvm",
       [](StringRef bytes) {
         return readAs("params", bytes) || readAs("const_loader", bytes);
       }},
      {"xnnpack", readXnnpackGraph, mutateXnnpackGraph}};
  return readers;
}
