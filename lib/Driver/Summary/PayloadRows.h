//===- PayloadRows.h - Keys and delegates in a report -----------*- C++ -*-===//

#ifndef CRIMP_LIB_DRIVER_SUMMARY_PAYLOADROWS_H
#define CRIMP_LIB_DRIVER_SUMMARY_PAYLOADROWS_H

#include "crimp/Report/Summary.h"
#include "mlir/IR/BuiltinOps.h"

namespace crimp {

/// Opens the reason that a program's keys and blobs are skipped for.
constexpr llvm::StringLiteral kSkippedForDelegate = "a delegate loads it";

/// Keys and blobs belong to no method, so they count as one more.
void addPayloadRows(mlir::ModuleOp module, std::vector<TensorRow> &rows);

} // namespace crimp

#endif // CRIMP_LIB_DRIVER_SUMMARY_PAYLOADROWS_H
