//===- PassDebugging.h - MLIR's flags for watching passes -------*- C++ -*-===//

#ifndef CRIMP_LIB_TOOL_PASSDEBUGGING_H
#define CRIMP_LIB_TOOL_PASSDEBUGGING_H

#include "crimp/Driver/Internal/PassRunner.h"
#include "mlir/Support/Timing.h"
#include "llvm/ADT/MapVector.h"
#include "llvm/Support/CommandLine.h"

namespace crimp {

/// Applies the flags to every pipeline that runs while it lives, and prints the
/// timing and the statistics of them all when it dies.
class PassDebugging {
public:
  /// Registers MLIR's own flags too.
  struct Flags {
    Flags();

    llvm::cl::opt<bool> verifyEach{
        "verify-each", llvm::cl::desc("Run the verifier after each pass")};
  };

  explicit PassDebugging(const Flags &flags);
  ~PassDebugging();

  /// By pass, and then by what is counted.
  using Statistics = llvm::MapVector<llvm::StringRef,
                                     llvm::MapVector<llvm::StringRef, int64_t>>;

private:
  mlir::LogicalResult run(mlir::PassManager &pm, mlir::ModuleOp module);

  bool verifiesEach;
  std::optional<Statistics> statistics;
  mlir::DefaultTimingManager timing;
  mlir::TimingScope wholeRun;
  unsigned pipelineCount = 0;
  ScopedPassRunner runner;
};

} // namespace crimp

#endif // CRIMP_LIB_TOOL_PASSDEBUGGING_H
