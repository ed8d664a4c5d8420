//===- Fit.h - A plan that keeps to its budgets -----------------*- C++ -*-===//

#ifndef CRIMP_LIB_DRIVER_GENERATE_FIT_H
#define CRIMP_LIB_DRIVER_GENERATE_FIT_H

#include "Generate/Pipeline.h"
#include "crimp/Conversion/LayerToEmitC/Internal/LayerToEmitC.h"
#include "crimp/Driver/Generate.h"

namespace crimp {

struct Plan {
  mlir::OwningOpRef<mlir::ModuleOp> module;
  MeasuredProgram measured;

  int64_t getFlashBytes() const { return measured.footprint.getFlashBytes(); }
  int64_t getRamBytes() const { return measured.footprint.getRamBytes(); }
};

class Fitter {
public:
  Fitter(mlir::ModuleOp layers, const GenerateOptions &options,
         layer::Goal goal)
      : layers(layers), options(options), goal(goal) {}

  /// If no plan is within the budgets, this is the one with the least flash
  /// among those within the RAM, or else the one with the least RAM.
  mlir::FailureOr<Plan> run() const;
  bool fits(const Plan &plan) const {
    return getExcessFlash(plan) <= 0 && getExcessRam(plan) <= 0;
  }
  int64_t getExcessFlash(const Plan &plan) const {
    return plan.getFlashBytes() - options.maxFlash.value_or(INT64_MAX);
  }
  int64_t getExcessRam(const Plan &plan) const {
    return plan.getRamBytes() - options.maxRam.value_or(INT64_MAX);
  }
  /// Emits an error that states the least budgets.
  mlir::LogicalResult refuse(const Plan &closest, mlir::Location loc) const;

private:
  mlir::FailureOr<Plan> make(const layer::PlanPassOptions &terms) const;
  mlir::FailureOr<Plan> approach(layer::PlanPassOptions terms) const;

  mlir::ModuleOp layers;
  const GenerateOptions &options;
  layer::Goal goal;
};

} // namespace crimp

#endif // CRIMP_LIB_DRIVER_GENERATE_FIT_H
