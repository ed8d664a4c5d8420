//===- OfflinePlan.h - What an offline memory plan may overlap --*- C++ -*-===//

#ifndef CRIMP_DIALECT_TFLITE_INTERNAL_OFFLINEPLAN_H
#define CRIMP_DIALECT_TFLITE_INTERNAL_OFFLINEPLAN_H

#include "crimp/Dialect/TFLite/IR/TFLite.h"
#include "llvm/Support/Error.h"

namespace crimp::tfl {

enum class Sharing : uint8_t {
  None,
  /// The kernel reads each element before it writes the same one.
  Overwrites,
  /// The kernel does nothing if both are at one address.
  Aliases,
};

/// Whether the result of `op` may have the very memory of its `input`, with the
/// reference kernels and with CMSIS-NN.
Sharing getSharing(OperatorOp op, mlir::Value input);

bool hasOfflinePlan(mlir::ModuleOp module);

/// Follows the main graph, and fails if its plan lets an operator overwrite a
/// tensor that is still to be read.
llvm::Error checkOfflinePlan(mlir::ModuleOp module);

} // namespace crimp::tfl

#endif // CRIMP_DIALECT_TFLITE_INTERNAL_OFFLINEPLAN_H
