//===- Passes.h - From TFLite operators to layers ---------------*- C++ -*-===//

#ifndef CRIMP_CONVERSION_TFLITETOLAYER_INTERNAL_PASSES_H
#define CRIMP_CONVERSION_TFLITETOLAYER_INTERNAL_PASSES_H

#include "mlir/IR/BuiltinOps.h"
#include "mlir/Pass/Pass.h"

namespace crimp {

#define GEN_PASS_DECL
#define GEN_PASS_REGISTRATION
#include "crimp/Conversion/TFLiteToLayer/Internal/Passes.h.inc"

} // namespace crimp

#endif // CRIMP_CONVERSION_TFLITETOLAYER_INTERNAL_PASSES_H
