//===- RowScratch.h - Decoding a few rows of a table ------------*- C++ -*-===//

#ifndef CRIMP_DIALECT_EXECUTORCH_INTERNAL_ROWSCRATCH_H
#define CRIMP_DIALECT_EXECUTORCH_INTERNAL_ROWSCRATCH_H

#include "crimp/Dialect/ExecuTorch/IR/ExecuTorch.h"

namespace crimp::et {

/// The space in which one reader of an embedding table decodes its rows.
struct RowScratch {
  /// Nothing unless `use` reads a table by rows, whose packed form has whole
  /// bytes, and decoding only those takes less space than decoding all.
  static std::optional<RowScratch> get(mlir::OpOperand &use, unsigned width);

  int64_t getBytes() const { return packedBytes + indexBytes + decodedBytes; }

  /// The reader's result.
  Fields result;
  /// Its sizes, with -1 for one that may change.
  llvm::SmallVector<int64_t> shape;
  /// Each is rounded up to the arena's alignment.
  int64_t packedBytes;
  int64_t indexBytes;
  int64_t decodedBytes;
};

} // namespace crimp::et

#endif // CRIMP_DIALECT_EXECUTORCH_INTERNAL_ROWSCRATCH_H
