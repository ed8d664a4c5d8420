//===- Layer.h - What a model computes --------------------------*- C++ -*-===//

#ifndef CRIMP_DIALECT_LAYER_INTERNAL_LAYER_H
#define CRIMP_DIALECT_LAYER_INTERNAL_LAYER_H

#include "crimp/Dialect/Crimp/IR/Tensors.h"
#include "mlir/IR/TypeUtilities.h"
#include "mlir/Interfaces/InferTypeOpInterface.h"
#include "llvm/ADT/MapVector.h"

#include <cfloat>

#include "crimp/Dialect/Layer/Internal/LayerDialect.h.inc"
#include "crimp/Dialect/Layer/Internal/LayerEnums.h.inc"

#define GET_ATTRDEF_CLASSES
#include "crimp/Dialect/Layer/Internal/LayerAttrs.h.inc"

#include "crimp/Dialect/Layer/Internal/LayerInterfaces.h.inc"

#define GET_OP_CLASSES
#include "crimp/Dialect/Layer/Internal/LayerOps.h.inc"

namespace crimp::layer {

constexpr llvm::StringLiteral kPortAttr = "layer.port";
constexpr llvm::StringLiteral kStageAttr = "layer.stage";
constexpr llvm::StringLiteral kOffsetAttr = "layer.offset";
constexpr llvm::StringLiteral kScratchAttr = "layer.scratch";
constexpr llvm::StringLiteral kInputOffsetsAttr = "layer.input_offsets";
constexpr llvm::StringLiteral kArenaAttr = "layer.arena_bytes";
constexpr llvm::StringLiteral kBindsWeightsAttr = "layer.binds_weights";

/// The kernels count an image's sides, channels and taps in 16 bits, and the
/// rows of a whole batch too.
constexpr int64_t kLargestSide = UINT16_MAX;
/// So that the kernels' offsets fit 31 bits.
constexpr int64_t kLargestTensorBytes = int64_t{1} << 28;
/// Of the cell of an LSTM. Beyond these, its tanh would overflow.
constexpr int kLeastCellExponent = -30;
constexpr int kLargestCellExponent = 1;
/// Of a scale for a sum of 64 bits.
constexpr int kLargestLongShift = 7;
/// The bits that the kernels keep of an int64 bias.
constexpr unsigned kLongBiasBits = 56;
/// Of each of the two tables of an int16 softmax.
constexpr size_t kSoftmax16Points = 513;

using Limits = std::array<float, 2>;
constexpr Limits kNoLimits = {-FLT_MAX, FLT_MAX};

/// Of `layer.add_linear`.
constexpr int kLinearFractionBits = 22;

/// a * b / 2^31, with halves rounded up.
inline int32_t multiplyHigh(int32_t a, int32_t b) {
  return int32_t(
      std::min<int64_t>(((int64_t{a} * b) + (1 << 30)) >> 31, INT32_MAX));
}

/// value / 2^shift, with halves rounded away from zero.
inline int32_t shiftRight(int32_t value, int shift) {
  int64_t size =
      (std::abs(int64_t{value}) + (int64_t{1} << shift >> 1)) >> shift;
  return int32_t(value < 0 ? -size : size);
}

/// Applies a scale. A left shift wraps around.
inline int32_t rescale(int32_t value, int32_t multiplier, int shift) {
  return shift >= 0
             ? multiplyHigh(int32_t(uint32_t(value) << shift), multiplier)
             : shiftRight(multiplyHigh(value, multiplier), -shift);
}

inline llvm::ArrayRef<int64_t> getShape(mlir::Value tensor) {
  return llvm::cast<mlir::RankedTensorType>(tensor.getType()).getShape();
}
inline int64_t getBytes(mlir::Value tensor) {
  return getByteSize(tensor.getType()).value_or(0);
}
inline int64_t getElementCount(mlir::Value tensor) {
  return llvm::product_of(getShape(tensor));
}
inline int64_t getElementBytes(mlir::Value tensor) {
  return (mlir::getElementTypeOrSelf(tensor).getIntOrFloatBitWidth() + 7) / 8;
}
inline bool holdsFloats(mlir::Value tensor) {
  return mlir::getElementTypeOrSelf(tensor).isF32();
}
inline bool holdsIntegers(mlir::Value tensor, unsigned bits) {
  return mlir::getElementTypeOrSelf(tensor).isSignlessInteger(bits);
}
/// In elements, for row-major order.
llvm::SmallVector<int64_t> getStrides(llvm::ArrayRef<int64_t> shape);
/// Those that repeat a tensor of shape `own` along `rank` axes.
llvm::SmallVector<int64_t> getBroadcastStrides(llvm::ArrayRef<int64_t> own,
                                               size_t rank);

/// An axis along which two tensors are walked together.
struct Stride {
  int64_t size;
  int64_t first;
  int64_t second;
};
/// The fewest axes that make the same walk, from the innermost. That one has
/// adjacent elements in both tensors, if need be by having only one.
llvm::SmallVector<Stride> mergeAxes(llvm::ArrayRef<int64_t> sizes,
                                    llvm::ArrayRef<int64_t> first,
                                    llvm::ArrayRef<int64_t> second);

/// The merged axes along which `op` walks its two operands, without the `outer`
/// ones of its result. With `limits`, the innermost may repeat an element.
llvm::SmallVector<Stride> getPairing(BinaryOp op, size_t outer = 0);

/// The value whose memory `tensor` has: itself, unless it is a reshape.
mlir::Value getStorage(mlir::Value tensor);
/// Whether `op` has a place in the schedule, and a result in the arena.
bool isStep(mlir::Operation *op);
/// How often `step` is taken to run, for the loops around it.
double countRounds(mlir::Operation *step);
/// Those of `model`, with the ones in branches and loops, in order.
template <typename Op>
llvm::SmallVector<Op> collect(mlir::func::FuncOp model) {
  llvm::SmallVector<Op> ops;
  model.walk([&](Op op) { ops.push_back(op); });
  return ops;
}
/// The operands of a step, but for its weights and its state.
mlir::OperandRange getActivations(mlir::Operation *step);

/// Where each state of `model` lies, and their bytes together.
struct StateLayout {
  explicit StateLayout(mlir::func::FuncOp model);

  /// For the address of a weights file, on any processor.
  static constexpr int64_t kAddressBytes = 8;

  llvm::MapVector<mlir::Value, int64_t> offsets;
  int64_t bytes = 0;
};

/// The model's function. Null, after an error, unless there is exactly one.
mlir::func::FuncOp requireModel(mlir::ModuleOp module);

} // namespace crimp::layer

#endif // CRIMP_DIALECT_LAYER_INTERNAL_LAYER_H
