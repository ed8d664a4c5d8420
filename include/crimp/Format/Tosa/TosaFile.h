//===- TosaFile.h - Reading and writing files of TOSA IR --------*- C++ -*-===//

#ifndef CRIMP_FORMAT_TOSA_TOSAFILE_H
#define CRIMP_FORMAT_TOSA_TOSAFILE_H

#include "crimp/Layout/Image.h"
#include "mlir/IR/BuiltinOps.h"
#include "mlir/IR/OwningOpRef.h"
#include "llvm/Support/MemoryBufferRef.h"

namespace crimp {

/// Parses and verifies text or bytecode, compressed or not; null after an
/// error. The module does not refer to `file`. Registers the dialects, and lets
/// `context` hold unregistered ones, for the attributes of other tools.
mlir::OwningOpRef<mlir::ModuleOp> importTosa(llvm::MemoryBufferRef file,
                                             mlir::MLIRContext *context);

enum class IREncoding : uint8_t { Text, Bytecode };

/// Keeps the locations that the imported file stated, but not positions in that
/// file itself.
mlir::FailureOr<Image> exportTosa(mlir::ModuleOp module, IREncoding encoding);

/// Compares operators, attributes, types and the values of constants, and names
/// the first difference. Both modules must share a context, and have been
/// through `buildTosaConversion`.
llvm::Error checkTosaEquivalent(mlir::ModuleOp a, mlir::ModuleOp b);

/// Parses text or bytecode of any dialect that `context` knows. Fails if the
/// file is past a limit, and gives null after a syntax error.
mlir::FailureOr<mlir::OwningOpRef<mlir::ModuleOp>>
parseUnverified(llvm::MemoryBufferRef file, mlir::MLIRContext *context);

} // namespace crimp

#endif // CRIMP_FORMAT_TOSA_TOSAFILE_H
