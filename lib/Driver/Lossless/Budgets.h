//===- Budgets.h - What a result may cost -----------------------*- C++ -*-===//

#ifndef CRIMP_LIB_DRIVER_LOSSLESS_BUDGETS_H
#define CRIMP_LIB_DRIVER_LOSSLESS_BUDGETS_H

#include "Summary/Setting.h"
#include "crimp/Driver/Commands.h"

namespace crimp {

/// The kernels whose code is not held against a plan.
struct FreeCode {
  bool decode = false;
  bool concatenation = false;

  /// The file, and the rest of the code that depends on how it is compressed.
  int64_t getFlashBytes(const ModelSummary &model) const {
    return model.fileBytes + (decode ? 0 : model.decodeCodeBytes) +
           (concatenation ? 0 : model.concatenationCodeBytes);
  }
};

struct Budgets {
  CompressOptions options;
  const TargetInfo *target;
  /// Null for the host.
  const DeviceInfo *device;
  /// The model that growth and savings count from.
  ModelSummary before;

  FreeCode getFirmware() const {
    return {options.firmwareHasDecode, options.firmwareHasConcatenation};
  }
  /// By how much the firmware grows with `result`; negative if it shrinks.
  int64_t getFlashChange(const ModelSummary &result) const {
    return getFirmware().getFlashBytes(result) -
           getFirmware().getFlashBytes(before);
  }

  bool modelsArena() const { return target->engine != Engine::LiteRt; }
  bool limitsArenaByDefault() const;
  /// These judge by the limits that the flags state.
  bool takesTooMuchArena(const ModelSummary &result) const {
    return modelsArena() && options.maxArena && result.arena &&
           result.arena->required > *options.maxArena;
  }
  bool isTooSlow(const ModelSummary &result) const {
    return options.maxSlowdown && result.slowdown > options.maxSlowdown;
  }
  bool isTooLarge(const ModelSummary &result) const {
    return options.maxSize && result.fileBytes > *options.maxSize;
  }
  /// Why the target's runtime cannot load `model`; empty if it can.
  llvm::StringRef getObstacle(const ModelSummary &model) const;

  /// Refuses a `result` that misses a budget, and warns of what else it costs.
  /// `explainSize` may add notes to the error about --max-size.
  mlir::LogicalResult
  check(const ModelSummary &result, mlir::Location loc,
        llvm::function_ref<void(mlir::InFlightDiagnostic &)> explainSize) const;
};

} // namespace crimp

#endif // CRIMP_LIB_DRIVER_LOSSLESS_BUDGETS_H
