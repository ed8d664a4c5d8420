//===- Images.cpp - Convolutions, dense layers, pooling and resizing ------===//

#include "Operator.h"

#include "mlir/IR/TypeUtilities.h"

#include <cmath>

using namespace mlir;
using namespace crimp;
using namespace crimp::tfl;
using layer::AxisAttr;
using layer::kLargestSide;

static bool expectImages(Operator &op, Shape in, Shape out) {
  if (!op.expectShapes(in.size() == 4 && out.size() == 4 && in[0] == out[0]))
    return false;
  return op.expect(std::max({in[0] * in[1], in[2], in[3], out[0] * out[1],
                             out[2], out[3]}) <= kLargestSide,
                   "has over 65,535 rows, columns or channels");
}

/// Along `axis` 1 or 2. Null after a refusal.
static AxisAttr getWindow(Operator &op, size_t axis, int64_t size) {
  enum Padding : uint8_t { Same, Valid };
  const std::string letter = axis == 1 ? "h" : "w";
  const int64_t stride = op.options.getInt("stride_" + letter);
  const int64_t dilation =
      op.options.getInt("dilation_" + letter + "_factor", 1);
  const int64_t padding = op.options.getInt("padding");
  if (!op.expect(std::min({size, stride, dilation}) >= 1 &&
                     std::max({size, stride, dilation}) <= kLargestSide &&
                     (size - 1) * dilation < kLargestSide &&
                     (padding == Same || padding == Valid),
                 "has a window, stride, dilation or padding out of range"))
    return nullptr;
  const int64_t inputs = op.getInputShape()[axis];
  const int64_t outputs = op.getOutputShape()[axis];
  const int64_t span = ((size - 1) * dilation) + 1;
  const int64_t starts = padding == Same ? inputs : inputs - span + 1;
  if (!op.expectShapes(outputs == (starts + stride - 1) / stride))
    return nullptr;
  const int64_t excess = ((outputs - 1) * stride) + span - inputs;
  return AxisAttr::get(op.getContext(), size, stride, dilation,
                       std::max<int64_t>(excess, 0) / 2);
}

static bool expectWeights(Operator &op, size_t rank) {
  Value weights = op.getInput(1);
  if (!op.expect(op.to.getFixedBytes(weights).has_value(),
                 "has weights that are sparse or not constant") ||
      !op.expect(getElementTypeOrSelf(weights).isSignlessInteger(8),
                 "has weights that are not int8"))
    return false;
  const std::string cause = op.to.whyNotHeld(weights);
  op.expect(cause.empty(), cause);
  return op.expectShapes(op.getInputShape(1).size() == rank);
}

