//===- Passes.h - From layers to kernel calls -------------------*- C++ -*-===//

#ifndef CRIMP_DIALECT_LAYER_INTERNAL_PASSES_H
#define CRIMP_DIALECT_LAYER_INTERNAL_PASSES_H

#include "crimp/Dialect/Layer/Internal/Layer.h"
#include "mlir/Pass/Pass.h"

namespace crimp::layer {

enum class Goal : uint8_t { Balanced, Size, Speed, Ram };
constexpr llvm::StringRef kGoalNames[] = {"balanced", "size", "speed", "ram"};

inline llvm::cl::ValuesClass getGoalValues() {
  return llvm::cl::values(
      clEnumValN(Goal::Balanced, kGoalNames[0],
                 "The smallest that is nearly the fastest"),
      clEnumValN(Goal::Size, kGoalNames[1], "The least flash"),
      clEnumValN(Goal::Speed, kGoalNames[2], "The fewest instructions"),
      clEnumValN(Goal::Ram, kGoalNames[3], "The least RAM"));
}

#define GEN_PASS_DECL
#define GEN_PASS_REGISTRATION
#include "crimp/Dialect/Layer/Internal/Passes.h.inc"

} // namespace crimp::layer

#endif // CRIMP_DIALECT_LAYER_INTERNAL_PASSES_H
