//===- TosaFile.h - Reading and writing files of TOSA IR --------*- C++ -*-===//

#ifndef CRIMP_FORMAT_TOSA_TOSAFILE_H
#define CRIMP_FORMAT_TOSA_TOSAFILE_H

#include "crimp/Layout/Image.h"
#include "mlir/IR/BuiltinOps.h"
#include "mlir/IR/OwningOpRef.h"
#include "llvm/Support/MemoryBuffer.h"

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

/// Text that ends in a zero, or bytecode that is aligned as its resources are.
std::unique_ptr<llvm::MemoryBuffer> copyForParser(llvm::MemoryBufferRef file);

/// Follows the errors of a file that failed to parse or to verify, if it seems
/// to be TOSA of an older or a newer version.
void explainOtherSyntax(llvm::MemoryBufferRef file, mlir::MLIRContext *context);

/// The same for newer text, and returns whether it is. Such text never parses,
/// so this may follow any failure.
bool explainNewerSyntax(llvm::MemoryBufferRef file, mlir::MLIRContext *context);

/// For parsers that verify at once, and so abort on a zero point or a shift in
/// a resource: gives `file` with those as `dense`. Text keeps its lines and
/// comments, and what does not parse stays as it is. `context` must hold no
/// resources yet.
mlir::FailureOr<std::string> inlineScalarResources(llvm::MemoryBufferRef file,
                                                   mlir::MLIRContext *context);

} // namespace crimp

#endif // CRIMP_FORMAT_TOSA_TOSAFILE_H
