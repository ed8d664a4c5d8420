//===- Remarks.h - What passes say when asked -------------------*- C++ -*-===//

#ifndef CRIMP_DIALECT_CRIMP_INTERNAL_REMARKS_H
#define CRIMP_DIALECT_CRIMP_INTERNAL_REMARKS_H

#include "mlir/IR/Remarks.h"

namespace crimp {

/// What `--remarks-filter` selects.
constexpr llvm::StringLiteral kRemarkCategory = "crimp";

/// Silent unless the context's remark engine asks for the category. `name` must
/// outlive the context.
inline void remarkMissed(mlir::Location loc, llvm::StringRef name,
                         const llvm::Twine &text) {
  if (auto remark = mlir::remark::missed(
          loc, mlir::remark::RemarkOpts::name(name).category(kRemarkCategory)))
    remark << text.str();
}

} // namespace crimp

#endif // CRIMP_DIALECT_CRIMP_INTERNAL_REMARKS_H
