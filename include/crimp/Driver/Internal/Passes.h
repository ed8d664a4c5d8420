//===- Passes.h - Passes that need the formats ------------------*- C++ -*-===//

#ifndef CRIMP_DRIVER_INTERNAL_PASSES_H
#define CRIMP_DRIVER_INTERNAL_PASSES_H

#include "mlir/IR/BuiltinOps.h"
#include "mlir/Pass/Pass.h"

namespace crimp {

#define GEN_PASS_DECL
#define GEN_PASS_REGISTRATION
#include "crimp/Driver/Internal/Passes.h.inc"

/// As the one without arguments. MLIR builds a pipeline where no diagnostic can
/// be marked, so one that refuses its target as wrong usage calls
/// `onWrongUsage`.
void registerPassesAndPipelines(const std::function<void()> &onWrongUsage);

} // namespace crimp

#endif // CRIMP_DRIVER_INTERNAL_PASSES_H
