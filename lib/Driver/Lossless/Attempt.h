//===- Attempt.h - One run of the compression pipeline ----------*- C++ -*-===//

#ifndef CRIMP_LIB_DRIVER_LOSSLESS_ATTEMPT_H
#define CRIMP_LIB_DRIVER_LOSSLESS_ATTEMPT_H

#include "Model/Model.h"
#include "crimp/Driver/PassPipelines.h"
#include "crimp/Report/Summary.h"
#include "crimp/Spec/Spec.h"

namespace crimp {

/// A compressed model, exported and imported again, so that its figures are
/// those of the real file.
struct Attempt {
  static mlir::FailureOr<Attempt> run(const Model &input,
                                      const PipelineOptions &options,
                                      llvm::StringRef outputPath);

  Model output;
  ModelSummary summary;
  /// The input's constants, and what became of each.
  std::vector<TensorRow> rows;
  int64_t sharedTableBytes = 0;
  std::vector<SpecEntry> plan;
  /// In the syntax of --pass-pipeline.
  std::string pipeline;
  /// Held back, since only those of the attempt that is kept are true.
  std::vector<std::pair<mlir::Location, std::string>> remarks;
  /// Such as that of weights which -0.0 keeps from shrinking.
  std::vector<std::string> advice;
};

} // namespace crimp

#endif // CRIMP_LIB_DRIVER_LOSSLESS_ATTEMPT_H
