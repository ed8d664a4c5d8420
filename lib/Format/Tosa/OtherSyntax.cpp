//===- OtherSyntax.cpp - Recognize the TOSA of other versions -------------===//

#include "crimp/Format/Tosa/TosaFile.h"
#include "mlir/Bytecode/BytecodeReader.h"
#include "llvm/ADT/StringExtras.h"
#include "llvm/Config/llvm-config.h"

using namespace mlir;
using namespace crimp;

/// Spellings that TOSA 1.0 dropped, each with what it is called in a message.
constexpr std::pair<llvm::StringLiteral, llvm::StringLiteral> kOldSyntax[] = {
    {"tosa.fully_connected", "tosa.fully_connected"},
    {"quantization_info", "quantization_info"},
    {"tosa.const\"() <{value =", "'value' on tosa.const"},
    {"tosa.const\"() {value =", "'value' on tosa.const"},
    {"tosa.const_shape {value =", "'value' on tosa.const_shape"},
    {"tosa.const_shape  {value =", "'value' on tosa.const_shape"},
    {"new_shape", "new_shape"},
    {"double_round", "double_round"},
    {"min_fp", "min_fp"},
    {"shift = ", "'shift' as an attribute"},
    {"tosa.int_div", "tosa.int_div"},
    {"tosa.div", "tosa.div"}};

static InFlightDiagnostic emitErrorAt(llvm::MemoryBufferRef file, size_t offset,
                                      MLIRContext *context) {
  StringRef before = file.getBuffer().take_front(offset);
  return emitError(FileLineColLoc::get(context, file.getBufferIdentifier(),
                                       before.count('\n') + 1,
                                       offset - before.rfind('\n')));
}

/// Newer MLIR writes each attribute after the operands, as `axis(0)` or
/// `nan_mode<IGNORE>`. Gives the first one's name and opening bracket.
static StringRef findAttributeClause(StringRef line) {
  auto [results, rest] = line.split("= tosa.");
  if (results.contains("//"))
    return {};
  do
    rest = rest.substr(rest.find(' ')).ltrim(' ');
  while (rest.starts_with("%"));
  size_t size =
      rest.take_while([](char c) { return llvm::isAlnum(c) || c == '_'; })
          .size();
  return size != 0 && rest.find_first_of("(<") == size
             ? rest.take_front(size + 1)
             : "";
}

bool crimp::explainNewerSyntax(llvm::MemoryBufferRef file,
                               MLIRContext *context) {
  if (isBytecode(file))
    return false;
  for (StringRef line : llvm::split(file.getBuffer(), '\n')) {
    StringRef clause = findAttributeClause(line);
    if (clause.empty())
      continue;
    emitErrorAt(file, clause.begin() - file.getBufferStart(), context)
        << "'" << clause << "..." << (clause.back() == '(' ? ")" : ">")
        << "' is the syntax of an MLIR newer than crimp's, which is "
        << LLVM_VERSION_MAJOR
        << "; write the model in the generic form, with that MLIR's "
           "--mlir-print-op-generic or get_asm(print_generic_op_form=True)";
    return true;
  }
  return false;
}

void crimp::explainOtherSyntax(llvm::MemoryBufferRef file,
                               MLIRContext *context) {
  StringRef text = file.getBuffer();
  if (!text.contains("tosa") || explainNewerSyntax(file, context))
    return;
  // Bytecode has no spellings to go by.
  if (isBytecode(file)) {
    emitError(
        FileLineColLoc::get(context, file.getBufferIdentifier(), 0, 0),
        "the bytecode is damaged or in another version's syntax; TOSA "
        "1.0 is required, and from a newer MLIR, text in the generic form");
    return;
  }
  for (auto [spelling, name] : kOldSyntax) {
    size_t offset = text.find(spelling);
    if (offset == StringRef::npos)
      continue;
    emitErrorAt(file, offset, context)
        << "TOSA 1.0 is required, but " << name
        << " is older syntax; export the model again with a newer front end";
    return;
  }
}
