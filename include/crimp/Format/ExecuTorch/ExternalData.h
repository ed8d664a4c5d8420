//===- ExternalData.h - Move bytes into and out of programs -----*- C++ -*-===//

#ifndef CRIMP_FORMAT_EXECUTORCH_EXTERNALDATA_H
#define CRIMP_FORMAT_EXECUTORCH_EXTERNALDATA_H

#include "crimp/Format/NamedData/NamedData.h"
#include "llvm/ADT/StringSet.h"

namespace crimp::et {

/// The entries of the data files that one program is loaded with.
using KeyMap = llvm::StringMap<const DataEntry *>;

llvm::StringSet<> getExternalKeys(mlir::ModuleOp program);

/// Removes the keys of tensors that `program` has no way to read, such as those
/// of another program in a shared file. Returns how many there were.
size_t dropUnreachableKeys(mlir::ModuleOp program, KeyMap &keys);

/// Makes `program` self-contained. Its external tensors get their bytes, and
/// each key that none of them uses becomes its own named data.
llvm::Error foldData(mlir::ModuleOp program, const KeyMap &keys);

/// Gathers the bytes of several programs for one data file.
class SharedData {
public:
  /// Call these for every input before the first `take`. Delegates find their
  /// data by name, so such a key cannot be renamed. One that programs disagree
  /// on stays inside each of them.
  void reserveKeys(mlir::ModuleOp program);
  llvm::Error addKey(const DataEntry &entry);

  /// Moves the program's constants and named data here. The key of a tensor is
  /// renamed if it is taken by other bytes.
  llvm::Error take(mlir::ModuleOp program, const KeyMap &keys);

  DataFile data;

private:
  /// Returns the key that the entry got.
  std::string addTensor(DataEntry entry);

  llvm::StringMap<size_t> indexOf;
  /// The bytes of each key that programs hold; nothing where they disagree.
  llvm::StringMap<std::optional<llvm::ArrayRef<uint8_t>>> reserved;
};

} // namespace crimp::et

#endif // CRIMP_FORMAT_EXECUTORCH_EXTERNALDATA_H
