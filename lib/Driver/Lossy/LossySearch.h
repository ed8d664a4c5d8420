//===- LossySearch.h - The least loss that meets a goal ---------*- C++ -*-===//

#ifndef CRIMP_LIB_DRIVER_LOSSY_LOSSYSEARCH_H
#define CRIMP_LIB_DRIVER_LOSSY_LOSSYSEARCH_H

#include "Lossless/Compressor.h"
#include "Lossy/Predictions.h"
#include "crimp/Dialect/Crimp/Transforms/Approximation.h"

namespace crimp {

/// One knob, the price of a bit, leads from the original to the smallest model.
/// Each trial goes through the lossless pipeline, so sizes are the real ones.
class LossySearch {
public:
  struct Trial {
    int64_t size() const { return compressor->getAfter().fileBytes; }

    mlir::OwningOpRef<mlir::ModuleOp> module;
    std::unique_ptr<Model> plain;
    std::optional<Compressor> compressor;
    TensorSet changed;
    std::optional<Fidelity> fidelity;
  };

  /// `lossless` has run on `input`.
  LossySearch(const Model &input, const CompressOptions &options,
              const Compressor &lossless)
      : input(input), options(options), lossless(lossless) {}

  /// Gives nothing where the lossless result is the answer.
  mlir::FailureOr<std::optional<Trial>> run(LossySummary &summary);

  /// The size of the coarsest model, without calibration.
  int64_t findSmallestSize();

private:
  mlir::LogicalResult readSamples();
  mlir::LogicalResult runReference();
  mlir::LogicalResult judge(const Fidelity &fidelity) const;
  mlir::LogicalResult clearSigns();
  mlir::LogicalResult prepare();
  mlir::FailureOr<Trial> tryPrice(double logPrice);
  mlir::LogicalResult compress(Trial &trial);
  mlir::LogicalResult measure(Trial &trial);
  mlir::LogicalResult refine(Trial &trial);
  mlir::FailureOr<std::optional<Trial>> fitSize();
  mlir::FailureOr<std::optional<Trial>> keepAgreement();
  mlir::LogicalResult sweep(std::vector<SweepPoint> &points);

  const Model &input;
  CompressOptions options;
  const Compressor &lossless;
  std::optional<Samples> calibration;
  std::optional<Samples> heldBack;
  std::optional<Predictions> reference;
  /// The input with plain constants and a target; each trial changes a clone.
  mlir::OwningOpRef<mlir::ModuleOp> module;
  /// Those whose -0.0 have become +0.0 in `module`.
  TensorSet cleared;
  llvm::SmallVector<std::unique_ptr<Approximation>, 2> methods;
};

} // namespace crimp

#endif // CRIMP_LIB_DRIVER_LOSSY_LOSSYSEARCH_H
