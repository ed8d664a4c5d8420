//===- ScalarResources.cpp - Make zero points safe to verify --------------===//

#include "crimp/Conversion/TosaToCrimp/TosaToCrimp.h"
#include "crimp/Dialect/Crimp/IR/Buffers.h"
#include "crimp/Format/Tosa/TosaFile.h"
#include "mlir/Bytecode/BytecodeReader.h"
#include "mlir/Bytecode/BytecodeWriter.h"
#include "llvm/ADT/StringExtras.h"

using namespace mlir;
using namespace crimp;

constexpr llvm::StringLiteral kResourceKeyword = "dense_resource";

/// Null after an error, which the real parser will report.
static OwningOpRef<ModuleOp> parseQuietly(llvm::MemoryBufferRef file,
                                          MLIRContext *context) {
  ScopedDiagnosticHandler quiet(context, [](Diagnostic &) {});
  FailureOr<OwningOpRef<ModuleOp>> parsed = parseUnverified(file, context);
  return succeeded(parsed) ? std::move(*parsed) : nullptr;
}

/// Writes `dense<"0x...">` for each mention of a key that `digits` has.
static std::string
replaceResources(StringRef text, const llvm::StringMap<std::string> &digits) {
  SmallVector<StringRef> pieces;
  text.split(pieces, kResourceKeyword);
  std::string result = pieces.front().str();
  for (StringRef piece : llvm::drop_begin(pieces)) {
    auto [key, rest] = piece.split('>');
    auto found = digits.find(key.trim("< \t\r\n\""));
    if (found == digits.end())
      result += (kResourceKeyword + piece).str();
    else
      result += ("dense<\"0x" + found->second + "\">" + rest).str();
  }
  return result;
}

FailureOr<std::string> crimp::inlineScalarResources(llvm::MemoryBufferRef file,
                                                    MLIRContext *context) {
  StringRef bytes = file.getBuffer();
  OwningOpRef<ModuleOp> module;
  if (bytes.contains("tosa") &&
      (isBytecode(file) || bytes.contains(kResourceKeyword)))
    module = parseQuietly(file, context);
  if (!module)
    return bytes.str();

  llvm::StringMap<std::string> digits;
  WalkResult walk = module->walk([&](Operation *op) {
    auto resource =
        dyn_cast_if_present<DenseResourceElementsAttr>(getInlineElements(op));
    // The verifiers read nothing larger, which may thus stay elided.
    if (!resource || !resource.getType().hasStaticShape() ||
        resource.getNumElements() != 1 ||
        resource.getElementType().isInteger(1) || !isTosaParameter(op))
      return WalkResult::advance();
    digits[resource.getRawHandle().getKey()] =
        llvm::toHex(getRawBytes(resource).value_or(ArrayRef<uint8_t>()));
    return WalkResult(prepareTosaResource(op));
  });
  if (walk.wasInterrupted())
    return failure();
  if (digits.empty())
    return bytes.str();
  if (!isBytecode(file))
    return replaceResources(bytes, digits);
  std::string result;
  llvm::raw_string_ostream os(result);
  if (failed(writeBytecodeToFile(*module, os)))
    return failure();
  return result;
}
