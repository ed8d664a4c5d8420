//===- IRInput.h - IR for tools that use MLIR's own parser ------*- C++ -*-===//

#ifndef CRIMP_DRIVER_IRINPUT_H
#define CRIMP_DRIVER_IRINPUT_H

#include "mlir/IR/MLIRContext.h"
#include "llvm/Support/Error.h"
#include "llvm/Support/MemoryBuffer.h"

namespace crimp {

/// Bytecode as it is, or text as `decodeText` gives it. The buffer's name is
/// safe to print.
llvm::Expected<std::unique_ptr<llvm::MemoryBuffer>>
readIR(llvm::StringRef path);

/// Makes diagnostics safe to print, for the handlers that `context` has so far.
void escapeDiagnostics(mlir::MLIRContext &context);

} // namespace crimp

#endif // CRIMP_DRIVER_IRINPUT_H
