//===- TFLiteFile.h - Import and export .tflite files -----------*- C++ -*-===//

#ifndef CRIMP_FORMAT_TFLITE_TFLITEFILE_H
#define CRIMP_FORMAT_TFLITE_TFLITEFILE_H

#include "crimp/Format/FlatBuffer/FlatBuffer.h"
#include "crimp/Layout/Image.h"
#include "mlir/IR/BuiltinOps.h"
#include "mlir/IR/OwningOpRef.h"
#include "llvm/Support/MemoryBufferRef.h"

namespace crimp::tfl {

/// Keeps every field, or else emits an error that names what it cannot keep and
/// returns null. The module refers to `file`, which must outlive it. Fills
/// `extents`, if given, with the parts of the FlatBuffer.
mlir::OwningOpRef<mlir::ModuleOp>
importModel(llvm::MemoryBufferRef file, mlir::MLIRContext *context,
            std::vector<Extent> *extents = nullptr);

/// Refuses a module that breaks its target's rules. The image refers to the
/// module's bytes.
mlir::FailureOr<Image> exportModel(mlir::ModuleOp module);

} // namespace crimp::tfl

#endif // CRIMP_FORMAT_TFLITE_TFLITEFILE_H
