//===- KernelCall.h - An operator as its kernel meets it --------*- C++ -*-===//
//
// Operators are not verified, so all of this tolerates a missing operand.
//
//===----------------------------------------------------------------------===//

#ifndef CRIMP_LIB_DIALECT_TFLITE_IR_KERNELCALL_H
#define CRIMP_LIB_DIALECT_TFLITE_IR_KERNELCALL_H

#include "crimp/Dialect/TFLite/IR/TFLite.h"

namespace crimp::tfl {

using Tensor = mlir::TypedValue<mlir::RankedTensorType>;

/// Stands for a size that overflows, which must count as more than any budget.
constexpr int64_t kTooManyBytes = int64_t{1} << 40;

inline int64_t alignInArena(int64_t bytes) { return (bytes + 15) & -16; }

/// A tensor's bytes in the arena; 0 if its size is unknown.
int64_t getArenaBytes(mlir::Value tensor);

/// 0 if the size is unknown.
int64_t getCount(Tensor tensor);
int64_t getRank(Tensor tensor);
/// A negative axis counts from the end. 1 if there is no such axis.
int64_t getDim(Tensor tensor, int64_t axis);
bool isInteger(Tensor tensor, unsigned width);
int64_t countScales(mlir::Value tensor);

/// An operator as it stands, or as a plan would leave it.
struct KernelCall {
  /// Takes every decode before `op` as undone.
  static KernelCall getPlain(OperatorOp op) { return {op}; }
  static KernelCall getActual(OperatorOp op);

  void markDecoded(mlir::Value operand);
  bool isDecoded(unsigned position) const { return (decoded >> position) & 1; }
  /// Whether Prepare can read the operand. One that is absent counts.
  bool isConstant(unsigned position) const;
  KernelCall withChannels(int64_t count) const { return {op, decoded, count}; }
  /// `own` is what the operator's weights say.
  int64_t getChannels(int64_t own) const { return channels ? channels : own; }

  mutable OperatorOp op;
  /// A bit for each of the first operands.
  uint32_t decoded = 0;
  /// Unless it is 0, the output channels of a FULLY_CONNECTED or CONV_2D.
  int64_t channels = 0;
};

} // namespace crimp::tfl

#endif // CRIMP_LIB_DIALECT_TFLITE_IR_KERNELCALL_H
