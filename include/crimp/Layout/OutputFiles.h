//===- OutputFiles.h - Write files whole or not at all ----------*- C++ -*-===//

#ifndef CRIMP_LAYOUT_OUTPUTFILES_H
#define CRIMP_LAYOUT_OUTPUTFILES_H

#include "llvm/Support/FileSystem.h"

#include <vector>

namespace crimp {

/// The same for all spellings of one path, whether or not the file exists.
std::string getCanonicalPath(llvm::StringRef path);

/// Whether `path` is "-", or another name for standard output.
bool isStandardOutput(llvm::StringRef path);

/// Files written beside their destinations and renamed once all are complete.
/// After an error or an interrupt, or without `commit`, every destination stays
/// as it was. An interrupt during `commit` waits for it to finish.
class OutputFiles {
public:
  OutputFiles() = default;
  OutputFiles(const OutputFiles &) = delete;
  OutputFiles &operator=(const OutputFiles &) = delete;
  ~OutputFiles();

  /// Lets files be added to a folder that does not exist until `commit`.
  void addFolder(llvm::StringRef path);
  /// `path` may be "-", a device or /dev/fd/N, which is written at once.
  llvm::Error add(llvm::StringRef path,
                  llvm::function_ref<void(llvm::raw_ostream &)> write);
  /// The file that `commit` will rename to `path`; empty if there is none.
  llvm::StringRef findTemporary(llvm::StringRef path) const;
  llvm::Error commit();

  /// Adds and commits a single file.
  static llvm::Error
  writeOne(llvm::StringRef path,
           llvm::function_ref<void(llvm::raw_ostream &)> write);

private:
  bool isNewFolder(llvm::StringRef path) const;

  struct Pending {
    std::string temporary;
    std::string destination;
  };
  std::vector<Pending> pending;
  /// Each comes after its parent.
  std::vector<std::string> newFolders;
};

} // namespace crimp

#endif // CRIMP_LAYOUT_OUTPUTFILES_H
