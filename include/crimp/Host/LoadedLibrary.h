//===- LoadedLibrary.h - A shared library with its weights ------*- C++ -*-===//

#ifndef CRIMP_HOST_LOADEDLIBRARY_H
#define CRIMP_HOST_LOADEDLIBRARY_H

#include "crimp/Host/Npy.h"
#include "crimp/Runtime/Runtime.h"
#include "llvm/Support/MemoryBuffer.h"

namespace crimp {

/// Zeros, aligned as the runtime wants them.
class AlignedBytes {
public:
  explicit AlignedBytes(size_t size = 0)
      : blocks((size / CRIMP_ALIGNMENT) + 1), bytes(size) {}

  uint8_t *data() { return blocks.front().bytes; }
  size_t size() const { return bytes; }

private:
  struct alignas(CRIMP_ALIGNMENT) Block {
    uint8_t bytes[CRIMP_ALIGNMENT];
  };
  std::vector<Block> blocks;
  size_t bytes;
};

ArrayType getArrayType(const CrimpPort &port);

/// Errors name the file that they are about.
class LoadedLibrary {
public:
  /// `weightsPath` is empty for weights that are linked in.
  static llvm::Expected<LoadedLibrary> open(llvm::StringRef path,
                                            llvm::StringRef weightsPath);

  llvm::ArrayRef<CrimpFunctionInfo> getFunctions() const {
    return {library->functions, library->functionCount};
  }
  /// An empty name means the only function, or else `main`.
  llvm::Expected<const CrimpFunction *> lookUp(llvm::StringRef name);

private:
  llvm::Error describe(CrimpStatus status, const CrimpError &error) const;

  std::string path;
  std::string weightsPath;
  std::shared_ptr<void> handle;
  const CrimpLibrary *library = nullptr;
  std::unique_ptr<llvm::MemoryBuffer> weights;
  AlignedBytes state;
  CrimpLoader *loader = nullptr;
};

} // namespace crimp

#endif // CRIMP_HOST_LOADEDLIBRARY_H
