//===- crimp-opt.cpp - Run crimp's passes on IR ---------------------------===//
//
// Upstream's `main` is not used, since it removes the old output when it fails.
//
//===----------------------------------------------------------------------===//

#include "crimp/Conversion/CrimpToLLVM/CrimpToLLVM.h"
#include "crimp/Dialect/Crimp/IR/Crimp.h"
#include "crimp/Driver/DiagnosticPrinter.h"
#include "crimp/Driver/Generate.h"
#include "crimp/Driver/IRInput.h"
#include "crimp/Driver/Internal/Passes.h"
#include "crimp/Driver/PassPipelines.h"
#include "crimp/Format/Tosa/TosaFile.h"
#include "crimp/Layout/OutputFiles.h"
#include "crimp/Tool/Process.h"
#include "mlir/Bytecode/BytecodeReader.h"
#include "mlir/Pass/PassRegistry.h"
#include "mlir/Tools/mlir-opt/MlirOptMain.h"
#include "mlir/Transforms/Passes.h"
#include "llvm/ADT/StringExtras.h"

using namespace mlir;
using namespace crimp;
namespace cl = llvm::cl;

namespace {
struct Flags {
  cl::OptionCategory category{"Options"};
  cl::cat ours{category};
  cl::opt<std::string> input{cl::Positional, cl::desc("<input>"), cl::init("-"),
                             ours};
  cl::opt<std::string> output{"o", cl::desc("The output file"),
                              cl::value_desc("file"), cl::init("-"), ours};
};
} // namespace

/// A pipeline may set `failureStatus`.
static DialectRegistry registerEverything(int &failureStatus) {
  registerPassesAndPipelines([&failureStatus] { failureStatus = kWrongUsage; });
  registerLoweringPassesAndPipelines();
  registerGenerationPassesAndPipelines();
  registerCanonicalizerPass();
  registerCSEPass();
  registerSymbolDCEPass();

  DialectRegistry registry;
  registerDialects(registry);
  registerLoweringDialects(registry);
  registerGenerationDialects(registry);
  // Only by then has MlirOptMain installed its own handler.
  registry.addExtension(+[](MLIRContext *context, CrimpDialect *) {
    escapeDiagnostics(*context);
  });
  return registry;
}

/// `inlineScalarResources` for each part that MlirOptMain will parse; null
/// after an error.
static std::unique_ptr<llvm::MemoryBuffer>
prepareInput(std::unique_ptr<llvm::MemoryBuffer> file, StringRef marker,
             const DialectRegistry &registry) {
  if (!file->getBuffer().contains("tosa"))
    return file;
  SmallVector<StringRef> parts;
  if (marker.empty() || isBytecode(*file))
    parts.push_back(file->getBuffer());
  else
    file->getBuffer().split(parts, marker);

  SmallVector<std::string> prepared;
  size_t line = 0;
  for (StringRef part : parts) {
    MLIRContext context(registry, MLIRContext::Threading::DISABLED);
    context.allowUnregisteredDialects();
    DiagnosticPrinter printer(context, "crimp-opt", /*showRemarks=*/false);
    // Blank lines make an error's position that in the whole file.
    std::string placed = std::string(line, '\n').append(part);
    FailureOr<std::string> result =
        inlineScalarResources({placed, file->getBufferIdentifier()}, &context);
    if (failed(result))
      return nullptr;
    prepared.push_back(result->substr(line));
    line += part.count('\n');
  }
  return copyForParser(
      {llvm::join(prepared, marker), file->getBufferIdentifier()});
}

/// MlirOptMain, and then the cause if the text is of a newer MLIR.
static LogicalResult optimize(raw_ostream &os, llvm::MemoryBufferRef file,
                              DialectRegistry &registry,
                              const MlirOptMainConfig &config) {
  if (succeeded(MlirOptMain(os, llvm::MemoryBuffer::getMemBuffer(file),
                            registry, config)))
    return success();
  MLIRContext context(MLIRContext::Threading::DISABLED);
  DiagnosticPrinter printer(context, "crimp-opt", /*showRemarks=*/false);
  explainNewerSyntax(file, &context);
  return failure();
}

int main(int argc, char **argv) {
  Process process("crimp-opt", argc, argv);
  Flags flags;
  int failureStatus = kFailure;
  DialectRegistry registry = registerEverything(failureStatus);
  registerCLIOptions("crimp-opt", registry);
  for (StringRef name : {"emit-bytecode", "list-passes", "pass-pipeline"})
    cl::getRegisteredOptions().lookup(name)->addCategory(flags.category);
  if (!process.parseFlags(
          flags.category,
          "Runs crimp's passes on IR\n\n"
          "Each pass and pipeline is a flag, such as --crimp-compress-tflite.\n"
          "mlir-opt's flags work too. --help-hidden lists them all.\n"))
    return kWrongUsage;

  auto config = MlirOptMainConfig::createFromCLOptions();
  if (config.shouldShowDialects()) {
    llvm::outs() << "Available Dialects: "
                 << llvm::join(registry.getDialectNames(), ",") << "\n";
    return 0;
  }
  if (config.shouldListPasses()) {
    printRegisteredPasses();
    return 0;
  }

  llvm::Expected<std::unique_ptr<llvm::MemoryBuffer>> file =
      readIR(flags.input);
  if (!file)
    return process.report(file.takeError());
  std::unique_ptr<llvm::MemoryBuffer> input =
      prepareInput(std::move(*file), config.inputSplitMarker(), registry);
  if (!input)
    return kFailure;
  OutputFiles files;
  LogicalResult result = failure();
  if (llvm::Error error = files.add(flags.output, [&](raw_ostream &os) {
        result = optimize(os, *input, registry, config);
      }))
    return process.report(std::move(error));
  return failed(result) ? failureStatus : process.report(files.commit());
}
