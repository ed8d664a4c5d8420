//===- Pipeline.h - The passes from a model to C ----------------*- C++ -*-===//

#ifndef CRIMP_LIB_DRIVER_GENERATE_PIPELINE_H
#define CRIMP_LIB_DRIVER_GENERATE_PIPELINE_H

#include "Model/Model.h"
#include "crimp/Dialect/Layer/Internal/Passes.h"

namespace crimp {

/// The model as simplified layers for `device`, with nothing planned yet.
mlir::OwningOpRef<mlir::ModuleOp>
lowerToLayers(const Model &model, llvm::StringRef device, int64_t batch = 0);
/// Only then can a runtime give the answers for it.
bool isTFLite(const Model &model);

/// From those layers to all that `convert-layer-to-emitc` needs.
void buildScheduling(mlir::OpPassManager &pm,
                     const layer::PlanPassOptions &plan);

} // namespace crimp

#endif // CRIMP_LIB_DRIVER_GENERATE_PIPELINE_H
