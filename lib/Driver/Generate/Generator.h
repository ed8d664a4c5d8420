//===- Generator.h - Plan a model, then write its C -------------*- C++ -*-===//

#ifndef CRIMP_LIB_DRIVER_GENERATE_GENERATOR_H
#define CRIMP_LIB_DRIVER_GENERATE_GENERATOR_H

#include "Generate/Fit.h"
#include "Model/Model.h"
#include "crimp/Layout/OutputFiles.h"

namespace crimp {

class Generator {
public:
  Generator(const Model &input, const GenerateOptions &options,
            layer::Goal goal)
      : input(input), options(options), goal(goal) {}

  /// Fails unless the plan is within the budgets.
  mlir::LogicalResult plan();
  mlir::LogicalResult write(GenerationSummary &summary);

private:
  mlir::LogicalResult planFor(const Model &model);
  mlir::LogicalResult approximate();
  mlir::LogicalResult addApproximation(OutputFiles &files,
                                       GenerationSummary &summary) const;
  Fitter getFitter() const { return {*layers, options, goal}; }

  const Model &input;
  const GenerateOptions &options;
  layer::Goal goal;
  /// The input with changed weights, if `best` is for that.
  std::unique_ptr<Model> approximation;
  std::optional<LossySummary> lossy;
  mlir::OwningOpRef<mlir::ModuleOp> layers;
  Plan best;
};

} // namespace crimp

#endif // CRIMP_LIB_DRIVER_GENERATE_GENERATOR_H
