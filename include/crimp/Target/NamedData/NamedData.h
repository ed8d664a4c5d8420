//===- NamedData.h - Files of bytes under keys ------------------*- C++ -*-===//

#ifndef CRIMP_TARGET_NAMEDDATA_NAMEDDATA_H
#define CRIMP_TARGET_NAMEDDATA_NAMEDDATA_H

#include "crimp/Layout/Image.h"
#include "crimp/Target/FlatBuffer/FlatBuffer.h"
#include "mlir/IR/BuiltinOps.h"
#include "mlir/IR/OwningOpRef.h"
#include "llvm/Support/MemoryBufferRef.h"

namespace crimp {

struct DataEntry {
  std::string key;
  /// Entries that refer to the very same bytes share them where they can.
  llvm::ArrayRef<uint8_t> bytes;
  uint64_t alignment = 1;
  /// As on `crimp.named_data`; null for bytes that are no tensor.
  mlir::DictionaryAttr layout;
};

struct DataFile {
  std::vector<DataEntry> entries;
  uint64_t segmentAlignment = 128;
  /// The container's own notes, from string to string; may be null.
  mlir::DictionaryAttr notes;
};

/// One container format. Implement this to add another.
class DataSerializer {
public:
  virtual ~DataSerializer() = default;

  /// Fills `extents` with what is not the entries' bytes.
  virtual llvm::Expected<DataFile> read(llvm::ArrayRef<uint8_t> file,
                                        mlir::MLIRContext *context,
                                        std::vector<Extent> &extents) const = 0;
  virtual llvm::Expected<Image> write(const DataFile &data,
                                      mlir::Location loc) const = 0;
};

const DataSerializer &getSafetensorsSerializer();

/// The named data of a module, to which the result refers.
DataFile getNamedData(mlir::ModuleOp module);
/// Adds a `crimp.named_data` for each entry, and buffers that refer to the
/// bytes.
void addNamedData(mlir::ModuleOp module, llvm::ArrayRef<DataEntry> entries);
mlir::OwningOpRef<mlir::ModuleOp> createDataModule(mlir::Location loc,
                                                   const DataFile &data);

/// The module refers to `file`, which must outlive it. Null after an error.
mlir::OwningOpRef<mlir::ModuleOp>
importData(const DataSerializer &serializer, llvm::MemoryBufferRef file,
           mlir::MLIRContext *context, std::vector<Extent> *extents = nullptr);
mlir::FailureOr<Image> exportData(const DataSerializer &serializer,
                                  mlir::ModuleOp module);

} // namespace crimp

#endif // CRIMP_TARGET_NAMEDDATA_NAMEDDATA_H
