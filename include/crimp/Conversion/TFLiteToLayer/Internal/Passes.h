//===- Passes.h - From TFLite operators to layers ---------------*- C++ -*-===//

#ifndef CRIMP_CONVERSION_TFLITETOLAYER_INTERNAL_PASSES_H
#define CRIMP_CONVERSION_TFLITETOLAYER_INTERNAL_PASSES_H

#include "mlir/IR/BuiltinOps.h"
#include "mlir/Pass/Pass.h"

namespace crimp {

#define GEN_PASS_DECL
#define GEN_PASS_REGISTRATION
#include "crimp/Conversion/TFLiteToLayer/Internal/Passes.h.inc"

/// Replaces the integer weights of layers of floats with the floats that they
/// stand for, which is what layers compute with. Returns whether there were
/// any.
bool widenHybridWeights(mlir::ModuleOp module);

} // namespace crimp

#endif // CRIMP_CONVERSION_TFLITETOLAYER_INTERNAL_PASSES_H
