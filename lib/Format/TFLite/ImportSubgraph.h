//===- ImportSubgraph.h - From a subgraph to a function ---------*- C++ -*-===//

#ifndef CRIMP_LIB_FORMAT_TFLITE_IMPORTSUBGRAPH_H
#define CRIMP_LIB_FORMAT_TFLITE_IMPORTSUBGRAPH_H

#include "Schema.h"
#include "mlir/IR/Builders.h"

namespace crimp::tfl {

/// What the subgraphs of one model share.
struct ImportContext {
  mlir::Location loc;
  std::vector<BufferOp> buffers;
  std::vector<OperatorKind> kinds;
  /// The offline plan's offsets for the tensors that are still to be imported.
  llvm::ArrayRef<int32_t> offlineOffsets;
  /// Gives the bytes at an offset of the file.
  llvm::function_ref<llvm::Expected<mlir::ElementsAttr>(uint64_t, uint64_t)>
      readOutside;
};

llvm::Error importSubgraph(mlir::OpBuilder &builder, ImportContext &model,
                           Fields subgraph, size_t index);

} // namespace crimp::tfl

#endif // CRIMP_LIB_FORMAT_TFLITE_IMPORTSUBGRAPH_H
