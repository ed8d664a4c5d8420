//===- crimp-opt.cpp - Run crimp's passes on IR ---------------------------===//
//
// Upstream's `main` is not used, since it removes the old output when it fails.
//
//===----------------------------------------------------------------------===//

#include "crimp/Conversion/CrimpToLLVM/CrimpToLLVM.h"
#include "crimp/Dialect/Crimp/IR/Crimp.h"
#include "crimp/Driver/DiagnosticPrinter.h"
#include "crimp/Driver/IRInput.h"
#include "crimp/Driver/PassPipelines.h"
#include "crimp/Layout/OutputFiles.h"
#include "crimp/Tool/Process.h"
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

static DialectRegistry registerEverything() {
  registerPassesAndPipelines();
  registerLoweringPassesAndPipelines();
  registerCanonicalizerPass();
  registerCSEPass();
  registerSymbolDCEPass();

  DialectRegistry registry;
  registerDialects(registry);
  registerLoweringDialects(registry);
  // Only by then has MlirOptMain installed its own handler.
  registry.addExtension(+[](MLIRContext *context, CrimpDialect *) {
    escapeDiagnostics(*context);
  });
  return registry;
}

/// Prints what is wrong with the passes that the flags ask for.
static LogicalResult checkPipeline(const MlirOptMainConfig &config) {
  MLIRContext context(MLIRContext::Threading::DISABLED);
  DiagnosticPrinter printer(context, "crimp-opt", /*showRemarks=*/false);
  PassManager pm(&context, ModuleOp::getOperationName(),
                 PassManager::Nesting::Implicit);
  return config.setupPassPipeline(pm);
}

int main(int argc, char **argv) {
  Process process("crimp-opt", argc, argv);
  Flags flags;
  DialectRegistry registry = registerEverything();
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

  if (!config.shouldDumpPassPipeline() && failed(checkPipeline(config)))
    return kWrongUsage;

  llvm::Expected<std::unique_ptr<llvm::MemoryBuffer>> file =
      readIR(flags.input);
  if (!file)
    return process.report(file.takeError());
  OutputFiles files;
  LogicalResult result = failure();
  if (llvm::Error error = files.add(flags.output, [&](raw_ostream &os) {
        result = MlirOptMain(os, std::move(*file), registry, config);
      }))
    return process.report(std::move(error));
  return failed(result) ? kFailure : process.report(files.commit());
}
