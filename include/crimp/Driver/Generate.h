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
  /// For TOSA with a dynamic batch; 0 for the default.
  int64_t batch = 0;
  /// A .ptd file for the weights; empty to link them in.
  std::string weights;
  /// The linker section of weights that are linked in.
  std::string section;
  /// The build system whose layout the folder gets; empty for a flat one.
  std::string package;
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
  /// The file of `GenerateOptions::weights`, if the code has one.
  std::string weights;
  Progress progress;
};

struct CodeCheck {
  int64_t samples = 0;
  /// Such as "TensorFlow Lite Micro".
  std::string runtime;
  /// What floats were allowed to differ by, as a share of the largest.
  double tolerance = 0;
};

/// Builds generated C with the host's compiler. Fails if there is an input on
/// which it then differs from TFLM; or from LiteRT, where TFLM refuses the
/// model.
mlir::FailureOr<CodeCheck> checkGeneratedCode(mlir::MLIRContext &context,
                                              const CodeCheckOptions &options);

/// The passes from layers on, and the pipeline `crimp-generate`.
void registerGenerationPassesAndPipelines();
void registerGenerationDialects(mlir::DialectRegistry &registry);

} // namespace crimp

#endif // CRIMP_DRIVER_GENERATE_H
