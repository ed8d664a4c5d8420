//===- Pipelines.h - The named pass pipelines -------------------*- C++ -*-===//

#ifndef CRIMP_DRIVER_PIPELINES_H
#define CRIMP_DRIVER_PIPELINES_H

#include "crimp/Dialect/Crimp/Transforms/Passes.h"
#include "crimp/Dialect/TFLite/Transforms/Passes.h"
#include "mlir/Pass/PassManager.h"

namespace crimp {

struct TFLitePipelineOptions {
  SetTargetPassOptions target;
  tfl::StripLevel strip = tfl::StripLevel::Safe;
  /// If set, it takes the planner's place.
  std::string spec;
  PlanPassOptions plan;
};

/// `crimp-decompress-tflite`: back to whole layers and plain constants.
void buildTFLiteDecompression(mlir::OpPassManager &pm);

/// `crimp-compress-tflite` is these two in a row. The first ends with a plan on
/// the constants, and the second carries it out.
void buildTFLitePlanning(mlir::OpPassManager &pm,
                         const TFLitePipelineOptions &options);
void buildTFLiteEncoding(mlir::OpPassManager &pm,
                         const TFLitePipelineOptions &options);

void registerDialects(mlir::DialectRegistry &registry);
void registerPassesAndPipelines();

} // namespace crimp

#endif // CRIMP_DRIVER_PIPELINES_H
