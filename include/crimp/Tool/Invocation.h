//===- Invocation.h - What a command line asks of crimp ---------*- C++ -*-===//

#ifndef CRIMP_TOOL_INVOCATION_H
#define CRIMP_TOOL_INVOCATION_H

#include "crimp/Driver/Commands.h"
#include "crimp/Driver/Generate.h"

namespace crimp {

class Process;

enum class Command : uint8_t {
  Compress,
  Decompress,
  Verify,
  Inspect,
  Diff,
  Pack,
  Generate
};

struct Invocation {
  Command command = Command::Compress;
  /// As many as the command takes.
  std::vector<std::string> inputs;
  std::string output;
  std::string html;
  bool json = false;
  bool verbose = false;
  /// 0 for one on each core.
  unsigned threads = 0;
  std::vector<std::string> dataFiles;
  CompressOptions compress;
  PackOptions pack;
  ComparisonOptions comparison;
  /// Under this, a comparison fails.
  double minAgreement = 0;
  /// Empty for the host.
  std::string device = {};
  GenerateOptions generate = {};

  /// The paths of all that it writes. Some may be empty.
  std::vector<std::string> getOutputs() const;
};

/// Prints what is wrong, and returns nothing, if the usage is wrong.
std::optional<Invocation> parseFlags(Process &process);

/// The same for a library, which parses many times and must not exit. This
/// unregisters all of LLVM's options, even --help, and is not thread-safe.
std::optional<Invocation> parseLibraryFlags(llvm::ArrayRef<const char *> args,
                                            llvm::raw_ostream &errors);

} // namespace crimp

#endif // CRIMP_TOOL_INVOCATION_H
