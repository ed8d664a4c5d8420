//===- crimp-translate.cpp - Convert between model files and IR -----------===//
//
// Upstream's driver is not used, since it truncates the output before it knows
// that the translation works.
//
//===----------------------------------------------------------------------===//

#include "crimp/Driver/Formats.h"
#include "crimp/Driver/Pipelines.h"
#include "crimp/Layout/OutputFiles.h"
#include "mlir/Bytecode/BytecodeWriter.h"
#include "mlir/IR/AsmState.h"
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

/// Offers --import-NAME and --export-NAME for each format.
struct ActionParser : cl::parser<const Action *> {
  explicit ActionParser(cl::Option &option) : parser(option) {
    for (const Format &format : Format::getAll())
      for (bool isExport : {false, true})
        addLiteralOption(
            names.emplace_back(
                ((isExport ? "export-" : "import-") + format.name).str()),
            &actions.emplace_back(Action{&format, isExport}),
            isExport ? "From IR" : "To IR");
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

static LogicalResult importFile(const Flags &flags, llvm::MemoryBufferRef file,
                                MLIRContext &context) {
  OwningOpRef<ModuleOp> module =
      flags.action->format->importFile(file, &context, nullptr);
  if (!module)
    return failure();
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
  llvm::SourceMgr sources;
  sources.AddNewSourceBuffer(std::move(file), SMLoc());
  SourceMgrDiagnosticHandler handler(sources, &context);
  auto module = parseSourceFile<ModuleOp>(sources, &context);
  if (!module)
    return failure();
  FailureOr<Image> image = flags.action->format->exportFile(*module);
  if (failed(image))
    return failure();
  return writeOutput(flags.output, [&](raw_ostream &os) { image->write(os); });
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
  DialectRegistry registry;
  registerDialects(registry);
  MLIRContext context(registry);
  context.loadAllAvailableDialects();
  context.printOpOnDiagnostic(false);
  if (flags.action->isExport)
    return failed(exportFile(flags, std::move(file), context));

  ScopedDiagnosticHandler handler(&context, [&](Diagnostic &diagnostic) {
    bool isError = diagnostic.getSeverity() == DiagnosticSeverity::Error;
    (isError ? llvm::WithColor::error() : llvm::WithColor::warning())
        << flags.input << ": " << diagnostic << "\n";
  });
  return failed(importFile(flags, *file, context));
}
