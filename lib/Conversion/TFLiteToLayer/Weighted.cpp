//===- Weighted.cpp - Convolutions, dense layers and matrix products ------===//

#include "Weighted.h"

#include "llvm/Support/Endian.h"

#include <cmath>
#include <numeric>

using namespace mlir;
using namespace crimp;
using namespace crimp::layer;
using namespace crimp::tfl;

/// One for each channel, or one for all.
static ArrayRef<float> getWeightScales(Operator &op, Value weights,
                                       int64_t channels) {
  Fields quantization = getQuantization(weights);
  ArrayRef<float> scales = quantization.getVector<float>("scale");
  ArrayRef<int64_t> zeros = quantization.getVector<int64_t>("zero_point");
  Shape shape = getShape(weights);
  const auto axis = size_t(quantization.getInt("quantized_dimension"));
  const bool isPerChannel = int64_t(scales.size()) == channels &&
                            axis < shape.size() && shape[axis] == channels;
  op.expect((scales.size() == 1 || isPerChannel) &&
                !quantization.has("details") &&
                llvm::all_of(scales,
                             [](float scale) {
                               return std::isfinite(scale) && scale > 0;
                             }),
            "has weights without a positive scale for each channel");
  op.expect(!zeros.empty() && llvm::none_of(zeros, llvm::identity()),
            "has weights whose zero point is not 0");
  return scales;
}

/// Whether floats may be multiplied by the integers, and be scaled afterwards.
static bool isSymmetric(Value weights, size_t axis) {
  Fields quantization = getQuantization(weights);
  return llvm::none_of(quantization.getVector<int64_t>("zero_point"),
                       llvm::identity()) &&
         (quantization.getVector<float>("scale").size() <= 1 ||
          size_t(quantization.getInt("quantized_dimension")) == axis);
}

Weights Weights::read(Operator &op, unsigned position, size_t rank,
                      size_t axis) {
  Weights weights;
  Value stored = op.getInput(position);
  if (op.isFloat())
    stored = op.to.getStored(stored);
  if (!op.expect(op.to.getFixedBytes(stored).has_value(),
                 "has weights that are sparse or not constant") ||
      !op.expectShapes(getShape(stored).size() == rank &&
                       getBytes(stored) != 0) ||
      !op.expectSize(getShape(stored)))
    return weights;
  weights.source = stored;
  weights.shape = Integers(getShape(stored));
  weights.buffer = op.buffers.lookup(stored.getDefiningOp<ConstantOp>());
  const bool isNarrow = holdsIntegers(stored, 8) || holdsIntegers(stored, 4);
  if (op.isFloat() && !(isNarrow && isSymmetric(stored, axis))) {
    std::optional<SmallVector<float>> floats = op.to.getFloats(stored);
    if (!op.expect(floats.has_value(), "has weights that stand for no floats"))
      return weights;
    if (!holdsFloats(stored))
      weights.setBytes(op, toBytes<float>(*floats));
  } else if (op.expect(isNarrow, "has weights that are not int8 or int4")) {
    llvm::append_range(weights.scales,
                       getWeightScales(op, stored, weights.shape[axis]));
    if (holdsIntegers(stored, 4))
      weights.setBytes(op, op.to.getUnpacked(stored));
  }
  if (axis == 0 || op.isRefused())
    return weights;
  Integers order(rank);
  std::iota(order.begin(), order.end(), 0);
  std::swap(order[0], order[axis]);
  const Walk walk = Walk(weights.shape).transpose(order);
  weights.setBytes(op, walk.apply(weights.buffer.getBytes(),
                                  weights.scales.empty() ? 4 : 1));
  weights.shape = walk.sizes;
  return weights;
}

void Weights::setBytes(Operator &op, std::vector<uint8_t> bytes) {
  buffer = op.buffers.getOrCreate(op.loc, "weights", std::move(bytes), 16);
}

Value Weights::create(Operator &op) const {
  return op.to.createConstant(
      source, buffer,
      RankedTensorType::get(shape, scales.empty()
                                       ? Type(op.builder.getF32Type())
                                       : op.builder.getI8Type()));
}

