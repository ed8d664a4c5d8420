//===- PassDebugging.cpp - MLIR's flags for watching passes ---------------===//

#include "PassDebugging.h"

#include "crimp/Dialect/Crimp/IR/Tensors.h"
#include "crimp/Driver/PassPipelines.h"
#include "mlir/IR/AsmState.h"
#include "mlir/Pass/PassInstrumentation.h"
#include "llvm/Support/FormatVariadic.h"

using namespace mlir;
using namespace crimp;

namespace {
/// Counts what each pass adds to a module or takes from it. MLIR's own counters
/// are compiled out of its release builds.
class Counter : public PassInstrumentation {
public:
  explicit Counter(PassDebugging::Statistics &statistics)
      : statistics(statistics) {}

  void runBeforePass(Pass *pass, Operation *op) override { add(pass, op, -1); }
  void runAfterPass(Pass *pass, Operation *op) override { add(pass, op, 1); }
  void runAfterPassFailed(Pass *pass, Operation *op) override {
    add(pass, op, 1);
  }

private:
  void add(Pass *pass, Operation *root, int64_t sign) {
    if (pass->getArgument().empty())
      return;
    auto &counts = statistics[pass->getArgument()];
    counts["runs"] += sign > 0;
    root->walk([&](Operation *op) {
      if (auto buffer = dyn_cast<BufferOp>(op)) {
        counts["buffers"] += sign;
        counts["bytes in buffers"] += sign * int64_t(buffer.getSize());
      } else if (auto constant = dyn_cast<ConstantOp>(op)) {
        counts["constants"] += sign;
        counts["constants with a plan"] += constant.getPlan() ? sign : 0;
      } else if (runsOnDevice(op)) {
        counts[isa<DecodeOp>(op) ? "decodes" : "operators"] += sign;
      }
    });
  }

  PassDebugging::Statistics &statistics;
};
} // namespace

PassDebugging::Flags::Flags() {
  // --mlir-print-ir-after takes the name of a pass.
  registerPassesAndPipelines();
  registerAsmPrinterCLOptions();
  registerPassManagerCLOptions();
  registerDefaultTimingManagerCLOptions();
}

PassDebugging::PassDebugging(const Flags &flags)
    : verifiesEach(flags.verifyEach),
      runner([this](PassManager &pm, ModuleOp module) {
        return run(pm, module);
      }) {
  applyDefaultTimingManagerCLOptions(timing);
  wholeRun = timing.getRootScope();
  // MLIR would print an empty report for each pipeline.
  llvm::cl::Option *counting =
      llvm::cl::getRegisteredOptions().lookup("mlir-pass-statistics");
  if (*static_cast<llvm::cl::opt<bool> *>(counting))
    statistics.emplace();
  counting->reset();
}

LogicalResult PassDebugging::run(PassManager &pm, ModuleOp module) {
  if (failed(applyPassManagerCLOptions(pm)))
    return failure();
  pm.enableVerifier(verifiesEach);
  if (statistics)
    pm.addInstrumentation(std::make_unique<Counter>(*statistics));
  // A timer knows its pass by an address, which a later pipeline may reuse.
  TimingScope scope =
      wholeRun.nest("Pipeline " + std::to_string(++pipelineCount));
  pm.enableTiming(scope);
  return pm.run(module);
}

PassDebugging::~PassDebugging() {
  if (!statistics)
    return;
  raw_ostream &os = llvm::errs();
  std::string rule = "===" + std::string(73, '-') + "===\n";
  os << rule;
  os.indent(25) << "... Pass statistics report ...\n" << rule;
  for (const auto &[pass, counts] : *statistics) {
    os << pass << '\n';
    for (auto [what, change] : counts)
      if (change != 0)
        os << llvm::formatv("  (S) {0,9} {1}\n", change, what);
  }
}
