//===- Equivalence.h - Whether two models compute the same ------*- C++ -*-===//

#ifndef CRIMP_DIALECT_TFLITE_IR_EQUIVALENCE_H
#define CRIMP_DIALECT_TFLITE_IR_EQUIVALENCE_H

#include "crimp/Dialect/TFLite/IR/TFLite.h"

namespace crimp::tfl {

/// Compares operators, options, types, quantization and every constant's bytes,
/// and names the first difference. It overlooks only what stripping may drop.
/// Both modules must share a context and have no decodes.
llvm::Error checkEquivalent(mlir::ModuleOp a, mlir::ModuleOp b);

} // namespace crimp::tfl

#endif // CRIMP_DIALECT_TFLITE_IR_EQUIVALENCE_H