Convolution Convolution::makeDense(Operator &op, Value input, Weights weights) {
  const int64_t channels = weights.shape.front(), depth = weights.shape.back();
  const int64_t rows = getElementCount(input) / depth;
  const Integers in = {1, rows, 1, depth}, out = {1, rows, 1, channels};
  if (rows > 1 || op.isInt(16))
    expectImages(op, in, out);
  weights.shape = {channels, 1, 1, depth};
  AxisAttr point = AxisAttr::getPoint(op.getContext());
  return {op.reshape(input, in), std::move(weights), out, point, point};
}

void Convolution::appendBias(Operator &op, Value tensor, int64_t channels) {
  const size_t end = std::max(bias.size(), floatBias.size()) + channels;
  if (tensor && op.isFloat()) {
    std::optional<SmallVector<float>> floats = op.to.getFloats(tensor);
    if (op.expect(floats.has_value(), "has no constant of floats for its bias"))
      llvm::append_range(floatBias, *floats);
  } else if (tensor) {
    std::optional<ArrayRef<uint8_t>> bytes = op.to.getFixedBytes(tensor);
    const bool isLong = op.isInt(16) && holdsIntegers(tensor, 64);
    if (!op.expect(bytes && (isLong || holdsIntegers(tensor, 32)),
                   "has no int32 constant for its bias"))
      return;
    for (size_t place = 0; place < bytes->size(); place += isLong ? 8 : 4)
      bias.push_back(
          isLong ? int64_t(llvm::support::endian::read64le(&(*bytes)[place]))
                 : int32_t(llvm::support::endian::read32le(&(*bytes)[place])));
  }
  op.expectShapes(!tensor || std::max(bias.size(), floatBias.size()) == end);
  floatBias.resize(end);
  bias.resize(end);
}

Value Convolution::create(Operator &op) const {
  auto repeat = [&](auto list) {
    for (size_t i = 0; int64_t(list.size()) < shape[3]; ++i)
      list.push_back(list[i]);
    return list;
  };
  if (op.isRefused())
    return nullptr;
  Type type = op.getType().clone(shape);
  if (op.isInt(8))
    return op.create<ConvOp>(type, input, weights.create(op), y, x, range,
                             llvm::to_vector_of<int32_t>(repeat(bias)),
                             getMultipliers(repeat(scales)),
                             getShifts(repeat(scales)), groups);
  Attribute biases = op.builder.getDenseF32ArrayAttr(repeat(floatBias));
  if (!op.isFloat())
    biases = op.builder.getDenseI64ArrayAttr(repeat(bias));
  auto wide = op.create<WideConvOp>(type, input, weights.create(op), y, x,
                                    limits, biases, groups);
  if (op.isFloat()) {
    if (!weights.scales.empty())
      wide.setScales(repeat(weights.scales));
    return wide;
  }
  wide.setMultipliers(getMultipliers(repeat(scales)));
  wide.setShifts(getShifts(repeat(scales)));
  wide.setNarrowSums(hasNarrowSums);
  return op.expect(
             llvm::all_of(bias, llvm::isInt<kLongBiasBits>) &&
                 (hasNarrowSums ||
                  *llvm::max_element(*wide.getShifts()) <= kLargestLongShift),
             "has scales that overflow TFLM's arithmetic")
             ? wide.getResult()
             : Value();
}

/// A dense layer with one scale multiplies in float, and checks its bias.
static double getDenseProduct(Operator &op, float weights) {
  const float in = op.getQuantization(op.getInput()).scale;
  const float out = op.getQuantization(op.getOutput()).scale;
  if (Value bias = op.getInput(2))
    op.expect(
        std::abs((double(in) * weights) - Quantization::getStored(bias).scale) /
                out <=
            0.02,
        "has a bias whose scale is not that of its sums");
  return in * weights;
}

