//===- Operators.h - What the passes know of TOSA's operators ---*- C++ -*-===//
//
// TOSA's headers are slow to compile, so the passes ask here instead.
//
//===----------------------------------------------------------------------===//

#ifndef CRIMP_LIB_CONVERSION_TOSATOCRIMP_OPERATORS_H
#define CRIMP_LIB_CONVERSION_TOSATOCRIMP_OPERATORS_H

#include "mlir/IR/Builders.h"

namespace mlir {
class RewritePatternSet;
} // namespace mlir

namespace crimp {

/// Whether `use` is a zero point, a multiplier, a shift, a table or a pad
/// value, which TOSA wants to know at compile time. Safe on unverified IR.
bool isParameter(mlir::OpOperand &use);

/// Whether `op` only moves the elements of its first operand. Safe on
/// unverified IR.
bool isRearranging(mlir::Operation *op);

/// Where each element of such an op's result lies in its input.
struct Rearrangement {
  /// Nothing unless `op` rearranges, within shapes that are static and agree.
  static std::optional<Rearrangement> match(mlir::Operation *op);

  bool keepsOrder() const { return strides.empty(); }

  mlir::RankedTensorType type;
  /// In elements, with one stride for each of the result's dimensions.
  int64_t offset = 0;
  llvm::SmallVector<int64_t> strides;
};

void setInlineElements(mlir::Operation *constant, mlir::ElementsAttr elements);
void insertTosaDialect(mlir::DialectRegistry &registry);
void populateDecompositions(mlir::RewritePatternSet &patterns);

/// Front ends disagree on whether other types are packed in a resource.
bool hasWholeBytes(mlir::Type element);

} // namespace crimp

#endif // CRIMP_LIB_CONVERSION_TOSATOCRIMP_OPERATORS_H
