//===- ModelReaders.cpp - The importers, and the commands after them ------===//

#include "Readers.h"
#include "crimp/Dialect/Crimp/Transforms/Passes.h"
#include "crimp/Driver/Commands.h"
#include "crimp/Driver/Formats.h"
#include "crimp/Report/Report.h"
#include "llvm/ADT/ScopeExit.h"
#include "llvm/ADT/StringExtras.h"

#include <sys/mman.h>
#include <unistd.h>

using namespace mlir;
using namespace crimp;

/// Larger models would cost more runs than they add paths.
constexpr size_t kLargestCompressed = size_t{16} << 10;

template <typename Summary>
static void printMarkup(const Summary &summary) {
  llvm::nulls() << toJSON(summary);
  printHtml(llvm::nulls(), summary);
}

static void runCommands(MLIRContext &context, const Format &format,
                        StringRef bytes) {
  int file = memfd_create("input", 0);
  llvm::scope_exit closer([&] { close(file); });
  llvm::raw_fd_ostream(file, /*shouldClose=*/false) << bytes;
  CompressOptions options;
  options.input = "/proc/self/fd/" + std::to_string(file);
  options.output = "/dev/null";
  options.maxArena = kUnlimitedArena;

  if (FailureOr<ModelSummary> model = inspect(context, options.input);
      succeeded(model)) {
    printInspection(llvm::nulls(), *model);
    printMarkup(*model);
  }
  if (failed(decompress(context, options.input, options.output)) ||
      format.kind == Format::Data || bytes.size() > kLargestCompressed)
    return;
  if (FailureOr<CompressionSummary> run = compress(context, options);
      succeeded(run)) {
    printCompression(llvm::nulls(), *run, /*verbose=*/true);
    printMarkup(*run);
  }
}

static void convertData(ModuleOp module) {
  for (const Format &format : Format::getAll())
    if (format.kind == Format::Data)
      if (FailureOr<Image> image = format.exportFile(module); succeeded(image))
        std::ignore = image->flatten();
  convertDataToTosa(module);
}

/// The importer first sees the bytes where a sanitizer guards their end.
static bool readAs(StringRef extension, StringRef bytes) {
  MLIRContext context(MLIRContext::Threading::DISABLED);
  ScopedDiagnosticHandler quiet(
      &context, [](Diagnostic &diagnostic) { llvm::nulls() << diagnostic; });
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
  return readAs("ptd", llvm::toStringRef(fuzz::renewChecksums(bytes)));
}

ArrayRef<fuzz::Reader> fuzz::getModelReaders() {
  static constexpr Reader readers[] = {
      {"ptd", readFlatTensor},
      {"pte", [](StringRef bytes) { return readAs("pte", bytes); }},
      {"safetensors",
       [](StringRef bytes) { return readAs("safetensors", bytes); }},
      {"tflite", [](StringRef bytes) { return readAs("tflite", bytes); }},
      {"tvm", [](StringRef bytes) {
         return readAs("params", bytes) || readAs("const_loader", bytes);
       }}};
  return readers;
}
