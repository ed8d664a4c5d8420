//===- Layer.cpp - An int8 layer as a product of matrices -----------------===//

#include "Layer.h"

#include "llvm/Support/Endian.h"

using namespace mlir;
using namespace crimp;
using namespace crimp::tfl;

std::optional<Window> Window::get(OperatorOp op, int64_t height,
                                  int64_t width) {
  auto input = op.getInput(0).getType();
  auto output = op.getOutput(0).getType();
  if (input.getRank() != 4 || output.getRank() != 4 ||
      input.getDimSize(0) != output.getDimSize(0) ||
      !llvm::isUInt<15>(height) || !llvm::isUInt<15>(width) ||
      height * width == 0)
    return std::nullopt;
  Fields options = op.getOptions();
  auto getAxis = [&](int64_t axis, int64_t kernel, const std::string &letter) {
    Axis result{input.getDimSize(axis),
                output.getDimSize(axis),
                kernel,
                int32_t(options.getInt("stride_" + letter)),
                int32_t(options.getInt("dilation_" + letter + "_factor", 1)),
                0};
    int64_t reach = ((result.output - 1) * result.stride) +
                    ((kernel - 1) * result.dilation) + 1;
    result.padding = std::max<int64_t>(reach - result.input, 0) / 2;
    return result;
  };
  Window window;
  window.batches = input.getDimSize(0);
  window.rows = getAxis(1, height, "h");
  window.columns = getAxis(2, width, "w");
  return window;
}

Window Window::getPointwise(int64_t count) {
  Window window;
  window.batches = count;
  return window;
}

int64_t Window::Axis::getSource(int64_t position, int64_t tap) const {
  int64_t source = (position * stride) + (tap * dilation) - padding;
  return source < input ? source : -1;
}

Index Window::getPixel(Index position, Index tap) const {
  int64_t x =
      columns.getSource(position % columns.output, tap % columns.kernel);
  position /= columns.output;
  int64_t y = rows.getSource(position % rows.output, tap / columns.kernel);
  return x < 0 || y < 0
             ? -1
             : ((((position / rows.output) * rows.input) + y) * columns.input) +
                   x;
}

static bool isInt8(TypedValue<RankedTensorType> tensor) {
  if (!tensor || !tensor.getType().getElementType().isSignlessInteger(8) ||
      getByteSize(tensor.getType()).value_or(0) == 0)
    return false;
  Fields quantization = getQuantization(tensor);
  ArrayRef<float> scales = quantization.getVector<float>("scale");
  return !scales.empty() && !quantization.has("details") &&
         llvm::all_of(scales, [](float scale) {
           return std::isnormal(scale) && scale > 0;
         });
}

/// Empty unless `tensor` is a dense constant that nothing writes to.
static ArrayRef<uint8_t> getDenseBytes(Value tensor,
                                       const BufferTable &buffers) {
  auto constant = tensor.getDefiningOp<ConstantOp>();
  if (!constant || constant.getOpaque() ||
      buffers.lookup(constant).getIsMutable())
    return {};
  return buffers.lookup(constant).getBytes();
}

static bool readGeometry(Layer &layer) {
  OperatorOp op = layer.op;
  ArrayRef<int64_t> shape = op.getInput(1).getType().getShape();
  RankedTensorType input = op.getInput(0).getType();
  int64_t channels = shape.empty() ? 0 : shape.front();
  if (op.is({"FULLY_CONNECTED"})) {
    if (shape.size() != 2 || op.getOptions().getInt("weights_format") != 0 ||
        input.getNumElements() % shape[1] != 0)
      return false;
    layer.depth = shape[1];
    layer.window = Window::getPointwise(input.getNumElements() / shape[1]);
  } else {
    std::optional<Window> window =
        shape.size() == 4 ? Window::get(op, shape[1], shape[2]) : std::nullopt;
    if (!window)
      return false;
    layer.window = *window;
    layer.depth = input.getDimSize(3);
    if (op.is({"DEPTHWISE_CONV_2D"})) {
      channels = shape[3];
      layer.multiplier = channels / layer.depth;
      if (shape[0] != 1 || channels % layer.depth != 0)
        return false;
    } else if (shape[3] != layer.depth) {
      return false;
    }
  }
  layer.weights.resize(channels,
                       op.getInput(1).getType().getNumElements() / channels);
  return op.getOutput(0).getType().getNumElements() ==
         layer.window.getPositions() * channels;
}

/// A depthwise filter has its channels last.
static Index getPlace(const Layer &layer, Index row, Index column) {
  return layer.isDepthwise() ? (column * layer.weights.rows()) + row
                             : (row * layer.weights.cols()) + column;
}

