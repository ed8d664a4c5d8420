//===- Schema.h - TFLite's tables, codes and element types ------*- C++ -*-===//

#ifndef CRIMP_LIB_FORMAT_TFLITE_SCHEMA_H
#define CRIMP_LIB_FORMAT_TFLITE_SCHEMA_H

#include "crimp/Dialect/TFLite/IR/TFLite.h"
#include "crimp/Format/FlatBuffer/FlatBuffer.h"
#include "llvm/Support/FormatVariadic.h"

namespace crimp::tfl {

const reflection::Schema &getSchema();

/// What an operator code stands for.
struct OperatorKind {
  std::string code;
  bool custom = false;

  /// Reads an OperatorCode table.
  static OperatorKind fromTable(const Fields &table);
  /// Nothing if `code` names no builtin operator.
  std::optional<Fields> toTable(mlir::MLIRContext *context) const;

  bool isDecode() const { return custom && code == kDecodeCode; }
  bool operator==(const OperatorKind &other) const {
    return code == other.code && custom == other.custom;
  }
};

mlir::Type getElementType(mlir::MLIRContext *context, int64_t code);
std::optional<int64_t> getElementTypeCode(mlir::Type type);

template <typename... Args>
llvm::Error makeError(const char *format, Args &&...args) {
  return llvm::createStringError(
      llvm::formatv(format, std::forward<Args>(args)...).str());
}

} // namespace crimp::tfl

#endif // CRIMP_LIB_FORMAT_TFLITE_SCHEMA_H
