//===- Records.h - Constants as the runtime sees them -----------*- C++ -*-===//

#ifndef CRIMP_LIB_FORMAT_WEIGHTS_RECORDS_H
#define CRIMP_LIB_FORMAT_WEIGHTS_RECORDS_H

#include "crimp/Format/Weights/Weights.h"
#include "crimp/Runtime/Manifest.h"
#include "llvm/ADT/StringExtras.h"

namespace crimp {

inline runtime::Bytes toBytes(llvm::ArrayRef<uint8_t> bytes) {
  return {bytes.data(), bytes.size()};
}

inline uint32_t getChecksum(const Weights::Constant &constant) {
  return runtime::getChecksum(toBytes(constant.data),
                              toBytes(constant.ancillary));
}

inline bool isOwnKey(llvm::StringRef key) {
  return key == runtime::kManifestKey || key == runtime::kChecksumsKey ||
         key == runtime::kAncillaryKey;
}

/// Entries and images do not own their bytes, so the context has to.
inline llvm::ArrayRef<uint8_t> keepBytes(mlir::MLIRContext *context,
                                         llvm::StringRef bytes) {
  return llvm::arrayRefFromStringRef(
      mlir::StringAttr::get(context, bytes).getValue());
}

/// Of its elements; null if a layout cannot state their type.
mlir::DictionaryAttr getLayout(const Weights::Constant &constant);

/// The keys of a weights file, each aligned as the loader needs.
llvm::Expected<DataFile> getEntries(const Weights &weights,
                                    mlir::MLIRContext *context);

/// A data file, parted into what a manifest would describe and the rest.
struct PartedData {
  Weights weights;
  DataFile rest;

  static llvm::Expected<PartedData> get(const DataFile &data,
                                        mlir::MLIRContext *context);
  llvm::Expected<DataFile> joinWithManifest(mlir::MLIRContext *context) const;
  llvm::Expected<DataFile> joinDecoded() const;
};

} // namespace crimp

#endif // CRIMP_LIB_FORMAT_WEIGHTS_RECORDS_H