/// Takes the rest of `conv` from the operator, which has so many `channels`.
static Value finishConvolution(Operator &op, Convolution conv,
                               int64_t channels) {
  constexpr int64_t kInt32Type = 2;
  const bool isTransposed = op.is("TRANSPOSE_CONV");
  const unsigned data = isTransposed ? 2 : 0;
  Value bias = op.getInput(isTransposed ? 3 : 2);
  conv.appendBias(op, bias, channels);
  conv.range = op.getRange(data);
  conv.limits = op.getLimits();
  if (op.isFloat())
    return conv.create(op);

  conv.hasNarrowSums =
      bias ? holdsIntegers(bias, 32)
           : op.options.getInt("quantized_bias_type") == kInt32Type;
  if (op.isInt(16) && !op.is("CONV_2D") && !op.is("FULLY_CONNECTED")) {
    op.expect(!bias || !conv.hasNarrowSums,
              "has an int32 bias, which TFLM would read as int64");
    conv.hasNarrowSums = false;
  }
  const double in = op.getQuantization(op.getInput(data)).scale;
  const double out = op.getQuantization(op.getOutput()).scale;
  const bool isInFloat = conv.weights.scales.size() == 1 &&
                         (op.is("FULLY_CONNECTED") || op.is("BATCH_MATMUL"));
  for (float own : conv.weights.scales)
    conv.scales.push_back(
        op.getScale((isInFloat ? getDenseProduct(op, own) : in * own) / out));
  return conv.create(op);
}

static void writeConvolution(Operator &op, Convolution conv) {
  const int64_t channels = conv.shape[3];
  if (Value result = finishConvolution(op, std::move(conv), channels))
    op.write(result);
}

void tfl::lowerConvolution(Operator &op) {
  Shape in = op.getInputShape(), out = op.getOutputShape();
  const bool isDepthwise = op.is("DEPTHWISE_CONV_2D");
  Weights weights = Weights::read(op, 1, 4, isDepthwise ? 3 : 0);
  if (op.isRefused() || !expectImages(op, in, out))
    return;
  Shape filter = weights.shape;
  const int64_t groups = in[3] / filter[3];
  AxisAttr y = getWindow(op, 1, filter[1], in[1], out[1]);
  AxisAttr x = getWindow(op, 2, filter[2], in[2], out[2]);
  if (op.expectShapes(
          filter[0] == out[3] && in[3] % filter[3] == 0 &&
          out[3] % groups == 0 &&
          (!isDepthwise ||
           (filter[3] == 1 &&
            out[3] / groups == op.options.getInt("depth_multiplier")))))
    writeConvolution(op, {op.read(), weights, Integers(out), y, x, groups});
}

static void writeDense(Operator &op, Value input, const Weights &weights) {
  const int64_t channels = weights.shape.front();
  Shape out = op.getOutputShape();
  if (op.expectShapes(!out.empty() && out.back() == channels &&
                      getElementCount(input) ==
                          getElementCount(op.getOutput()) / channels *
                              weights.shape.back()))
    writeConvolution(op, Convolution::makeDense(op, input, weights));
}

void tfl::lowerFullyConnected(Operator &op) {
  const Weights weights = Weights::read(op, 1, 2);
  if (op.expect(op.options.getInt("weights_format") == 0,
                "has shuffled weights"))
    writeDense(op, op.read(), weights);
}

void tfl::lowerTransposedConvolution(Operator &op) {
  Shape in = op.getInputShape(2), out = op.getOutputShape();
  Weights weights = Weights::read(op, 1, 4);
  if (op.isRefused() || !expectImages(op, in, out))
    return;
  // It undoes the convolution from its output to its input.
  AxisAttr down = getWindow(op, 1, weights.shape[1], out[1], in[1]);
  AxisAttr across = getWindow(op, 2, weights.shape[2], out[2], in[2]);
  if (!op.expectShapes(weights.shape[0] == out[3] && weights.shape[3] == in[3]))
    return;
  const Upsampling y = {down.getSize(), down.getStride(), down.getPadding(),
                        out[1]},
                   x = {across.getSize(), across.getStride(),
                        across.getPadding(), out[2]};
  const Integers shape = {in[0], y.getPositions(), x.getPositions(),
                          y.stride * x.stride * out[3]};
  weights.shape = {shape[3], y.getTaps(), x.getTaps(), in[3]};
  if (!expectImages(op, in, shape) || !op.expectSize(shape) ||
      !op.expectSize(weights.shape) ||
      !op.expect(canSpreadWeights(y, x), kSpreadRefusal))
    return;
  weights.setBytes(op, spreadWeights(weights.buffer.getBytes(), out[3], y, x));
  if (Value result = finishConvolution(op,
                                       {op.read(2), weights, shape,
                                        y.getWindow(op.getContext()),
                                        x.getWindow(op.getContext())},
                                       out[3]))
    op.write(interleave(op, result, y, x));
}

