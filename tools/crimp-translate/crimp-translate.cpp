//===- crimp-translate.cpp - Convert between model files and IR -----------===//
//
// Upstream's driver is not used, since it truncates the output before it knows
// that the translation works.
//
//===----------------------------------------------------------------------===//

#include "crimp/Conversion/TosaToCrimp/TosaToCrimp.h"
#include "crimp/Driver/Formats.h"
#include "crimp/Driver/Pipelines.h"
#include "crimp/Layout/OutputFiles.h"
#include "crimp/Target/Tosa/TosaFile.h"
#include "mlir/Bytecode/BytecodeWriter.h"
#include "mlir/IR/AsmState.h"
#include "mlir/IR/Verifier.h"
#include "mlir/Parser/Parser.h"
#include "mlir/Support/FileUtilities.h"
#include "llvm/Support/InitLLVM.h"
#include "llvm/Support/SourceMgr.h"
#include "llvm/Support/WithColor.h"

#include <deque>

using namespace mlir;
using namespace crimp;
namespace cl = llvm::cl;

namespace {
struct Action {
  const Format *format = nullptr;
  bool isExport = false;
};

/// Offers --import-NAME and --export-NAME for each format. TOSA is IR already,
/// so it has one pair of flags for both encodings.
struct ActionParser : cl::parser<const Action *> {
  explicit ActionParser(cl::Option &option) : parser(option) {
    for (const Format &format : Format::getAll()) {
      if (format.kind == Format::Tosa)
        continue;
      std::string name = format.name.str();
      llvm::replace(name, '_', '-');
      add("import-" + name, {&format, false}, "To IR");
      add("export-" + name, {&format, true}, "From IR");
    }
    add("import-tosa", {Format::fromExtension("model.mlir"), false},
        "To IR that any tool can verify");
    add("export-tosa", {Format::fromExtension("model.mlir"), true},
        "From the IR of a data file");
  }

  void add(const Twine &name, Action action, StringRef help) {
    addLiteralOption(names.emplace_back(name.str()),
                     &actions.emplace_back(action), help);
  }

  std::deque<std::string> names;
  std::deque<Action> actions;
};

struct Flags {
  cl::opt<const Action *, false, ActionParser> action{
      "", cl::desc("Translation:"), cl::Required};
  cl::opt<std::string> input{cl::Positional, cl::desc("<input>"),
                             cl::init("-")};
  cl::opt<std::string> output{"o", cl::desc("The output file"), cl::init("-")};
  cl::opt<bool> bytecode{"emit-bytecode", cl::desc("Write IR as bytecode")};
};
} // namespace

static LogicalResult writeOutput(StringRef path,
                                 function_ref<void(raw_ostream &)> write) {
  llvm::Error error = OutputFiles::writeOne(path, write);
  if (!error)
    return success();
  llvm::WithColor::error() << toString(std::move(error)) << "\n";
  return failure();
}

static LogicalResult writeImage(const Flags &flags, FailureOr<Image> image) {
  if (failed(image))
    return failure();
  return writeOutput(flags.output, [&](raw_ostream &os) { image->write(os); });
}

static LogicalResult writeTosa(const Flags &flags, ModuleOp module) {
  return writeImage(flags,
                    exportTosa(module, flags.bytecode ? IREncoding::Bytecode
                                                      : IREncoding::Text));
}

static LogicalResult importFile(const Flags &flags, llvm::MemoryBufferRef file,
                                MLIRContext &context) {
  OwningOpRef<ModuleOp> module =
      flags.action->format->importFile(file, &context, nullptr);
  if (!module)
    return failure();
  if (flags.action->format->kind == Format::Tosa)
    return writeTosa(flags, *module);
  return writeOutput(flags.output, [&](raw_ostream &os) {
    if (flags.bytecode)
      (void)writeBytecodeToFile(*module, os); // Fails only for old versions.
    else
      module->print(os);
  });
}

static LogicalResult exportFile(const Flags &flags,
                                std::unique_ptr<llvm::MemoryBuffer> file,
                                MLIRContext &context) {
  DialectRegistry registry;
  registerDialects(registry);
  context.appendDialectRegistry(registry);
  context.loadAllAvailableDialects();
  llvm::SourceMgr sources;
  sources.AddNewSourceBuffer(std::move(file), SMLoc());
  SourceMgrDiagnosticHandler handler(sources, &context);
  const Format &format = *flags.action->format;
  // A data file can take the weights of TOSA, with other tools' operators in
  // it.
  context.allowUnregisteredDialects(format.kind == Format::Data);
  auto module = parseSourceFile<ModuleOp>(
      sources, ParserConfig(&context, /*verifyAfterParse=*/false));
  if (!module ||
      (isTosaModule(*module) && failed(prepareTosaResources(*module))) ||
      failed(verify(*module)))
    return failure();
  if (format.kind != Format::Tosa)
    return writeImage(flags, format.exportFile(*module));
  OwningOpRef<ModuleOp> converted = convertDataToTosa(*module);
  return converted ? writeTosa(flags, *converted) : failure();
}

int main(int argc, char **argv) {
  llvm::InitLLVM init(argc, argv);
  Flags flags;
  registerAsmPrinterCLOptions();
  if (!cl::ParseCommandLineOptions(
          argc, argv, "Converts between model files and IR\n", &llvm::errs()))
    return 2;

  std::string message;
  std::unique_ptr<llvm::MemoryBuffer> file =
      openInputFile(flags.input, &message);
  if (!file) {
    llvm::WithColor::error() << message << "\n";
    return 1;
  }
  MLIRContext context;
  context.printOpOnDiagnostic(false);
  if (flags.action->isExport)
    return failed(exportFile(flags, std::move(file), context));

  ScopedDiagnosticHandler handler(&context, [&](Diagnostic &diagnostic) {
    bool isError = diagnostic.getSeverity() == DiagnosticSeverity::Error;
    raw_ostream &os =
        isError ? llvm::WithColor::error() : llvm::WithColor::warning();
    os << flags.input;
    auto place = diagnostic.getLocation()->findInstanceOf<FileLineColLoc>();
    if (place && place.getLine() != 0 &&
        place.getFilename() == file->getBufferIdentifier())
      os << ":" << place.getLine() << ":" << place.getColumn();
    os << ": " << diagnostic << "\n";
  });
  return failed(importFile(flags, *file, context));
}
