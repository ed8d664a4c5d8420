//===- ExportSubgraph.h - From a function to a subgraph ---------*- C++ -*-===//

#ifndef CRIMP_LIB_FORMAT_TFLITE_EXPORTSUBGRAPH_H
#define CRIMP_LIB_FORMAT_TFLITE_EXPORTSUBGRAPH_H

#include "Schema.h"

namespace crimp::tfl {

/// What the subgraphs of one model share.
struct ExportContext {
  /// By symbol reference.
  llvm::DenseMap<mlir::Attribute, int64_t> bufferIndices;
  /// Grows as new kinds of operator are met.
  llvm::SmallVector<mlir::Attribute> operatorCodes;
  /// Grows by one for each tensor.
  std::vector<int32_t> offlineOffsets;
  /// Stores bytes after the FlatBuffer, and gives their offset in the file.
  llvm::function_ref<int64_t(llvm::ArrayRef<uint8_t>)> placeOutside;

  llvm::Expected<int64_t> getBufferIndex(mlir::Attribute symbol) const {
    auto found = bufferIndices.find(symbol);
    if (found == bufferIndices.end())
      return makeError("a 'buffer' field does not name a crimp.buffer");
    return found->second;
  }
};

/// `named` are the tensor indices that signatures refer to.
llvm::Expected<mlir::DictionaryAttr>
exportSubgraph(mlir::func::FuncOp function, ExportContext &model,
               llvm::ArrayRef<int64_t> named);

} // namespace crimp::tfl

#endif // CRIMP_LIB_FORMAT_TFLITE_EXPORTSUBGRAPH_H
