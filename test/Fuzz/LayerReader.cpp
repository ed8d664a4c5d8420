//===- LayerReader.cpp - From a .tflite through layers to C ---------------===//

#include "ModelReaders.h"
#include "crimp/Dialect/Crimp/IR/Crimp.h"
#include "crimp/Dialect/Crimp/Internal/DeviceInfo.h"
#include "crimp/Dialect/Layer/Internal/Passes.h"
#include "crimp/Driver/Formats.h"
#include "crimp/Driver/Generate.h"
#include "crimp/Driver/Internal/PassRunner.h"
#include "mlir/IR/Verifier.h"
#include "mlir/Pass/PassInstrumentation.h"
#include "llvm/Support/FileSystem.h"
#include "llvm/Support/xxhash.h"

using namespace mlir;
using namespace crimp;

namespace {
/// The command leaves the verifier out, and so relies on this.
struct CheckEachPass : PassInstrumentation {
  explicit CheckEachPass(bool &isLowered) : isLowered(isLowered) {}

  void runAfterPass(Pass *pass, Operation *op) override {
    hasLayers |= pass->getArgument() == "convert-tfl-to-layer";
    // The last pass that may refuse a model.
    isLowered |= pass->getArgument() == "layer-legalize";
    ScopedDiagnosticHandler show(op->getContext(), [](Diagnostic &diagnostic) {
      llvm::errs() << diagnostic << "\n";
    });
    fuzz::require(!hasLayers || succeeded(mlir::verify(op)),
                  "each pass leaves valid layers");
  }

  bool &isLowered;
  /// Later pass managers start with them.
  bool hasLayers = isLowered;
};
} // namespace

bool fuzz::generateC(StringRef bytes) {
  const Format *format = Format::fromContents(bytes);
  if (!format || format->kind != Format::TFLite)
    return false;
  const MemoryFile input(bytes);
  SmallString<128> folder;
  require(!llvm::sys::fs::createUniqueDirectory("crimp-fuzz", folder),
          "there is room for a temporary folder");
  const uint64_t hash = llvm::xxh3_64bits(bytes);
  GenerateOptions options;
  options.input = input.getPath();
  options.folder = folder.str();
  options.name = "model";
  options.goal = layer::kGoalNames[hash % std::size(layer::kGoalNames)];
  options.device = listDevices()[(hash >> 8) % listDevices().size()].name;

  QuietContext context;
  bool isLowered = false;
  ScopedPassRunner runner([&](PassManager &pm, ModuleOp module) {
    pm.addInstrumentation(std::make_unique<CheckEachPass>(isLowered));
    return pm.run(module);
  });
  FailureOr<GenerationSummary> summary = generate(context, options);
  require(succeeded(summary) == isLowered, "all that is lowered becomes C");
  if (succeeded(summary)) {
    printGeneration(llvm::nulls(), *summary, /*verbose=*/true);
    llvm::nulls() << toJSON(*summary, /*verbose=*/true);
  }
  std::ignore = llvm::sys::fs::remove_directories(folder);
  return isLowered;
}
