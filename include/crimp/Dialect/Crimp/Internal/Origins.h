//===- Origins.h - Follow constants through passes --------------*- C++ -*-===//
//
// A report says what became of each constant. So it numbers them, and a pass
// that makes one constant from another hands the numbers on.
//
//===----------------------------------------------------------------------===//

#ifndef CRIMP_DIALECT_CRIMP_INTERNAL_ORIGINS_H
#define CRIMP_DIALECT_CRIMP_INTERNAL_ORIGINS_H

#include "mlir/IR/Operation.h"

namespace crimp {

constexpr llvm::StringLiteral kOriginsAttr = "crimp.origins";

inline llvm::ArrayRef<int64_t> getOrigins(mlir::Operation *constant) {
  auto origins = constant->getAttrOfType<mlir::DenseI64ArrayAttr>(kOriginsAttr);
  return origins ? origins.asArrayRef() : llvm::ArrayRef<int64_t>();
}

inline void addOrigins(mlir::Operation *constant,
                       llvm::ArrayRef<int64_t> origins) {
  if (origins.empty())
    return;
  auto all = llvm::to_vector(
      llvm::concat<const int64_t>(getOrigins(constant), origins));
  constant->setAttr(kOriginsAttr,
                    mlir::DenseI64ArrayAttr::get(constant->getContext(), all));
}

inline void removeOrigins(mlir::Operation *root) {
  root->walk([](mlir::Operation *op) { op->removeAttr(kOriginsAttr); });
}

} // namespace crimp

#endif // CRIMP_DIALECT_CRIMP_INTERNAL_ORIGINS_H
