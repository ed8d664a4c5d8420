//===- Narrower.h - Float layers in fewer bits ------------------*- C++ -*-===//
//
// Unlike a codec, this adds no decode. The runtime's own kernels read the
// narrow weights.
//
//===----------------------------------------------------------------------===//

#ifndef CRIMP_NARROW_INTERNAL_NARROWER_H
#define CRIMP_NARROW_INTERNAL_NARROWER_H

#include "crimp/Codec/Precision.h"
#include "mlir/IR/BuiltinOps.h"
#include "mlir/IR/BuiltinTypes.h"
#include "mlir/IR/OwningOpRef.h"

#include <memory>

namespace crimp {

/// An fp32 weight that its kernel could read in fewer bits.
struct WideWeight {
  std::string name;
  /// The operator that reads it.
  std::string consumer;
  mlir::RankedTensorType type;
  FloatRows rows;
  /// From the widest to the narrowest.
  llvm::SmallVector<Grid, 3> grids;
};

/// `type` has output channels first, and input channels last.
inline FloatRows viewAsRows(llvm::ArrayRef<uint8_t> bytes,
                            mlir::RankedTensorType type) {
  int64_t columns = type.getNumElements() / type.getDimSize(0);
  return {bytes, columns, columns / type.getShape().back()};
}

/// A model whose first method also gives what some layers read.
struct Probe {
  mlir::OwningOpRef<mlir::ModuleOp> module;
  /// The weight that each of the last outputs is the input of.
  std::vector<size_t> weights;
  /// What those outputs take together.
  int64_t sampleBytes = 0;
};

/// Finds the wide weights of one module, which must outlive it, and rewrites
/// copies of that module.
class Narrower {
public:
  virtual ~Narrower() = default;

  /// `chosen` has an entry for each weight, which is null if it stays. Gives
  /// null after an error.
  virtual mlir::OwningOpRef<mlir::ModuleOp>
  rewrite(llvm::ArrayRef<const Narrowed *> chosen) const = 0;
  /// Covers the layers that may take 4 bits. Its module is null after an error.
  virtual Probe probe() const = 0;

  std::vector<WideWeight> weights;
  /// Why parts of the model are out of reach.
  std::vector<std::string> obstacles;
};

/// For XNNPACK's delegates, and embedding tables.
std::unique_ptr<Narrower> createProgramNarrower(mlir::ModuleOp program);
std::unique_ptr<Narrower> createLiteRtNarrower(mlir::ModuleOp model);

} // namespace crimp

#endif // CRIMP_NARROW_INTERNAL_NARROWER_H
