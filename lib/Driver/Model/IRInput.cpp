//===- IRInput.cpp - IR for tools that use MLIR's own parser --------------===//

#include "crimp/Driver/IRInput.h"

#include "crimp/Format/Tosa/Internal/IRLimits.h"
#include "crimp/Format/Tosa/TosaFile.h"
#include "crimp/Host/Input.h"
#include "crimp/Report/Report.h"
#include "mlir/Bytecode/BytecodeReader.h"
#include "mlir/IR/Diagnostics.h"

using namespace mlir;
using namespace crimp;
using llvm::MemoryBuffer;

llvm::Expected<std::unique_ptr<MemoryBuffer>> crimp::readIR(StringRef path) {
  llvm::Expected<std::unique_ptr<MemoryBuffer>> file = readInput(path);
  if (!file)
    return file;
  StringRef bytes = (*file)->getBuffer();
  std::string storage;
  if (!isBytecode(**file)) {
    llvm::Error error = decodeText(bytes, storage).moveInto(bytes);
    if (!error)
      error = checkIRText(bytes);
    if (error)
      return llvm::createStringError(path + ": " + toString(std::move(error)));
  }
  return copyForParser(
      {bytes, escapeForTerminal((*file)->getBufferIdentifier())});
}

static Location escapeFiles(Location loc) {
  AttrTypeReplacer replacer;
  replacer.addReplacement([](FileLineColRange place) {
    return FileLineColRange::get(
        StringAttr::get(place.getContext(),
                        escapeForTerminal(place.getFilename())),
        place.getStartLine(), place.getStartColumn(), place.getEndLine(),
        place.getEndColumn());
  });
  return cast<LocationAttr>(replacer.replace(LocationAttr(loc)));
}

void crimp::escapeDiagnostics(MLIRContext &context) {
  context.getDiagEngine().registerHandler([](Diagnostic &diagnostic) {
    Diagnostic escaped(escapeFiles(diagnostic.getLocation()),
                       diagnostic.getSeverity());
    escaped << escapeLinesForTerminal(diagnostic.str());
    for (Diagnostic &note : diagnostic.getNotes())
      escaped.attachNote(escapeFiles(note.getLocation()))
          << escapeLinesForTerminal(note.str());
    diagnostic = std::move(escaped);
    return failure(); // The next handler gets it.
  });
}
