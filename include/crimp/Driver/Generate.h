//===- Generate.h - A model as plain C --------------------------*- C++ -*-===//

#ifndef CRIMP_DRIVER_GENERATE_H
#define CRIMP_DRIVER_GENERATE_H

#include "crimp/Host/Progress.h"
#include "crimp/Report/Generation.h"
#include "mlir/IR/MLIRContext.h"

namespace crimp {

struct GenerateOptions {
  std::string input;
  std::string folder;
  /// What the C names start with; empty for the input's stem.
  std::string name;
  std::string device = "generic";
  /// "balanced", "size", "speed" or "ram".
  std::string goal = "balanced";
  /// For code and constants together.
  std::optional<int64_t> maxFlash;
  /// For arena, state and stack together.
  std::optional<int64_t> maxRam;
  bool selfTest = false;
  /// A page for the report.
  std::string html;

  /// Allows weights to change, as far as `maxFlash` or `minAgreement` asks.
  bool lossy = false;
  /// A .npy or .npz file of inputs.
  std::string calibration;
  std::optional<double> minAgreement;
  Progress progress;
};

/// Errors are diagnostics. If it fails, it has changed no file.
mlir::FailureOr<GenerationSummary> generate(mlir::MLIRContext &context,
                                            const GenerateOptions &options);

struct CodeCheckOptions {
  std::string model;
  std::string folder;
  /// Empty if the folder has only one model, or one named after `model`.
  std::string name;
  /// A .npy or .npz file; empty for seeded noise.
  std::string inputs;
  Progress progress;
};

/// Builds generated C with the host's compiler. Gives the number of inputs on
/// which it then equals TFLM, and fails if there is any on which it does not.
mlir::FailureOr<int64_t> checkGeneratedCode(mlir::MLIRContext &context,
                                            const CodeCheckOptions &options);

/// The passes from layers on, and the pipeline `crimp-generate`.
void registerGenerationPassesAndPipelines();
void registerGenerationDialects(mlir::DialectRegistry &registry);

} // namespace crimp

#endif // CRIMP_DRIVER_GENERATE_H
