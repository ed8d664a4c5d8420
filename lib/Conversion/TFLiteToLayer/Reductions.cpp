//===- Reductions.cpp - Softmax, means and sums ---------------------------===//

#include "Operator.h"

#include "mlir/IR/TypeUtilities.h"

#include <cmath>

using namespace mlir;
using namespace crimp;
using namespace crimp::tfl;

/// Of a difference between two of softmax's inputs.
constexpr int kIntegerBits = 5;

/// The kernels have the output's quantization built in.
static bool hasSoftmaxOutput(Operator &op) {
  Type type = op.getType().getElementType();
  const Quantization out = Quantization::getStored(op.getOutput());
  if (type.isInteger(16))
    return op.is("SOFTMAX") && out.zero == INT16_MIN &&
           std::abs((out.scale * 65536) - 1) <= 0.001F;
  return type.isSignlessInteger(8) &&
         out == (op.is("SOFTMAX") ? Quantization{1.0F / 256, -128}
                                  : Quantization{1.0F / 16, 127});
}

void tfl::lowerSoftmax(Operator &op) {
  const bool isLogarithm = op.is("LOG_SOFTMAX");
  op.expect(getElementTypeOrSelf(op.getInput()).isSignlessInteger(8),
            describeElements(op.getInput()));
  op.expect(hasSoftmaxOutput(op),
            "has an output that is not quantized as TFLM demands");
  op.expectShapes(!op.getInputShape().empty() &&
                  op.getInputShape() == op.getOutputShape());
  const double beta = isLogarithm ? 1 : op.getFloatOption("beta");
  const double factor = std::ldexp(
      beta * op.getQuantization(op.getInput()).scale, 31 - kIntegerBits);
  const Scale forward = op.getScale(std::min<double>(factor, INT32_MAX));
  if (!op.expect(factor > 1, "has a beta or scale that is too small for TFLM"))
    return;

  SmallVector<int32_t> table;
  for (int32_t distance = 0;
       distance <= std::min(forward.getRadius(kIntegerBits), 255); ++distance)
    table.push_back(getExponential(forward.apply(-distance), kIntegerBits));
  DenseI32ArrayAttr multipliers, shifts;
  if (isLogarithm) {
    const Scale backward =
        op.getScale(std::ldexp(1.0, 31 - forward.shift) / forward.multiplier);
    multipliers = op.to.builder.getDenseI32ArrayAttr(
        {forward.multiplier, backward.multiplier});
    shifts =
        op.to.builder.getDenseI32ArrayAttr({forward.shift, backward.shift});
  }
  // These round to nothing, both in the sum and in the result.
  while (!isLogarithm && table.back() < (1 << 11))
    table.pop_back();
  op.write(op.create<layer::SoftmaxOp>(op.getType(), op.read(),
                                       ArrayRef<int32_t>(table), isLogarithm,
                                       multipliers, shifts));
}

/// Keeps as many of the multiplier's bits as the least shift allows.
static Scale divide(Scale scale, int64_t count) {
  const int32_t bits =
      std::min(int32_t(llvm::Log2_64(count)), scale.shift + 31);
  return {int32_t((int64_t{scale.multiplier} << bits) / count),
          scale.shift - bits};
}

void tfl::lowerSum(Operator &op) {
  Shape in = op.getInputShape();
  SmallVector<bool> isSummed(in.size());
  for (int64_t axis : op.getIntegers(1, "axes"))
    if (size_t place = op.getAxis(axis, in.size()); !op.isRefused())
      isSummed[place] = true;

  // Axes of one element are left out, since they may stand anywhere.
  Integers summed, kept, keptSizes;
  int64_t outer = 1, terms = 1;
  bool areAdjacent = true;
  for (auto [axis, size] : llvm::enumerate(in)) {
    if (size == 1)
      continue;
    if (isSummed[axis]) {
      areAdjacent &=
          summed.empty() || kept.empty() || kept.back() < summed.back();
      terms *= size;
    } else {
      outer *= summed.empty() ? size : 1;
      keptSizes.push_back(size);
    }
    (isSummed[axis] ? summed : kept).push_back(int64_t(axis));
  }
  op.expectShapes(llvm::equal(
      keptSizes, llvm::make_filter_range(op.getOutputShape(), [](int64_t size) {
        return size != 1;
      })));
  if (!op.expect(terms < (1 << 23),
                 "sums so many elements that it may overflow"))
    return;

  Value input = op.read();
  if (!areAdjacent) {
    llvm::append_range(summed, kept);
    input = transposeInput(op, summed);
    outer = 1;
  }
  const int64_t inner = op.getType().getNumElements() / outer;
  const Scale scale =
      op.getScale(double(op.getQuantization(op.getInput()).scale) /
                  op.getQuantization(op.getOutput()).scale);
  const Scale whole = op.is("MEAN") ? divide(scale, terms) : scale;
  op.write(op.create<layer::SumOp>(op.getType().clone({outer, inner}),
                                   op.reshape(input, {outer, terms, inner}),
                                   op.getRange(), whole.multiplier,
                                   whole.shift));
}
