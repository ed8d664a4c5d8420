//===- DiagnosticPrinter.h - Diagnostics on stderr --------------*- C++ -*-===//

#ifndef CRIMP_DRIVER_DIAGNOSTICPRINTER_H
#define CRIMP_DRIVER_DIAGNOSTICPRINTER_H

#include "mlir/IR/Diagnostics.h"
#include "llvm/ADT/StringSet.h"

namespace crimp {

/// Prints a context's diagnostics as a compiler would, while it lives. A
/// pipeline may run several times, so each message is shown once.
class DiagnosticPrinter {
public:
  DiagnosticPrinter(mlir::MLIRContext &context, llvm::StringRef tool,
                    bool showRemarks, llvm::raw_ostream &os = llvm::errs());

private:
  void print(mlir::Diagnostic &diagnostic);

  std::string tool;
  bool showRemarks;
  llvm::raw_ostream &os;
  llvm::StringSet<> shown;
  mlir::ScopedDiagnosticHandler handler;
};

} // namespace crimp

#endif // CRIMP_DRIVER_DIAGNOSTICPRINTER_H
