//===- ModelReaders.h - What the readers that need MLIR share ---*- C++ -*-===//

#ifndef CRIMP_TEST_FUZZ_MODELREADERS_H
#define CRIMP_TEST_FUZZ_MODELREADERS_H

#include "Readers.h"
#include "mlir/IR/MLIRContext.h"

namespace crimp::fuzz {

/// Formats each diagnostic, and drops it.
struct QuietContext : mlir::MLIRContext {
  QuietContext();
};

/// A file for the commands, which take paths.
class MemoryFile {
public:
  explicit MemoryFile(llvm::StringRef bytes = "");
  MemoryFile(const MemoryFile &) = delete;
  ~MemoryFile();

  std::string getPath() const {
    return "/dev/fd/" + std::to_string(descriptor);
  }
  std::string read() const;

private:
  int descriptor;
};

/// Imports a file of the format with that extension, and runs the commands.
bool readAs(llvm::StringRef extension, llvm::StringRef bytes);

bool readBlockFile(llvm::StringRef bytes);
bool readCArray(llvm::StringRef bytes);
bool generateC(llvm::StringRef bytes);
std::vector<uint8_t> mutateModel(llvm::StringRef bytes, unsigned seed);
bool readXnnpackGraph(llvm::StringRef blob);
std::vector<uint8_t> mutateXnnpackGraph(llvm::StringRef blob, unsigned seed);

} // namespace crimp::fuzz

#endif // CRIMP_TEST_FUZZ_MODELREADERS_H
