//===- Batch.h - The .npy files of a run ------------------------*- C++ -*-===//

#ifndef CRIMP_TOOLS_CRIMP_RUN_BATCH_H
#define CRIMP_TOOLS_CRIMP_RUN_BATCH_H

#include "crimp/Host/Npy.h"

namespace crimp {

struct NamedType {
  std::string name;
  ArrayType type;
};

/// The inputs of any number of calls, and room for their outputs.
class Batch {
public:
  /// A file is given as a path, or as a port's name, `=` and a path.
  static llvm::Expected<Batch> read(llvm::ArrayRef<std::string> inputFiles,
                                    llvm::ArrayRef<NamedType> inputs,
                                    llvm::ArrayRef<NamedType> outputs,
                                    llvm::ArrayRef<std::string> outputFiles);

  int64_t size() const { return count; }
  llvm::ArrayRef<uint8_t> getInput(size_t port, int64_t call) const;
  llvm::MutableArrayRef<uint8_t> getOutput(size_t port, int64_t call);

  /// Prints the outputs if there are no files for them.
  llvm::Error write() const;

private:
  int64_t count = 1;
  std::vector<Array> inputs;
  std::vector<Array> outputs;
  std::vector<size_t> inputBytes;
  std::vector<NamedType> outputPorts;
  std::vector<std::string> outputPaths;
};

} // namespace crimp

#endif // CRIMP_TOOLS_CRIMP_RUN_BATCH_H
