//===- Convert.h - Weights files among other data files ---------*- C++ -*-===//
//
// A file lists functions either in `DataFile::functions` or in a manifest. The
// results here refer to the inputs' bytes and to the context.
//
//===----------------------------------------------------------------------===//

#ifndef CRIMP_FORMAT_WEIGHTS_CONVERT_H
#define CRIMP_FORMAT_WEIGHTS_CONVERT_H

#include "crimp/Format/NamedData/NamedData.h"

namespace crimp {

/// Whether `data` lists functions in a manifest.
bool isWeightsFile(const DataFile &data);

/// Turns a weights file into plain entries and `functions`, after checking
/// every checksum. Any other file comes back as it is.
llvm::Expected<DataFile> decodeWeights(const DataFile &data,
                                       mlir::MLIRContext *context);

/// Turns `functions` into a manifest, and aligns a weights file as the loader
/// needs. Any other file comes back as it is.
llvm::Expected<DataFile> encodeManifest(const DataFile &data,
                                        mlir::MLIRContext *context);

struct LocatedData {
  mlir::Location loc;
  const DataFile *data;
};

/// One file with the keys and functions of all `inputs`, which must not be
/// empty. Each function keeps its fingerprint. A constant that a function lists
/// is renamed, with a warning, if its name is taken by other data.
mlir::FailureOr<DataFile> mergeData(llvm::ArrayRef<LocatedData> inputs);

} // namespace crimp

#endif // CRIMP_FORMAT_WEIGHTS_CONVERT_H
