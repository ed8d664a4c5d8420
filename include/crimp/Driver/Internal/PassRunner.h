//===- PassRunner.h - How commands run their passes -------------*- C++ -*-===//

#ifndef CRIMP_DRIVER_INTERNAL_PASSRUNNER_H
#define CRIMP_DRIVER_INTERNAL_PASSRUNNER_H

#include "mlir/IR/BuiltinOps.h"
#include "mlir/Pass/PassManager.h"
#include "llvm/Support/SaveAndRestore.h"

namespace crimp {

mlir::LogicalResult
runPipeline(mlir::ModuleOp module,
            llvm::function_ref<void(mlir::OpPassManager &)> build);

/// While it lives, `runPipeline` on this thread leaves it to `run` to set each
/// pass manager up and to run it. That is how a tool adds instrumentation.
class ScopedPassRunner {
public:
  using Runner =
      std::function<mlir::LogicalResult(mlir::PassManager &, mlir::ModuleOp)>;
  explicit ScopedPassRunner(Runner run);

private:
  llvm::SaveAndRestore<Runner> outer;
};

} // namespace crimp

#endif // CRIMP_DRIVER_INTERNAL_PASSRUNNER_H
