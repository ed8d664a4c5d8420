//===- CText.cpp - Pieces of C source -------------------------------------===//

#include "CText.h"

#include "llvm/ADT/StringExtras.h"
#include "llvm/Support/Format.h"

using namespace mlir;
using namespace crimp;
using namespace crimp::layer;

constexpr size_t kLineWidth = 80;

Initializer &Initializer::add(StringRef field, StringRef value) {
  fields.push_back(("." + field + " = " + value).str());
  return *this;
}

std::string Initializer::formatInteger(int64_t value) {
  // C has no negative literals, and 2147483648 does not fit.
  return value == INT32_MIN ? "INT32_MIN" : std::to_string(value);
}

std::string Initializer::formatList(ArrayRef<std::string> items) {
  std::string line = "{" + llvm::join(items, ", ") + "}";
  if (line.size() <= kLineWidth - 16 && !StringRef(line).contains('\n'))
    return line;
  std::string text = "{\n";
  for (StringRef item : items)
    text += "  " + llvm::join(llvm::split(item, '\n'), "\n  ") + ",\n";
  return text + "}";
}

std::string layer::describe(AxisAttr axis) {
  return Initializer()
      .add("size", axis.getSize())
      .add("stride", axis.getStride())
      .add("dilation", axis.getDilation())
      .add("padding", axis.getPadding())
      .str();
}

std::string layer::describe(RangeAttr range) {
  return Initializer()
      .add("input_zero", range.getInputZero())
      .add("output_zero", range.getOutputZero())
      .add("min", range.getMin())
      .add("max", range.getMax())
      .str();
}

std::string layer::describe(WeightOrder order) {
  return "CRIMP_" + stringifyWeightOrder(order).upper() + "_ORDER";
}

std::string layer::describeScale(int32_t multiplier, int32_t shift) {
  return Initializer().add("multiplier", multiplier).add("shift", shift).str();
}

std::string layer::describeLimits(ArrayRef<float> limits, Value tensor) {
  const unsigned bits = getElementTypeOrSelf(tensor).getIntOrFloatBitWidth();
  auto describeOne = [&](double limit) {
    if (holdsFloats(tensor))
      return Initializer().add(
          "real",
          formatFloat(float(std::clamp<double>(limit, -FLT_MAX, FLT_MAX))));
    // A bool or a uint8 is never limited.
    const int64_t width =
        bits == 8 && !holdsIntegers(tensor, 8) ? 9 : std::max(bits, 2U);
    return Initializer().add(
        "integer", int64_t(std::clamp(limit, double(llvm::minIntN(width)),
                                      double(llvm::maxIntN(width)))));
  };
  return Initializer::formatList(
      {describeOne(limits[0]).str(), describeOne(limits[1]).str()});
}

std::string layer::describeType(Value tensor) {
  auto integer = dyn_cast<IntegerType>(getElementTypeOrSelf(tensor));
  if (!integer)
    return "CRIMP_FLOAT";
  return integer.isUnsigned() || integer.getWidth() == 1
             ? "CRIMP_UINT8"
             : "CRIMP_INT" + std::to_string(integer.getWidth());
}

std::pair<std::string, int64_t> layer::readPort(DictionaryAttr port) {
  auto scale = port ? port.getAs<FloatAttr>("scale") : nullptr;
  auto zero = port ? port.getAs<IntegerAttr>("zero_point") : nullptr;
  return {formatFloat(scale && scale.getValue().isFinite()
                          ? float(scale.getValueAsDouble())
                          : 1),
          zero ? zero.getValue().getSExtValue() : 0};
}

size_t layer::getElementBytes(StringRef type) {
  if (type.ends_with("32_t"))
    return 4;
  return type.ends_with("16_t") ? 2 : 1;
}

std::string layer::formatElements(StringRef type, ArrayRef<uint8_t> bytes) {
  const size_t size = getElementBytes(type);
  std::string text = "{";
  size_t column = kLineWidth;
  for (; !bytes.empty(); bytes = bytes.drop_front(size)) {
    uint32_t bits = 0;
    std::memcpy(&bits, bytes.data(), size);
    std::string item =
        type.starts_with("u")
            ? "0x" + llvm::utohexstr(bits, /*LowerCase=*/true, 2 * size)
            : Initializer::formatInteger(llvm::SignExtend32(bits, 8 * size));
    if (column + item.size() + 2 > kLineWidth) {
      text += "\n ";
      column = 1;
    }
    text.append(" ").append(item).append(",");
    column += item.size() + 2;
  }
  return text + "\n}";
}

std::string layer::formatFloat(float value) {
  std::string text;
  llvm::raw_string_ostream(text) << llvm::format("%.9g", double(value));
  return text + (text.find_first_of(".e") == std::string::npos ? ".0f" : "f");
}

std::string layer::formatShape(ArrayRef<int64_t> shape) {
  return shape.empty()
             ? "scalar"
             : llvm::join(llvm::map_range(shape, Initializer::formatInteger),
                          "x");
}

std::string layer::makeCommentSafe(StringRef text) {
  // Converters join the names of fused operators. The last says the most.
  constexpr size_t longest = 60;
  std::string safe = text.size() > longest
                         ? "..." + text.take_back(longest).str()
                         : text.str();
  std::replace_if(
      safe.begin(), safe.end(),
      [](char c) {
        return !llvm::isAlnum(c) && !StringRef(" _-./:;,").contains(c);
      },
      '_');
  return safe;
}

StringRef layer::getLayerName(Operation *op) {
  auto name = op->getLoc()->findInstanceOf<NameLoc>();
  return name ? name.getName().getValue() : "";
}