/// One for each channel, or one for all.
static ArrayRef<float> getWeightScales(Operator &op, int64_t channels) {
  Fields quantization = getQuantization(op.getInput(1));
  ArrayRef<float> scales = quantization.getVector<float>("scale");
  ArrayRef<int64_t> zeros = quantization.getVector<int64_t>("zero_point");
  Shape shape = op.getInputShape(1);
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

static void writeConvolution(Operator &op, Value input, Value weights,
                             Shape shape, AxisAttr y, AxisAttr x,
                             int64_t groups) {
  const int64_t channels = shape[3];
  const double in = op.getQuantization(op.getInput()).scale;
  const double out = op.getQuantization(op.getOutput()).scale;
  ArrayRef<float> scales = getWeightScales(op, channels);
  const Integers bias =
      op.getInput(2) ? op.getIntegers(2, "bias") : Integers(channels);
  if (!op.expectShapes(int64_t(bias.size()) == channels))
    return;
  SmallVector<int32_t> multipliers, shifts;
  for (float own : scales) {
    const bool isInFloat = scales.size() == 1 && op.is("FULLY_CONNECTED");
    const Scale scale =
        op.getScale((isInFloat ? getDenseProduct(op, own) : in * own) / out);
    multipliers.push_back(scale.multiplier);
    shifts.push_back(scale.shift);
  }
  multipliers.resize(channels, multipliers.front());
  shifts.resize(channels, shifts.front());
  op.write(op.create<layer::ConvOp>(
      op.getType().clone(shape), input, weights, y, x, op.getRange(),
      llvm::to_vector_of<int32_t>(bias), multipliers, shifts, groups));
}

static BufferOp getWeightBuffer(Operator &op) {
  return op.to.buffers.lookup(op.getInput(1).getDefiningOp<ConstantOp>());
}

/// A depthwise filter has its channels last.
static Value putChannelsFirst(Operator &op) {
  Shape shape = op.getInputShape(1);
  ArrayRef<uint8_t> stored = getWeightBuffer(op).getBytes();
  std::vector<uint8_t> bytes;
  bytes.reserve(stored.size());
  for (int64_t channel = 0; channel < shape[3]; ++channel)
    for (size_t place = channel; place < stored.size(); place += shape[3])
      bytes.push_back(stored[place]);
  BufferOp buffer =
      op.to.buffers.getOrCreate(op.loc, "depthwise", std::move(bytes), 16);
  return op.to.createConstant(op.getInput(1), buffer,
                              {shape[3], shape[1], shape[2], 1});
}

void tfl::lowerConvolution(Operator &op) {
  Shape in = op.getInputShape(), out = op.getOutputShape();
  if (!expectWeights(op, 4) || !expectImages(op, in, out))
    return;
  Shape filter = op.getInputShape(1);
  const bool isDepthwise = op.is("DEPTHWISE_CONV_2D");
  const int64_t groups = isDepthwise ? in[3] : in[3] / filter[3];
  AxisAttr y = getWindow(op, 1, filter[1]);
  AxisAttr x = getWindow(op, 2, filter[2]);
  if (!op.expectShapes(
          isDepthwise
              ? filter[0] == 1 && filter[3] == out[3] && out[3] % groups == 0 &&
                    out[3] / groups == op.options.getInt("depth_multiplier")
              : filter[0] == out[3] && in[3] % filter[3] == 0 &&
                    out[3] % groups == 0))
    return;
  Value input = op.read();
  Value weights =
      isDepthwise
          ? putChannelsFirst(op)
          : op.to.createConstant(op.getInput(1), getWeightBuffer(op), filter);
  writeConvolution(op, input, weights, out, y, x, groups);
}

void tfl::lowerFullyConnected(Operator &op) {
  if (!expectWeights(op, 2) ||
      !op.expect(op.options.getInt("weights_format") == 0,
                 "has shuffled weights"))
    return;
  const int64_t channels = op.getInputShape(1)[0],
                depth = op.getInputShape(1)[1];
  const int64_t rows = op.getType().getNumElements() / channels;
  const std::array<int64_t, 4> in = {1, rows, 1, depth},
                               out = {1, rows, 1, channels};
  Shape declared = op.getOutputShape();
  if (!op.expectShapes(!declared.empty() && declared.back() == channels &&
                       layer::getBytes(op.getInput()) == rows * depth) ||
      (rows > 1 && !expectImages(op, in, out)))
    return;
  Value input = op.reshape(op.read(), in);
  Value weights = op.to.createConstant(op.getInput(1), getWeightBuffer(op),
                                       {channels, 1, 1, depth});
  AxisAttr point = AxisAttr::getPoint(op.getContext());
  writeConvolution(op, input, weights, out, point, point, /*groups=*/1);
}

void tfl::lowerPool(Operator &op) {
  Shape in = op.getInputShape(), out = op.getOutputShape();
  if (!expectImages(op, in, out) || !op.expectShapes(in[3] == out[3]))
    return;
  AxisAttr y = getWindow(op, 1, op.options.getInt("filter_height"));
  AxisAttr x = getWindow(op, 2, op.options.getInt("filter_width"));
  const Quantization from = op.getQuantization(op.getInput()),
                     to = op.getQuantization(op.getOutput());
  if (op.expect(from.zero == to.zero && std::abs(from.scale - to.scale) <= 1e-6,
                "changes the scale or zero point"))
    op.write(op.create<layer::PoolOp>(op.getType(), op.read(), y, x,
                                      op.getRange(), op.is("AVERAGE_POOL_2D")));
}

namespace {
/// How one axis is resized.
struct Sampling {
  int64_t inputs;
  int64_t outputs;
  bool alignsCorners;
  bool usesCentres;

  /// The step between samples is the first over the second.
  std::pair<int64_t, int64_t> getStep() const {
    return alignsCorners && outputs > 1 ? std::pair(inputs - 1, outputs - 1)
                                        : std::pair(inputs, outputs);
  }
};
} // namespace

static void addNearestSources(const Sampling &axis,
                              SmallVectorImpl<int32_t> &sources) {
  auto [above, below] = axis.getStep();
  const float step = float(above) / float(below);
  for (int64_t i = 0; i < axis.outputs; ++i) {
    const float place = (float(i) + (axis.usesCentres ? 0.5F : 0)) * step;
    const auto source = int64_t(axis.alignsCorners ? std::round(place) : place);
    sources.push_back(int32_t(std::min(source, axis.inputs - 1)));
  }
}

/// Fails if the step, which has ten fraction bits, drifts beyond the input.
static bool addBilinearSources(const Sampling &axis,
                               SmallVectorImpl<int32_t> &sources) {
  auto [above, below] = axis.getStep();
  const int64_t step = ((1024 * above) + (below / 2)) / below;
  for (int64_t i = 0; i < axis.outputs; ++i) {
    const int64_t place =
        (i * step) + (axis.usesCentres ? (step / 2) - 512 : 0);
    if (place / 1024 >= axis.inputs)
      return false;
    sources.append({int32_t(place / 1024),
                    int32_t(std::min((place + 1023) / 1024, axis.inputs - 1)),
                    int32_t(place % 1024)});
  }
  return true;
}

void tfl::lowerResize(Operator &op) {
  Shape in = op.getInputShape(), out = op.getOutputShape();
  const Integers size = op.getIntegers(1, "size");
  if (!expectImages(op, in, out) ||
      !op.expectShapes(in[3] == out[3] && Shape(size) == out.slice(1, 2)))
    return;
  const bool isBilinear = op.is("RESIZE_BILINEAR");
  SmallVector<int32_t> sources;
  for (size_t number : {1, 2}) {
    const Sampling axis = {in[number], out[number],
                           op.options.getInt("align_corners") != 0,
                           op.options.getInt("half_pixel_centers") != 0};
    if (isBilinear) {
      op.expect(!axis.alignsCorners || !axis.usesCentres,
                "aligns both corners and centres");
      op.expect(addBilinearSources(axis, sources),
                "enlarges so much that TFLM reads beyond its input");
    } else {
      addNearestSources(axis, sources);
    }
  }
  op.write(
      op.create<layer::ResizeOp>(op.getType(), op.read(), sources, isBilinear));
}
