//===- ExecuTorchFile.h - Import and export .pte and .ptd -------*- C++ -*-===//

#ifndef CRIMP_FORMAT_EXECUTORCH_EXECUTORCHFILE_H
#define CRIMP_FORMAT_EXECUTORCH_EXECUTORCHFILE_H

#include "crimp/Format/NamedData/NamedData.h"

namespace crimp::et {

/// The module refers to `file`, which must outlive it, and has the alignments
/// that the file's offsets show. Null after an error.
mlir::OwningOpRef<mlir::ModuleOp>
importProgram(llvm::MemoryBufferRef file, mlir::MLIRContext *context,
              std::vector<Extent> *extents = nullptr);

/// Every alignment holds as an offset in the file. The image refers to the
/// module's bytes.
mlir::FailureOr<Image> exportProgram(mlir::ModuleOp module);

/// For .ptd files.
const DataSerializer &getFlatTensorSerializer();

} // namespace crimp::et

#endif // CRIMP_FORMAT_EXECUTORCH_EXECUTORCHFILE_H
