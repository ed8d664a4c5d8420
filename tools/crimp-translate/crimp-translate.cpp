//===- crimp-translate.cpp - Convert between model files and IR -----------===//
//
// Upstream's driver is not used, since it truncates the output before it knows
// that the translation works.
//
//===----------------------------------------------------------------------===//

#include "crimp/Conversion/TosaToCrimp/TosaToCrimp.h"
#include "crimp/Driver/DiagnosticPrinter.h"
#include "crimp/Driver/Formats.h"
#include "crimp/Driver/IRInput.h"
#include "crimp/Driver/Internal/ModelFile.h"
#include "crimp/Driver/PassPipelines.h"
#include "crimp/Format/Tosa/TosaFile.h"
#include "crimp/Layout/OutputFiles.h"
#include "crimp/Tool/Process.h"
#include "mlir/Bytecode/BytecodeWriter.h"
#include "mlir/IR/AsmState.h"
#include "mlir/IR/Verifier.h"
#include "llvm/Support/SourceMgr.h"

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
  cl::OptionCategory category{"Options"};
  cl::cat ours{category};
  cl::opt<const Action *, false, ActionParser> action{
      "", cl::desc("Translation:"), cl::Required, ours};
  cl::opt<std::string> input{cl::Positional, cl::desc("<input>"), cl::init("-"),
                             ours};
  cl::opt<std::string> output{"o", cl::desc("The output file"),
                              cl::value_desc("file"), cl::init("-"), ours};
  cl::opt<bool> bytecode{"emit-bytecode", cl::desc("Write IR as bytecode"),
                         ours};
};
} // namespace

static LogicalResult writeOutput(const Flags &flags, ModuleOp module,
                                 function_ref<void(raw_ostream &)> write) {
  if (llvm::Error error = OutputFiles::writeOne(flags.output, write))
    return emitError(UnknownLoc::get(module.getContext()),
                     toString(std::move(error)));
  return success();
}

static LogicalResult writeImage(const Flags &flags, ModuleOp module,
                                FailureOr<Image> image) {
  if (failed(image))
    return failure();
  return writeOutput(flags, module, [&](raw_ostream &os) { image->write(os); });
}

static LogicalResult writeTosa(const Flags &flags, ModuleOp module) {
  return writeImage(flags, module,
                    exportTosa(module, flags.bytecode ? IREncoding::Bytecode
                                                      : IREncoding::Text));
}

static LogicalResult importFile(const Flags &flags, MLIRContext &context) {
  DiagnosticPrinter printer(context, "crimp-translate", /*showRemarks=*/false);
  FailureOr<ModelFile> file = ModelFile::read(context, flags.input);
  if (failed(file))
    return failure();
  OwningOpRef<ModuleOp> module =
      flags.action->format->importFile(*file->bytes, &context, nullptr);
  if (!module)
    return failure();
  if (flags.action->format->kind == Format::Tosa)
    return writeTosa(flags, *module);
  return writeOutput(flags, *module, [&](raw_ostream &os) {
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
  llvm::MemoryBufferRef text = *file;
  llvm::SourceMgr sources;
  sources.AddNewSourceBuffer(std::move(file), SMLoc());
  SourceMgrDiagnosticHandler handler(sources, &context);
  escapeDiagnostics(context);
  const Format &format = *flags.action->format;
  // A data file can take the weights of TOSA, with other tools' operators in
  // it.
  context.allowUnregisteredDialects(format.kind == Format::Data);
  FailureOr<OwningOpRef<ModuleOp>> parsed = parseUnverified(text, &context);
  OwningOpRef<ModuleOp> module =
      succeeded(parsed) ? std::move(*parsed) : nullptr;
  if (!module)
    explainOtherSyntax(text, &context);
  if (!module ||
      (isTosaModule(*module) && failed(prepareTosaResources(*module))) ||
      failed(verify(*module)))
    return failure();
  if (format.kind != Format::Tosa)
    return writeImage(flags, *module, format.exportFile(*module));
  OwningOpRef<ModuleOp> converted = convertDataToTosa(*module);
  return converted ? writeTosa(flags, *converted) : failure();
}

int main(int argc, char **argv) {
  Process process("crimp-translate", argc, argv);
  Flags flags;
  registerAsmPrinterCLOptions();
  if (!process.parseFlags(flags.category,
                          "Converts between model files and IR\n"))
    return kWrongUsage;

  MLIRContext context;
  context.printOpOnDiagnostic(false);
  if (!flags.action->isExport)
    return failed(importFile(flags, context)) ? kFailure : 0;
  llvm::Expected<std::unique_ptr<llvm::MemoryBuffer>> file =
      readIR(flags.input);
  if (!file)
    return process.report(file.takeError());
  return failed(exportFile(flags, std::move(*file), context)) ? kFailure : 0;
}