/// Whether the second input is one constant matrix that a dense layer takes.
static bool hasDenseWeights(Operator &op) {
  Value stored = op.to.getStored(op.getInput(1));
  return op.to.getFixedBytes(stored) && getShape(stored).size() >= 2 &&
         llvm::product_of(getShape(stored).drop_back(2)) == 1 &&
         (op.isFloat() || (holdsIntegers(stored, 8) &&
                           Quantization::getStored(stored).zero == 0));
}

static void writeProducts(Operator &op, bool transposesA, bool transposesB) {
  const std::string cause = op.to.whyNotHeld(op.getInput(1));
  if (!op.expect(cause.empty(), cause) ||
      !op.expect(getElementTypeOrSelf(op.getInput(1)) ==
                     op.getType().getElementType(),
                 "mixes element types") ||
      !op.expectShapes(op.getInputShape(1).size() >= 2))
    return;
  Shape a = op.getInputShape(0), b = op.getInputShape(1);
  std::optional<Integers> batch =
      getBroadcastShape(a.drop_back(2), b.drop_back(2));
  auto getSide = [](Shape matrix, bool isLast) {
    return matrix[matrix.size() - (isLast ? 1 : 2)];
  };
  const std::array sides = {getSide(a, transposesA), getSide(b, !transposesB)};
  auto extend = [&](Shape matrix) {
    return llvm::to_vector_of<int64_t>(
        llvm::concat<const int64_t>(*batch, matrix));
  };
  if (!op.expectShapes(batch &&
                       getSide(a, !transposesA) == getSide(b, transposesB) &&
                       Shape(extend(sides)) == op.getOutputShape()))
    return;
  const int64_t count = llvm::product_of(*batch);
  SmallVector<Value> operands = {op.read(0), op.read(1)};
  for (Value &operand : operands) {
    Shape matrix = getShape(operand).take_back(2);
    if (!op.expectSize(extend(matrix)))
      return;
    if (getElementCount(operand) != llvm::product_of(extend(matrix)))
      operand = op.broadcast(operand, extend(matrix));
    operand = op.reshape(operand, {count, matrix[0], matrix[1]});
  }
  Quantization second;
  Scale scale;
  if (!op.isFloat()) {
    second = op.getQuantization(op.getInput(1));
    scale = op.getScale(getDenseProduct(op, second.scale) /
                        op.getQuantization(op.getOutput()).scale);
    op.expect(op.isInt(8) || second.zero == 0,
              "has int16 tensors with a zero point");
    op.expect(op.isInt(8) || scale.shift <= kLargestLongShift,
              "has scales that overflow TFLM's arithmetic");
  }
  op.write(op.create<MatmulOp>(op.getType().clone({count, sides[0], sides[1]}),
                               operands[0], operands[1], transposesA,
                               transposesB, op.getRange(), second.zero,
                               scale.multiplier, scale.shift));
}

void tfl::lowerMatmul(Operator &op) {
  const bool transposesA = op.options.getInt("adj_x") != 0,
             transposesB = op.options.getInt("adj_y") != 0;
  Shape a = op.getInputShape();
  if (!op.expectShapes(a.size() >= 2))
    return;
  if (!hasDenseWeights(op))
    return writeProducts(op, transposesA, transposesB);
  const size_t rank = op.getInputShape(1).size();
  Weights weights = Weights::read(op, 1, rank, rank - (transposesB ? 2 : 1));
  if (op.isRefused())
    return;
  weights.shape = {weights.shape[0],
                   llvm::product_of(weights.shape) / weights.shape[0]};
  Value input = op.read();
  if (transposesA)
    input = op.gather(input, Walk({llvm::product_of(a.drop_back(2)),
                                   a[a.size() - 2], a.back()})
                                 .transpose({0, 2, 1}));
  if (op.expectShapes(getShape(input).back() == weights.shape.back()))
    writeDense(op, input, weights);
}
