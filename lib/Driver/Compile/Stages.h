//===- Stages.h - A function as the modules of a pipeline -------*- C++ -*-===//

#ifndef CRIMP_LIB_DRIVER_COMPILE_STAGES_H
#define CRIMP_LIB_DRIVER_COMPILE_STAGES_H

#include "crimp/Pipeline/Config.h"
#include "mlir/IR/BuiltinOps.h"
#include "mlir/IR/OwningOpRef.h"

namespace crimp {

struct Stages {
  /// Takes apart `module`, which holds one function.
  static mlir::FailureOr<Stages> split(mlir::ModuleOp module, unsigned count);

  /// Each holds one function, `main`.
  std::vector<mlir::OwningOpRef<mlir::ModuleOp>> modules;
  pipeline::Connections connections;
};

} // namespace crimp

#endif // CRIMP_LIB_DRIVER_COMPILE_STAGES_H
