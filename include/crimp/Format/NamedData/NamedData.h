//===- NamedData.h - Files of bytes under keys ------------------*- C++ -*-===//

#ifndef CRIMP_FORMAT_NAMEDDATA_NAMEDDATA_H
#define CRIMP_FORMAT_NAMEDDATA_NAMEDDATA_H

#include "crimp/Format/FlatBuffer/FlatBuffer.h"
#include "crimp/Layout/Image.h"
#include "mlir/IR/BuiltinOps.h"
#include "mlir/IR/BuiltinTypes.h"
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

struct DataFunction {
  std::string name;
  /// The entries that it needs, in order.
  std::vector<std::string> keys;
};

struct DataFile {
  std::vector<DataEntry> entries;
  uint64_t segmentAlignment = 128;
  /// The container's own notes, from string to string; may be null.
  mlir::DictionaryAttr notes;
  /// Absent unless the container lists functions beside its entries.
  std::optional<std::vector<DataFunction>> functions = std::nullopt;

  llvm::ArrayRef<DataFunction> getFunctions() const {
    return functions ? llvm::ArrayRef(*functions)
                     : llvm::ArrayRef<DataFunction>();
  }
};

/// The row-major layout of `type`; null if a layout cannot state it.
mlir::DictionaryAttr makeLayout(mlir::RankedTensorType type);
/// The type of an entry that is exactly a row-major tensor. Bytes without a
/// layout count as a vector of `ui8`.
llvm::Expected<mlir::RankedTensorType> getDenseType(const DataEntry &entry,
                                                    mlir::MLIRContext *context);

/// Compares keys, bytes, and the layouts and functions that both state. A key
/// may be missing if functions get its value under another. `warn` hears of
/// what was overlooked.
llvm::Error
checkSameData(const DataFile &a, const DataFile &b,
              llvm::function_ref<void(const llvm::Twine &)> warn = nullptr);

/// Whether a container that shares no bytes between keys stays within limits.
llvm::Error checkCopies(const DataFile &data);

/// The `table` of an extent for bytes after all that a container lists.
constexpr llvm::StringLiteral kTrailingBytes = "trailing bytes";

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
/// Refuses a module that holds more than data, or whose data is unsound.
mlir::FailureOr<DataFile> getCheckedData(mlir::ModuleOp module);

} // namespace crimp

#endif // CRIMP_FORMAT_NAMEDDATA_NAMEDDATA_H
