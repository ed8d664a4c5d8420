//===- Import.cpp - From a file of TOSA IR to a module --------------------===//

#include "Positions.h"
#include "crimp/Conversion/TosaToCrimp/TosaToCrimp.h"
#include "crimp/Dialect/Crimp/IR/Expansion.h"
#include "crimp/Dialect/Crimp/IR/Internal/Locations.h"
#include "crimp/Format/Tosa/TosaFile.h"
#include "crimp/Host/Input.h"
#include "mlir/Bytecode/BytecodeReader.h"
#include "mlir/IR/Verifier.h"

using namespace mlir;
using namespace crimp;

/// What the passes assume of IR that was compressed before, beyond its being
/// valid.
static LogicalResult checkCrimpOp(Operation *op, ModuleOp module) {
  if (!isa_and_present<CrimpDialect>(op->getDialect()))
    return success();
  auto function = op->getParentOfType<func::FuncOp>();
  bool isInPlace = isa<BufferOp>(op)
                       ? op->getParentOp() == module
                       : isa<ConstantOp, DecodeOp>(op) && function &&
                             op->getParentOfType<ModuleOp>() == module;
  if (!isInPlace)
    return emitError(op->getLoc())
           << op->getName() << " does not belong here in a TOSA model";
  for (Value operand : op->getOperands())
    if (!operand.getDefiningOp<ConstantOp>())
      return emitError(
          op->getLoc(),
          "a decode's stream and ancillary data must be constants");
  return success();
}

/// Also gives what has no location that of the file, for diagnostics to name.
static void markPositions(ModuleOp module, llvm::MemoryBufferRef file) {
  StringRef path = file.getBufferIdentifier();
  replaceLocations(module, [&](Location loc) -> Location {
    auto position = dyn_cast<FileLineColLoc>(loc);
    if (isa<UnknownLoc>(loc))
      position = FileLineColLoc::get(loc.getContext(), path, 0, 0);
    if (!position || position.getFilename() != path)
      return loc;
    return OpaqueLoc::get(0, TypeID::get<ParsedPosition>(), position);
  });
}

OwningOpRef<ModuleOp> crimp::importTosa(llvm::MemoryBufferRef file,
                                        MLIRContext *context) {
  DialectRegistry registry;
  registerTosaDialects(registry);
  context->appendDialectRegistry(registry);
  context->allowUnregisteredDialects();
  context->loadDialect<CrimpDialect>();

  std::string storage;
  if (!isBytecode(file)) {
    StringRef path = file.getBufferIdentifier();
    llvm::Expected<StringRef> text = decodeText(file.getBuffer(), storage);
    if (!text) {
      emitError(FileLineColLoc::get(context, path, 0, 0),
                toString(text.takeError()));
      return nullptr;
    }
    file = {*text, path};
  }

  FailureOr<OwningOpRef<ModuleOp>> parsed = parseUnverified(file, context);
  if (failed(parsed))
    return nullptr;
  OwningOpRef<ModuleOp> module = std::move(*parsed);
  if (module) {
    markPositions(*module, file);
    if (failed(prepareTosaResources(*module)))
      return nullptr;
  }
  if (!module || failed(mlir::verify(*module))) {
    explainOtherSyntax(file, context);
    return nullptr;
  }
  if (module
          ->walk([&](Operation *op) {
            return WalkResult(checkCrimpOp(op, *module));
          })
          .wasInterrupted())
    return nullptr;
  Allowance allowance(file.getBufferSize());
  if (llvm::Error error = spendOnDecodes(*module, allowance)) {
    emitError(FileLineColLoc::get(context, file.getBufferIdentifier(), 0, 0),
              toString(std::move(error)));
    return nullptr;
  }
  return module;
}
