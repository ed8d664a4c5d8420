//===- TflmTimeline.h - Tensor lifetimes as TFLM marks them -----*- C++ -*-===//

#ifndef CRIMP_LIB_DIALECT_TFLITE_IR_TFLMTIMELINE_H
#define CRIMP_LIB_DIALECT_TFLITE_IR_TFLMTIMELINE_H

#include "crimp/Dialect/TFLite/IR/TflmModel.h"

namespace crimp::tfl {

/// Steps through the model from its main subgraph, as if the decodes and slices
/// of `sites` were in it, and lays out the arena.
class TflmModel::Timeline {
public:
  Timeline(const TflmModel &model, llvm::ArrayRef<DecodeSite> sites);

  ArenaLayout finish() &&;

private:
  void visitSubgraph(size_t index);
  void visitStep(const Step &step, size_t subgraph);
  void visitSlices(const Step &step, const DecodeSite &site, size_t subgraph);

  /// The buffer that a decode of `constant` fills.
  size_t addDecoded(ConstantOp constant, int64_t bytes, size_t subgraph);
  size_t addBuffer(int64_t bytes, size_t subgraph);
  size_t addScratch(int64_t bytes) {
    return addBuffer(bytes, added.size() - 1);
  }
  void advance(mlir::Operation *op) { steps.push_back(op); }
  /// Makes the buffer live at the current step.
  void touch(size_t buffer);

  const TflmModel &model;
  llvm::DenseMap<mlir::Operation *, const DecodeSite *> siteAt;
  /// The model's tensors, then the buffers that this walk adds.
  std::vector<ArenaBuffer> buffers;
  /// For each subgraph and then for scratch, the buffers that were added.
  std::vector<std::vector<size_t>> added;
  std::vector<mlir::Operation *> steps = {nullptr};
  /// The decoded tensors and scratch buffers of each step.
  llvm::DenseMap<const Step *, llvm::SmallVector<size_t>> ownBuffers;
  std::vector<unsigned> visits;
  /// Of calls, which must not overflow our own stack.
  unsigned depth = 0;
  int64_t permanentBytes = 0;
  int64_t addedTensors = 0;
};

} // namespace crimp::tfl

#endif // CRIMP_LIB_DIALECT_TFLITE_IR_TFLMTIMELINE_H
