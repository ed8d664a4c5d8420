//===- Approximation.h - Trade accuracy for size ----------------*- C++ -*-===//

#ifndef CRIMP_DIALECT_CRIMP_TRANSFORMS_APPROXIMATION_H
#define CRIMP_DIALECT_CRIMP_TRANSFORMS_APPROXIMATION_H

#include "crimp/Dialect/Crimp/IR/Crimp.h"

#include <set>

namespace crimp {

/// Constants, each by the position of its function and its index there.
using TensorSet = std::set<std::pair<int64_t, int64_t>>;

/// A lossy method, made for one module of plain constants that has a target.
/// Its result is an ordinary model, whose weights encode well.
class Approximation {
public:
  virtual ~Approximation() = default;

  /// Changes the constants of `copy`, a clone of that module, so that error
  /// plus `price` times their encoded bits is about least. An error of 1 is
  /// about that of losing a whole layer. Leaves `exact` alone, and returns what
  /// it changed.
  virtual TensorSet apply(mlir::ModuleOp copy, double price,
                          const TensorSet &exact) = 0;

  /// Whether it has learnt from sample inputs.
  virtual bool isCalibrated() const { return false; }

  /// Improves a result of `apply` in ways that are too slow for every trial,
  /// and that leave its size about the same.
  virtual mlir::LogicalResult refine(mlir::ModuleOp copy) {
    return mlir::success();
  }
};

/// Gives each float weight that the target can decode a few distinct values.
/// It refers to the bytes of `module`.
std::unique_ptr<Approximation> createPalettizer(mlir::ModuleOp module);

} // namespace crimp

#endif // CRIMP_DIALECT_CRIMP_TRANSFORMS_APPROXIMATION_H
