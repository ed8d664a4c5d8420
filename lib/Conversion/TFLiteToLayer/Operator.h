//===- Operator.h - One TFLite operator on its way to layers ----*- C++ -*-===//

#ifndef CRIMP_LIB_CONVERSION_TFLITETOLAYER_OPERATOR_H
#define CRIMP_LIB_CONVERSION_TFLITETOLAYER_OPERATOR_H

#include "Arithmetic.h"
#include "Destination.h"

namespace crimp::tfl {

struct Quantization {
  float scale = 1;
  int32_t zero = 0;

  /// What TFLM reads, unchecked: zeros if the tensor is not quantized.
  static Quantization getStored(mlir::Value tensor);
  bool operator==(const Quantization &other) const {
    return scale == other.scale && zero == other.zero;
  }
};

/// Reads one operator, and remembers the first cause for refusing it. After a
/// refusal the getters return harmless values, and what is built is discarded.
class Operator : public layer::LayerBuilder {
public:
  Operator(OperatorOp source, Fields options, mlir::Location loc,
           Destination &to)
      : LayerBuilder(to.builder, to.buffers, loc), source(source),
        options(std::move(options)), to(to) {}

  /// Refuses unless `holds`. Returns whether nothing has been refused so far.
  /// The cause follows the operator's name, as in "has no stride".
  bool expect(bool holds, const llvm::Twine &otherwise);
  bool expectShapes(bool agree) {
    return expect(agree, "has shapes that disagree with it");
  }
  bool isRefused() const { return !cause.empty(); }
  llvm::StringRef getCause() const { return cause; }

  bool is(llvm::StringRef code) { return source.is({code}); }
  mlir::Value getInput(unsigned position = 0) {
    return source.getInput(position);
  }
  mlir::Value getOutput(unsigned position = 0) {
    return source.getOutput(position);
  }
  Shape getInputShape(unsigned position = 0) {
    return layer::getShape(getInput(position));
  }
  Shape getOutputShape(unsigned position = 0) {
    return layer::getShape(getOutput(position));
  }
  mlir::RankedTensorType getType(unsigned position = 0) {
    return source.getOutput(position).getType();
  }
  float getFloatOption(llvm::StringRef name) const;

  /// The elements of a constant int32 operand, or with `mayBeWide` an int64.
  Integers getIntegers(unsigned position, llvm::StringRef role,
                       bool mayBeWide = false);
  /// Counts a negative `axis` from the end.
  size_t getAxis(int64_t axis, size_t rank);
  /// For each axis of the first input, whether the second names it.
  llvm::SmallVector<bool> getNamedAxes();
  Quantization getQuantization(mlir::Value tensor);
  Scale getScale(double factor);
  /// The element of the output's type that is nearest to `real`.
  int32_t quantize(float real, Quantization quantization);
  /// Those of the fused activation, as elements of the output.
  layer::Limits getLimits();
  /// From the input at `position`, the output and the fused activation. For any
  /// type but int8 it is full, and checks that there are no zero points.
  layer::RangeAttr getRange(unsigned position = 0);
  /// Whether the first result is of floats.
  bool isFloat() { return layer::holdsFloats(getOutput()); }
  bool isInt(unsigned bits) { return layer::holdsIntegers(getOutput(), bits); }
  bool expectSameShape() {
    return expectShapes(getInputShape() == getOutputShape());
  }
  /// Of a tensor that the lowering adds.
  bool expectSize(Shape shape);

  mlir::Value read(unsigned position = 0) {
    return to.read(getInput(position));
  }
  /// Gives `value` the shape of the output.
  void write(mlir::Value value, unsigned position = 0);

  OperatorOp source;
  Fields options;
  Destination &to;

private:
  std::string cause;
};

/// Tabulates `function`, which works on bytes without their zero points.
void writeTable(Operator &op, int32_t inputZero, int32_t outputZero,
                llvm::function_ref<int32_t(int32_t)> function);

bool expectImages(Operator &op, Shape in, Shape out);
/// Of a window of `size` along `axis` 1 or 2, from `inputs` to `outputs`. Null
/// after a refusal.
layer::AxisAttr getWindow(Operator &op, size_t axis, int64_t size,
                          int64_t inputs, int64_t outputs);

} // namespace crimp::tfl

#endif // CRIMP_LIB_CONVERSION_TFLITETOLAYER_OPERATOR_H