std::optional<Layer> Layer::match(OperatorOp op, const BufferTable &buffers) {
  Layer layer;
  layer.op = op;
  if (!op.is({"CONV_2D", "DEPTHWISE_CONV_2D", "FULLY_CONNECTED"}) ||
      !isInt8(op.getInput(0)) || !isInt8(op.getInput(1)) ||
      !isInt8(op.getOutput(0)) || !readGeometry(layer))
    return std::nullopt;
  const Index rows = layer.weights.rows();
  ArrayRef<uint8_t> bytes = getDenseBytes(op.getInput(1), buffers);
  Fields quantization = getQuantization(op.getInput(1));
  ArrayRef<float> scales = quantization.getVector<float>("scale");
  layer.isPerChannel = scales.size() > 1;
  if (bytes.empty() ||
      llvm::any_of(quantization.getVector<int64_t>("zero_point"),
                   llvm::identity()) ||
      (layer.isPerChannel && (Index(scales.size()) != rows ||
                              quantization.getInt("quantized_dimension") !=
                                  (layer.isDepthwise() ? 3 : 0))))
    return std::nullopt;

  layer.inputScale =
      getQuantization(op.getInput(0)).getVector<float>("scale").front();
  layer.scales.resize(rows);
  for (Index row = 0; row < rows; ++row) {
    layer.scales[row] = scales[layer.isPerChannel ? row : 0];
    for (Index column = 0; column < layer.weights.cols(); ++column)
      layer.weights(row, column) =
          layer.scales[row] *
          float(int8_t(bytes[getPlace(layer, row, column)]));
  }
  if (auto bias = op.getInput(2)) {
    bytes = getDenseBytes(bias, buffers);
    if (!bias.getType().getElementType().isInteger(32) ||
        Index(bytes.size()) != 4 * rows)
      return std::nullopt;
    // Kernels take this scale for the bias, whatever its record says.
    layer.bias = double(layer.inputScale) * layer.scales.cast<double>();
    for (Index row = 0; row < rows; ++row)
      layer.bias[row] *=
          int32_t(llvm::support::endian::read32le(&bytes[4 * row]));
  }
  return layer;
}

bool Layer::canChange(TargetAttr target) const {
  OperatorOp own = op;
  Value filter = own.getInput(1);
  Value offsets = own.getInput(2);
  return filter.hasOneUse() && (!offsets || offsets.hasOneUse()) && target &&
         (target.supports(Codec::Huffman) || target.supports(Codec::Lut)) &&
         !whyNotDecodable(*filter.use_begin(), target);
}

static void replaceContents(Value tensor, std::vector<uint8_t> bytes,
                            const Vector &scales, BufferTable &buffers) {
  auto constant = tensor.getDefiningOp<ConstantOp>();
  MLIRContext *context = tensor.getContext();
  constant.setBuffer(
      buffers
          .create(constant.getLoc(), "requantized", std::move(bytes),
                  int64_t(buffers.lookup(constant).getAlignment()))
          .getSymName());
  Fields quantization = getQuantization(tensor).erase("min", "max");
  if (size_t count = quantization.getVector<float>("scale").size()) {
    SmallVector<float> stored(count, scales[0]);
    std::copy_n(scales.data(), std::min<size_t>(count, scales.size()),
                stored.begin());
    quantization.setVector<float>(context, "scale", stored);
    Fields fields =
        getFields(tensor).set("quantization", quantization.getAttr(context));
    setRecord(tensor, getRecord(tensor).withFields(fields.getAttr(context)));
  }
}

static void writeBias(OperatorOp op, const Eigen::VectorXd &bias,
                      const Vector &scales, BufferTable &buffers) {
  std::vector<uint8_t> bytes(4 * bias.size());
  for (Index row = 0; row < bias.size(); ++row) {
    double level =
        scales[row] > 0 ? std::nearbyint(bias[row] / scales[row]) : 0;
    llvm::support::endian::write32le(
        &bytes[4 * row],
        int32_t(std::clamp<double>(level, INT32_MIN, INT32_MAX)));
  }
  replaceContents(op.getInput(2), std::move(bytes), scales, buffers);
}

void Layer::write(OperatorOp copy, BufferTable &buffers, const Rounded &rounded,
                  const Matrix &meanInputs) const {
  Eigen::VectorXd newBias = bias;
  for (Index row = 0; row < bias.size() && meanInputs.size() != 0; ++row)
    newBias[row] +=
        (weights.row(row) - (rounded.steps[row] * rounded.levels.row(row)))
            .dot(meanInputs.row(isDepthwise() ? row : 0));

  // Huffman does not mind levels that are far apart, and a small scale keeps
  // the bias and the accumulator precise, so long as the bias still fits.
  double spread = 127 / std::max(rounded.levels.cwiseAbs().maxCoeff(), 1.0F);
  for (Index row = 0; row < bias.size(); ++row)
    spread = std::min(spread,
                      std::ldexp(double(inputScale) * rounded.steps[row], 24) /
                          std::abs(newBias[row]));
  const float factor = std::max(std::floor(float(spread)), 1.0F);
  Vector newScales = rounded.steps / factor;

  std::vector<uint8_t> bytes(weights.size());
  for (Index row = 0; row < weights.rows(); ++row)
    for (Index column = 0; column < weights.cols(); ++column)
      bytes[getPlace(*this, row, column)] =
          uint8_t(int8_t(factor * rounded.levels(row, column)));
  replaceContents(copy.getInput(1), std::move(bytes), newScales, buffers);
  if (bias.size() != 0)
    writeBias(copy, newBias, inputScale * newScales, buffers);
}

Matrix Layer::getRowInputs(const Eigen::RowVectorXf &patch) const {
  if (!isDepthwise())
    return patch;
  Matrix inputs(weights.rows(), weights.cols());
  for (Index row = 0; row < inputs.rows(); ++row)
    for (Index tap = 0; tap < inputs.cols(); ++tap)
      inputs(row, tap) = patch[(tap * depth) + (row / multiplier)];
  return inputs;
}

void Layer::shiftBias(BufferTable &buffers,
                      const Eigen::RowVectorXf &patch) const {
  Matrix inputs = getRowInputs(patch);
  Eigen::VectorXd shifted = bias;
  for (Index row = 0; row < bias.size(); ++row)
    shifted[row] += weights.row(row).dot(inputs.row(isDepthwise() ? row : 0));
  writeBias(op, shifted, inputScale * scales, buffers);
}
