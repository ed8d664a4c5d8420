//===- OutputFiles.h - Write files whole or not at all ----------*- C++ -*-===//

#ifndef CRIMP_LAYOUT_OUTPUTFILES_H
#define CRIMP_LAYOUT_OUTPUTFILES_H

#include "llvm/Support/FileSystem.h"

#include <deque>

namespace crimp {

/// The same for all spellings of one path, whether or not the file exists.
std::string getCanonicalPath(llvm::StringRef path);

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

  /// Adds and commits a single file.
  static llvm::Error
  writeOne(llvm::StringRef path,
           llvm::function_ref<void(llvm::raw_ostream &)> write);

private:
  struct Pending {
    std::string temporary;
    std::string destination;
  };
  std::deque<Pending> pending;
};

} // namespace crimp

#endif // CRIMP_LAYOUT_OUTPUTFILES_H
