//===- BlockFiles.h - Lossless compression of data files --------*- C++ -*-===//
//
// The files are mapped and handled a few blocks at a time, on all threads.
//
//===----------------------------------------------------------------------===//

#ifndef CRIMP_LIB_DRIVER_COMMANDS_BLOCKFILES_H
#define CRIMP_LIB_DRIVER_COMMANDS_BLOCKFILES_H

#include "Model/Model.h"
#include "crimp/Driver/Commands.h"

namespace crimp {

mlir::FailureOr<CompressionSummary> compressToBlocks(const Model &input,
                                                     CompressOptions options);

/// Nothing is read from "-", and the result is then false.
bool isBlockFile(llvm::StringRef path);
mlir::LogicalResult decompressBlockFile(mlir::MLIRContext &context,
                                        llvm::MemoryBufferRef file,
                                        llvm::StringRef output);
/// Succeeds if the block file at `path` holds the bytes of `original`.
mlir::LogicalResult verifyBlockFile(mlir::MLIRContext &context,
                                    llvm::StringRef path,
                                    llvm::StringRef original);

} // namespace crimp

#endif // CRIMP_LIB_DRIVER_COMMANDS_BLOCKFILES_H
