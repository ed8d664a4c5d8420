//===- Process.h - What all the tools do alike ------------------*- C++ -*-===//

#ifndef CRIMP_TOOL_PROCESS_H
#define CRIMP_TOOL_PROCESS_H

#include "llvm/Support/CommandLine.h"
#include "llvm/Support/Error.h"
#include "llvm/Support/InitLLVM.h"

namespace crimp {

/// Exit statuses.
constexpr int kFailure = 1;
constexpr int kWrongUsage = 2;

/// Takes over the process's signals and streams. A failed write is then an
/// error rather than a crash, and a reader of the report may leave early.
class Process {
public:
  Process(llvm::StringLiteral tool, int &argc, char **&argv);

  /// Prints what is wrong, if anything. --help lists only the options in
  /// `ours`, and --help-hidden the rest.
  bool parseFlags(llvm::cl::OptionCategory &ours, llvm::StringRef overview);

  /// Prints `error`, and returns `status`; or returns 0 if there is none.
  int report(llvm::Error error, int status = kFailure) const;

private:
  llvm::SmallVector<const char *> args;
  std::optional<llvm::InitLLVM> init;
};

/// Parses into the registered options, and prints what is wrong.
bool parseCommandLine(llvm::ArrayRef<const char *> args,
                      llvm::StringRef overview, llvm::raw_ostream &errors);

/// Refuses to give standard input or output to more than one file.
llvm::Error checkStreams(llvm::ArrayRef<std::string> inputs,
                         llvm::ArrayRef<std::string> outputs);

/// Standard output, unless one of `outputs` takes it.
llvm::raw_ostream &getReportStream(llvm::ArrayRef<std::string> outputs);

} // namespace crimp

#endif // CRIMP_TOOL_PROCESS_H
