//===- ScratchFile.h - A file for another program to use --------*- C++ -*-===//

#ifndef CRIMP_HOST_SCRATCHFILE_H
#define CRIMP_HOST_SCRATCHFILE_H

#include "llvm/Support/FileSystem.h"
#include "llvm/Support/MemoryBuffer.h"

namespace crimp {

/// It is gone afterwards, even after a signal.
class ScratchFile {
public:
  ScratchFile() = default;
  ScratchFile(const ScratchFile &) = delete;
  ~ScratchFile();

  llvm::Error
  create(llvm::function_ref<void(llvm::raw_ostream &)> write = nullptr);
  llvm::StringRef getPath() const { return file->TmpName; }
  llvm::Expected<std::unique_ptr<llvm::MemoryBuffer>> read() const;

private:
  std::optional<llvm::sys::fs::TempFile> file;
};

} // namespace crimp

#endif // CRIMP_HOST_SCRATCHFILE_H
