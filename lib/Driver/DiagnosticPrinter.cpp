//===- DiagnosticPrinter.cpp - Diagnostics on stderr ----------------------===//

#include "crimp/Driver/DiagnosticPrinter.h"

#include "crimp/Report/Report.h"
#include "llvm/Support/WithColor.h"

using namespace mlir;
using namespace crimp;

static raw_ostream &open(raw_ostream &os, DiagnosticSeverity severity,
                         StringRef tool) {
  switch (severity) {
  case DiagnosticSeverity::Error:
    return llvm::WithColor::error(os, tool);
  case DiagnosticSeverity::Warning:
    return llvm::WithColor::warning(os, tool);
  case DiagnosticSeverity::Remark:
    return llvm::WithColor::remark(os, tool);
  case DiagnosticSeverity::Note:
    return llvm::WithColor::note(os, tool);
  }
  llvm_unreachable("unknown severity");
}

/// Binary files have no lines.
static std::string describe(Location loc) {
  auto place = loc->findInstanceOf<FileLineColLoc>();
  if (!place)
    return "";
  std::string file = place.getFilename().str();
  if (place.getLine() == 0)
    return file + ": ";
  return llvm::formatv("{0}:{1}:{2}: ", file, place.getLine(),
                       place.getColumn());
}

DiagnosticPrinter::DiagnosticPrinter(MLIRContext &context, StringRef tool,
                                     bool showRemarks, raw_ostream &os)
    : tool(tool), showRemarks(showRemarks), os(os),
      handler(&context, [this](Diagnostic &diagnostic) { print(diagnostic); }) {
  context.printOpOnDiagnostic(false);
}

void DiagnosticPrinter::print(Diagnostic &diagnostic) {
  if (diagnostic.getSeverity() == DiagnosticSeverity::Remark && !showRemarks)
    return;
  std::string text = describe(diagnostic.getLocation()) + diagnostic.str();
  if (shown.insert(text).second)
    open(os, diagnostic.getSeverity(), tool) << escapeForTerminal(text) << "\n";
  for (Diagnostic &note : diagnostic.getNotes())
    print(note);
}
