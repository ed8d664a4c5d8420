//===- OutputFiles.h - Write files whole or not at all ----------*- C++ -*-===//

#ifndef CRIMP_LAYOUT_OUTPUTFILES_H
#define CRIMP_LAYOUT_OUTPUTFILES_H

#include "llvm/Support/FileSystem.h"

namespace crimp {

/// Files written beside their destinations and renamed once all are complete.
/// Without `commit`, or after a signal, every destination stays as it was.
class OutputFiles {
public:
  OutputFiles() = default;
  OutputFiles(const OutputFiles &) = delete;
  OutputFiles &operator=(const OutputFiles &) = delete;
  ~OutputFiles();

  /// `path` may be "-" or a device, which is written at once.
  llvm::Error add(llvm::StringRef path,
                  llvm::function_ref<void(llvm::raw_ostream &)> write);
  llvm::Error commit();

private:
  struct Pending {
    llvm::sys::fs::TempFile file;
    std::string destination;
  };
  std::vector<Pending> pending;
};

} // namespace crimp

#endif // CRIMP_LAYOUT_OUTPUTFILES_H
