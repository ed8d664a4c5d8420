//===- Operator.h - One TFLite operator on its way to layers ----*- C++ -*-===//

#ifndef CRIMP_LIB_CONVERSION_TFLITETOLAYER_OPERATOR_H
#define CRIMP_LIB_CONVERSION_TFLITETOLAYER_OPERATOR_H

#include "Arithmetic.h"

#include "crimp/Dialect/Crimp/IR/Buffers.h"
#include "crimp/Dialect/Layer/Internal/Layer.h"
#include "crimp/Dialect/TFLite/IR/TFLite.h"
#include "mlir/IR/Builders.h"

#include <map>

namespace crimp::tfl {

using Integers = llvm::SmallVector<int64_t>;
using Shape = llvm::ArrayRef<int64_t>;

/// The function that is being built, and what it has for the model's tensors.
class Destination {
public:
  explicit Destination(mlir::ModuleOp module)
      : builder(module.getContext()), buffers(module) {}

  /// The result of a refused operator stands for itself, so that its readers
  /// can still be checked.
  mlir::Value read(mlir::Value tensor);
  /// A constant with the name of `tensor`.
  mlir::Value createConstant(mlir::Value tensor, BufferOp buffer, Shape shape);
  /// Nothing unless `tensor` is dense, and nothing ever writes to it.
  std::optional<llvm::ArrayRef<uint8_t>>
  getFixedBytes(mlir::Value tensor) const;
  /// Why layers cannot read or write `tensor`; empty if they can.
  std::string whyNotHeld(mlir::Value tensor) const;

  mlir::OpBuilder builder;
  BufferTable buffers;
  llvm::DenseMap<mlir::Value, mlir::Value> values;

  struct Variable {
    /// Null until an operator of the main graph needs it.
    mlir::Value state;
    /// What CALL_ONCE has assigned, if anything.
    std::optional<llvm::ArrayRef<uint8_t>> initial;
  };
  /// By container and name.
  std::map<std::pair<llvm::StringRef, llvm::StringRef>, Variable> variables;
};

/// Such as "has float32 tensors".
std::string describeElements(mlir::Value tensor);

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
class Operator {
public:
  Operator(OperatorOp source, Fields options, mlir::Location loc,
           Destination &to)
      : source(source), options(std::move(options)), loc(loc), to(to) {}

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
  Quantization getQuantization(mlir::Value tensor);
  Scale getScale(double factor);
  /// The int8 that is nearest to `real`.
  int32_t quantize(float real, Quantization quantization);
  /// From the first input, the output and the fused activation.
  layer::RangeAttr getRange();

  mlir::Value read(unsigned position = 0) {
    return to.read(getInput(position));
  }
  /// Gives `value` the shape of the output.
  void write(mlir::Value value, unsigned position = 0);
  mlir::Value reshape(mlir::Value value, Shape shape);
  template <typename Op, typename... Arguments>
  Op create(Arguments &&...arguments) {
    return Op::create(to.builder, loc, std::forward<Arguments>(arguments)...);
  }
  mlir::MLIRContext *getContext() const { return loc.getContext(); }

  OperatorOp source;
  Fields options;
  mlir::Location loc;
  Destination &to;

private:
  std::string cause;
};

// Each may rely on its rule in TFLiteToLayer.cpp for the number of operands,
// and for the types and sizes of those that hold data.

void lowerConvolution(Operator &op);
void lowerFullyConnected(Operator &op);
void lowerPool(Operator &op);
void lowerResize(Operator &op);

void lowerAdd(Operator &op);
void lowerMultiply(Operator &op);
void lowerPrelu(Operator &op);
void lowerExtremum(Operator &op);
void lowerRelu(Operator &op);
void lowerRelu6(Operator &op);
void lowerLeakyRelu(Operator &op);
void lowerHardSwish(Operator &op);
void lowerSigmoid(Operator &op);
void lowerQuantize(Operator &op);
void lowerDequantize(Operator &op);

void lowerSoftmax(Operator &op);
void lowerSum(Operator &op);

void lowerCallOnce(Operator &op);
void lowerReadVariable(Operator &op);
void lowerAssignVariable(Operator &op);
void lowerSvdf(Operator &op);
void lowerLstm(Operator &op);

void lowerReshape(Operator &op);
void lowerPad(Operator &op);
void lowerJoin(Operator &op);
void lowerSplit(Operator &op);
void lowerUnpack(Operator &op);
void lowerSlice(Operator &op);
void lowerStridedSlice(Operator &op);
void lowerTranspose(Operator &op);

/// A copy of the first input, whose axis `i` is the input's `order[i]`.
mlir::Value transposeInput(Operator &op, Shape order);

} // namespace crimp::tfl

#endif // CRIMP_LIB_CONVERSION_TFLITETOLAYER_OPERATOR_H
