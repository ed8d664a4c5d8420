//===- Run.h - Do what a command line asks ----------------------*- C++ -*-===//

#ifndef CRIMP_TOOL_RUN_H
#define CRIMP_TOOL_RUN_H

#include "crimp/Tool/Invocation.h"
#include "llvm/Support/JSON.h"
#include "llvm/Support/ThreadPool.h"

namespace crimp {

/// A context, and the threads that it may use.
struct Workspace {
  explicit Workspace(unsigned threads);

  llvm::DefaultThreadPool pool;
  mlir::MLIRContext context;
};

/// Hears all that a command has to say, but for its diagnostics.
struct Listener {
  using Printer = llvm::function_ref<void(llvm::raw_ostream &)>;

  /// Gets the report as JSON, and a way to print it as text.
  std::function<void(const llvm::json::Value &, Printer)> report;
  Progress progress;
  /// As `PackOptions::progress`.
  Progress::Listener writing;
};

mlir::LogicalResult run(mlir::MLIRContext &context, const Invocation &call,
                        const Listener &listener);

/// The same, but gives the status that the tool would exit with.
int runForStatus(mlir::MLIRContext &context, const Invocation &call,
                 const Listener &listener);

/// The whole tool, which takes over the process's streams and signals. Returns
/// the exit status.
int toolMain(int argc, char **argv);

} // namespace crimp

#endif // CRIMP_TOOL_RUN_H
