//===- Hazards.h - Models that load, and then go wrong ----------*- C++ -*-===//

#ifndef CRIMP_DIALECT_TFLITE_INTERNAL_HAZARDS_H
#define CRIMP_DIALECT_TFLITE_INTERNAL_HAZARDS_H

#include "crimp/Dialect/TFLite/IR/TFLite.h"

namespace crimp {
struct DeviceInfo;
} // namespace crimp

namespace crimp::tfl {

/// Null unless some tensor is too large for a runtime to count its bytes.
mlir::Value findOversizedTensor(mlir::ModuleOp module);

/// Warns of each operand that TFLM reads as a wider type than it has.
void warnOfMisreadOperands(mlir::ModuleOp module);

/// Warns of each kind of operator that CMSIS-NN gets wrong on `device`, or on
/// some device if that is null.
void warnOfCmsisNnFaults(mlir::ModuleOp module, const DeviceInfo *device);

} // namespace crimp::tfl

#endif // CRIMP_DIALECT_TFLITE_INTERNAL_HAZARDS_H
