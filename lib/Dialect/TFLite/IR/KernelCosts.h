//===- KernelCosts.h - What one TFLM kernel takes ---------------*- C++ -*-===//
//
// Sizes are those of the reference kernels on a 64-bit host. Times are rough
// nanoseconds on x86; only their ratios are ever shown.
//
//===----------------------------------------------------------------------===//

#ifndef CRIMP_LIB_DIALECT_TFLITE_IR_KERNELCOSTS_H
#define CRIMP_LIB_DIALECT_TFLITE_IR_KERNELCOSTS_H

#include "crimp/Dialect/TFLite/IR/TFLite.h"

namespace crimp::tfl {

constexpr int64_t kNodeBytes = 64;
constexpr int64_t kTensorBytes = 24;
constexpr int64_t kScratchHandleBytes = 8;
constexpr double kCallNanoseconds = 50;

inline int64_t alignInArena(int64_t bytes) { return (bytes + 15) & -16; }

/// A tensor's bytes in the arena; 0 if its size is unknown.
int64_t getArenaBytes(mlir::Value tensor);

/// The permanent bytes of an operator, its node included.
struct KernelBytes {
  int64_t fixed = 0;
  /// The output channels that have a multiplier and a shift of their own.
  int64_t channels = 0;

  int64_t getTotal() const { return fixed + (2 * alignInArena(4 * channels)); }
  /// Of a slice of the operator that has `outputs` channels.
  int64_t getSlice(int64_t outputs) const {
    return KernelBytes{fixed, channels == 0 ? 0 : outputs}.getTotal();
  }
};

KernelBytes getPermanentBytes(OperatorOp op);
int64_t
getDecodePermanentBytes(llvm::ArrayRef<std::pair<Codec, ChannelsAttr>> results);
int64_t getConcatenationPermanentBytes();

/// The scratch buffers that the kernel asks for, in order.
llvm::SmallVector<int64_t, 2> getScratchBytes(OperatorOp op);

double getNanoseconds(OperatorOp op);
/// What a LUT takes beyond the target's `lut_ps`, which is that of the kernel's
/// unrolled paths.
double getSlowLutNanoseconds(mlir::RankedTensorType type, ChannelsAttr channels,
                             unsigned width);

} // namespace crimp::tfl

#endif // CRIMP_LIB_DIALECT_TFLITE_IR_KERNELCOSTS_H
