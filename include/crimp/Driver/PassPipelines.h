//===- PassPipelines.h - The named pass pipelines ---------------*- C++ -*-===//

#ifndef CRIMP_DRIVER_PASSPIPELINES_H
#define CRIMP_DRIVER_PASSPIPELINES_H

#include "crimp/Dialect/Crimp/Transforms/Passes.h"
#include "crimp/Dialect/ExecuTorch/Transforms/Passes.h"
#include "crimp/Dialect/TFLite/Transforms/Passes.h"
#include "mlir/Pass/PassManager.h"

namespace crimp {

struct PipelineOptions {
  SetTargetPassOptions target;
  tfl::StripLevel strip = tfl::StripLevel::Safe;
  /// If set, it takes the planner's place.
  std::string spec;
  PlanPassOptions plan;
  /// Whether to write an offline memory plan, where that saves arena.
  bool plansArena = false;
};

/// `crimp-decompress-tflite`: back to whole layers and plain constants.
void buildTFLiteDecompression(mlir::OpPassManager &pm);

/// `crimp-decompress-pte`.
void buildProgramDecompression(mlir::OpPassManager &pm);

/// `crimp-pack`, for a module of any binary format.
void buildPacking(mlir::OpPassManager &pm,
                  const et::SetLayoutPassOptions &layout);

/// The `crimp-compress` pipelines are these two in a row, told apart by the
/// target. The first ends with a plan on the constants, and the second carries
/// it out.
void buildPlanning(mlir::OpPassManager &pm, const PipelineOptions &options);
void buildEncoding(mlir::OpPassManager &pm, const PipelineOptions &options);

void registerDialects(mlir::DialectRegistry &registry);
void registerPassesAndPipelines();

} // namespace crimp

#endif // CRIMP_DRIVER_PASSPIPELINES_H
