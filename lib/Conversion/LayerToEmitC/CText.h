//===- CText.h - Pieces of C source -----------------------------*- C++ -*-===//

#ifndef CRIMP_LIB_CONVERSION_LAYERTOEMITC_CTEXT_H
#define CRIMP_LIB_CONVERSION_LAYERTOEMITC_CTEXT_H

#include "crimp/Dialect/Layer/Internal/Layer.h"

namespace crimp::layer {

/// A designated initializer, which is broken into lines if it is long.
class Initializer {
public:
  Initializer &add(llvm::StringRef field, llvm::StringRef value);
  Initializer &add(llvm::StringRef field, int64_t value) {
    return add(field, formatInteger(value));
  }
  std::string str() const { return formatList(fields); }

  static std::string formatInteger(int64_t value);
  /// `items` in braces.
  static std::string formatList(llvm::ArrayRef<std::string> items);

private:
  llvm::SmallVector<std::string, 8> fields;
};

std::string describe(AxisAttr axis);
std::string describe(RangeAttr range);
std::string describe(WeightOrder order);
std::string describeScale(int32_t multiplier, int32_t shift);
/// As numbers of the type of `tensor`.
std::string describeLimits(llvm::ArrayRef<float> limits, mlir::Value tensor);
/// Such as "CRIMP_INT16".
std::string describeType(mlir::Value tensor);
/// The scale and zero point of a `layer.port`; 1 and 0 if it has none.
std::pair<std::string, int64_t> readPort(mlir::DictionaryAttr port);

/// The size of a type such as "int16_t".
size_t getElementBytes(llvm::StringRef type);
/// The initializer of an array of `type`.
std::string formatElements(llvm::StringRef type, llvm::ArrayRef<uint8_t> bytes);
/// A literal that reads back as exactly `value`, which must be finite.
std::string formatFloat(float value);
/// Such as "1x32x32x3".
std::string formatShape(llvm::ArrayRef<int64_t> shape);
/// `text` without all that could end a comment or a line, or start a trigraph.
std::string makeCommentSafe(llvm::StringRef text);
/// Empty if the location has none.
llvm::StringRef getLayerName(mlir::Operation *op);

} // namespace crimp::layer

#endif // CRIMP_LIB_CONVERSION_LAYERTOEMITC_CTEXT_H
