//===- Reductions.cpp - Functions of whole axes ---------------------------===//

#include "Rules.h"

#include <cmath>

using namespace mlir;
using namespace crimp;
using namespace crimp::layer;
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

static void writeWideSoftmax(Operator &op, bool isLogarithm, float beta) {
  op.expect(op.getInput().getType() == op.getType(), "mixes element types");
  op.expect(std::isfinite(beta), "has a beta that is not finite");
  auto softmax =
      op.create<SoftmaxOp>(op.getType(), op.read(), ArrayRef<int32_t>(),
                           isLogarithm, nullptr, nullptr, APFloat(beta));
  op.write(softmax);
  if (op.isRefused() || op.isFloat())
    return;
  op.getRange();
  op.expect(std::abs((op.getQuantization(op.getOutput()).scale * 32768) - 1) <=
                0.001F,
            "has an output that is not quantized as TFLM demands");
  op.expect(op.getInputShape().back() <= kLargestSide,
            "sums so many elements that it may overflow");
  const Scale scale = op.getScale(
      double(op.getQuantization(op.getInput()).scale) * beta / (10.0 / 65535));
  softmax.setTable(getSoftmax16Tables());
  softmax.setMultipliers(getMultipliers({scale, {}}));
  softmax.setShifts(getShifts({scale, {}}));
}

void tfl::lowerSoftmax(Operator &op) {
  const bool isLogarithm = op.is("LOG_SOFTMAX");
  const double beta = isLogarithm ? 1 : op.getFloatOption("beta");
  if (!op.expectShapes(!op.getInputShape().empty()) || !op.expectSameShape())
    return;
  if (!holdsIntegers(op.getInput(), 8))
    return writeWideSoftmax(op, isLogarithm, float(beta));
  op.expect(hasSoftmaxOutput(op),
            "has an output that is not quantized as TFLM demands");
  const double factor = std::ldexp(
      beta * op.getQuantization(op.getInput()).scale, 31 - kIntegerBits);
  const Scale forward = op.getScale(std::min<double>(factor, INT32_MAX));
  if (!op.expect(factor > 1, "has a beta or scale that is too small for TFLM"))
    return;

  SmallVector<int32_t> table;
  for (int32_t distance = 0;
       distance <= std::min(getRadius(forward, kIntegerBits), 255); ++distance)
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
  op.write(op.create<SoftmaxOp>(op.getType(), op.read(),
                                ArrayRef<int32_t>(table), isLogarithm,
                                multipliers, shifts, APFloat(1.0F)));
}

/// Keeps as many of the multiplier's bits as the least shift allows.
static Scale divide(Scale scale, int64_t count) {
  const int32_t bits =
      std::min(int32_t(llvm::Log2_64(count)), scale.shift + 31);
  return {int32_t((int64_t{scale.multiplier} << bits) / count),
          scale.shift - bits};
}

/// The first input as outer x terms x inner; null after a refusal.
static Value isolateNamedAxes(Operator &op) {
  const SmallVector<bool> isReduced = op.getNamedAxes();
  Integers kept;
  for (auto [size, own] : llvm::zip_equal(op.getInputShape(), isReduced))
    if (!own && size != 1)
      kept.push_back(size);
  return op.expectShapes(llvm::equal(
             kept,
             llvm::make_filter_range(op.getOutputShape(),
                                     [](int64_t size) { return size != 1; })))
             ? op.isolateAxes(op.read(), isReduced)
             : nullptr;
}

void tfl::lowerSum(Operator &op) {
  Value input = isolateNamedAxes(op);
  if (!input)
    return;
  if (op.isFloat())
    return op.write(
        op.reduce(op.is("MEAN") ? ReduceKind::Mean : ReduceKind::Sum, input));
  Shape shape = getShape(input);
  op.expect(shape[1] < (op.isInt(8) ? 1 << 23 : 1 << 16),
            "sums so many elements that it may overflow");
  RangeAttr range = op.getRange();
  Scale scale = op.getScale(double(op.getQuantization(op.getInput()).scale) /
                            op.getQuantization(op.getOutput()).scale);
  scale = op.is("MEAN") ? divide(scale, shape[1]) : scale;
  op.write(op.isInt(16)
               ? op.reduce(ReduceKind::Sum, input, scale)
               : op.create<SumOp>(op.getType().clone({shape[0], shape[2]}),
                                  input, range, scale.multiplier, scale.shift));
}

/// The extremes of axes, or their places.
void tfl::lowerReduce(Operator &op) {
  StringRef code = op.source.getCode();
  const bool seeksLargest = code.ends_with("MAX") || code.ends_with("ANY");
  ReduceKind kind = seeksLargest ? ReduceKind::Largest : ReduceKind::Smallest;
  if (code.starts_with("ARG")) {
    kind =
        seeksLargest ? ReduceKind::PlaceOfLargest : ReduceKind::PlaceOfSmallest;
    op.expect(op.isInt(32), describeElements(op.getOutput()));
    op.expectShapes(llvm::count(op.getNamedAxes(), true) == 1);
  } else if (op.isInt(8) || op.isInt(16)) {
    op.expect(Quantization::getStored(op.getInput()) ==
                  Quantization::getStored(op.getOutput()),
              "changes the scale or zero point");
  }
  if (Value input = isolateNamedAxes(op))
    op.write(op.reduce(kind, input));
}

/// TFLM takes the output's scale for granted.
void tfl::lowerNormalize(Operator &op) {
  constexpr float leastLength = 1e-6F;
  op.expect(op.options.getInt("fused_activation_function") == 0,
            "has a fused activation");
  if (!op.expectShapes(!op.getInputShape().empty()) || !op.expectSameShape())
    return;
  const int64_t depth = op.getInputShape().back();
  if (op.isInt(8)) {
    op.expect(depth <= INT16_MAX, "sums so many elements that it may overflow");
    return op.write(op.create<NormalizeOp>(
        op.read(), op.getQuantization(op.getInput()).zero));
  }
  const int64_t count = getElementCount(op.getInput()) / depth;
  Value rows = op.reshape(op.read(), {count, depth});
  Value squares = op.combine(BinaryKind::Multiply, rows, rows);
  Value sums =
      op.reduce(ReduceKind::Sum, op.reshape(squares, {count, depth, 1}));
  Value lengths = op.create<UnaryOp>(UnaryKind::Sqrt, sums);
  op.write(op.combine(BinaryKind::Divide, rows,
                      op.clamp(lengths, {leastLength, FLT_MAX})));
}
