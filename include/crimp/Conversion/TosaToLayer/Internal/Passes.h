//===- Passes.h - From TOSA to layers ---------------------------*- C++ -*-===//

#ifndef CRIMP_CONVERSION_TOSATOLAYER_INTERNAL_PASSES_H
#define CRIMP_CONVERSION_TOSATOLAYER_INTERNAL_PASSES_H

#include "mlir/IR/BuiltinOps.h"
#include "mlir/Pass/Pass.h"

namespace crimp {

#define GEN_PASS_DECL
#define GEN_PASS_REGISTRATION
#include "crimp/Conversion/TosaToLayer/Internal/Passes.h.inc"

/// All that must come before `convert-tosa-to-layer`, but for fixing shapes.
void buildTosaPreparation(mlir::OpPassManager &pm);

} // namespace crimp

#endif // CRIMP_CONVERSION_TOSATOLAYER_INTERNAL_PASSES_H
