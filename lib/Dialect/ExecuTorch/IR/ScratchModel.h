//===- ScratchModel.h - What look-ups cost in planned memory ----*- C++ -*-===//

#ifndef CRIMP_LIB_DIALECT_EXECUTORCH_IR_SCRATCHMODEL_H
#define CRIMP_LIB_DIALECT_EXECUTORCH_IR_SCRATCHMODEL_H

#include "crimp/Dialect/Crimp/IR/RuntimeModel.h"
#include "crimp/Dialect/ExecuTorch/IR/ExecuTorch.h"

namespace crimp::et {

struct ScratchModelProvider : RuntimeModelInterface {
  using RuntimeModelInterface::RuntimeModelInterface;

  std::unique_ptr<RuntimeModel> create(mlir::ModuleOp module,
                                       TargetAttr target) const override;
};

} // namespace crimp::et

#endif // CRIMP_LIB_DIALECT_EXECUTORCH_IR_SCRATCHMODEL_H
