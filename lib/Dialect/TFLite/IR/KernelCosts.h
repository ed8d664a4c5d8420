//===- KernelCosts.h - What TFLM's reference kernels take -------*- C++ -*-===//

#ifndef CRIMP_LIB_DIALECT_TFLITE_IR_KERNELCOSTS_H
#define CRIMP_LIB_DIALECT_TFLITE_IR_KERNELCOSTS_H

#include "TflmPlatform.h"

namespace crimp::tfl {

/// The reference kernels on a 64-bit host. Times are rough nanoseconds on x86;
/// only their ratios are ever shown.
const TflmPlatform &getHostPlatform();

/// The scratch buffers that the reference kernel asks for, in order.
llvm::SmallVector<int64_t, 2> getReferenceScratch(OperatorOp op,
                                                  int64_t pointerBytes);

/// Whether `op` reads only as much of its input as it gives out.
bool readsOnlyWhatItMoves(OperatorOp op);

/// The elements that a BATCH_MATMUL transposes on every run. It keeps a
/// constant right operand transposed.
int64_t countTransposed(const KernelCall &call);

} // namespace crimp::tfl

#endif // CRIMP_LIB_DIALECT_TFLITE_IR_KERNELCOSTS_H
