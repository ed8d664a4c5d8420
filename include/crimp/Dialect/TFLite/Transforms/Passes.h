//===- Passes.h - Rewrites that only TFLite needs ---------------*- C++ -*-===//

#ifndef CRIMP_DIALECT_TFLITE_TRANSFORMS_PASSES_H
#define CRIMP_DIALECT_TFLITE_TRANSFORMS_PASSES_H

#include "crimp/Dialect/TFLite/IR/TFLite.h"
#include "mlir/Pass/Pass.h"

namespace crimp::tfl {

enum class StripLevel : uint8_t { None, Safe, All };

inline llvm::cl::ValuesClass getStripLevelValues() {
  return llvm::cl::values(
      clEnumValN(StripLevel::None, "none", "Keep every field"),
      clEnumValN(StripLevel::Safe, "safe", "Drop what no application reads"),
      clEnumValN(StripLevel::All, "all", "Keep only what the target needs"));
}

#define GEN_PASS_DECL
#define GEN_PASS_REGISTRATION
#include "crimp/Dialect/TFLite/Transforms/Passes.h.inc"

} // namespace crimp::tfl

#endif // CRIMP_DIALECT_TFLITE_TRANSFORMS_PASSES_H
