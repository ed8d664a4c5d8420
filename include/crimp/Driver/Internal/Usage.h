//===- Usage.h - Flags that do not fit the input ----------------*- C++ -*-===//

#ifndef CRIMP_DRIVER_INTERNAL_USAGE_H
#define CRIMP_DRIVER_INTERNAL_USAGE_H

#include "mlir/IR/Diagnostics.h"

namespace crimp {

namespace detail {
constexpr llvm::StringLiteral kWrongUsageMark = "wrong usage";
} // namespace detail

/// For a mistake in the flags that shows only once the input has been read.
inline mlir::InFlightDiagnostic emitWrongUsage(mlir::Location loc) {
  mlir::InFlightDiagnostic error = mlir::emitError(loc);
  error.getUnderlyingDiagnostic()->getMetadata().emplace_back(
      detail::kWrongUsageMark);
  return error;
}

inline bool isWrongUsage(mlir::Diagnostic &diagnostic) {
  return llvm::any_of(
      diagnostic.getMetadata(), [](const mlir::DiagnosticArgument &mark) {
        return mark.getKind() ==
                   mlir::DiagnosticArgument::DiagnosticArgumentKind::String &&
               mark.getAsString() == detail::kWrongUsageMark;
      });
}

} // namespace crimp

#endif // CRIMP_DRIVER_INTERNAL_USAGE_H
