//===- Derivatives.cpp - One step back through an operator ----------------===//
//
// They only weigh errors against each other, so rounding is ignored.
//
//===----------------------------------------------------------------------===//

#include "Derivatives.h"

#include "llvm/Support/Endian.h"

using namespace mlir;
using namespace crimp;
using namespace crimp::tfl;

using Derivatives = std::optional<SmallVector<Derivative, 2>>;
using Shape = ArrayRef<int64_t>;

static Shape getShape(Value tensor) {
  return cast<RankedTensorType>(tensor.getType()).getShape();
}

std::optional<std::pair<float, float>> crimp::tfl::getClamp(OperatorOp op) {
  int64_t fused = op.getOptions().getInt("fused_activation_function");
  if (fused == 1 || op.is({"RELU"}))
    return std::pair(0.0F, INFINITY);
  if (fused == 2 || op.is({"RELU_N1_TO_1"}))
    return std::pair(-1.0F, 1.0F);
  if (fused == 3 || op.is({"RELU6"}))
    return std::pair(0.0F, 6.0F);
  return std::nullopt;
}

/// For each element of `small`, its place in `large` when it starts at
/// `corner`. An axis on which `large` has size 1 is broadcast instead.
static std::optional<std::vector<int32_t>> mapElements(Shape small, Shape large,
                                                       Shape corner = {}) {
  if (large.size() > small.size())
    return std::nullopt;
  std::vector<int32_t> places = {0};
  for (auto [axis, size] : llvm::enumerate(small)) {
    size_t missing = small.size() - large.size();
    int64_t extent = axis < missing ? 1 : large[axis - missing];
    int64_t start = corner.empty() ? 0 : corner[axis];
    if (extent != 1 && (start < 0 || start + size > extent))
      return std::nullopt;
    std::vector<int32_t> longer;
    for (int32_t place : places)
      for (int64_t i = 0; i < size; ++i)
        longer.push_back(
            int32_t((place * extent) + (extent == 1 ? 0 : start + i)));
    places = std::move(longer);
  }
  return places;
}

static SmallVector<int64_t> readIntegers(Value tensor,
                                         const BufferTable &buffers) {
  SmallVector<int64_t> numbers;
  if (tensor &&
      cast<RankedTensorType>(tensor.getType()).getElementType().isInteger(32))
    for (auto bytes = buffers.getBytes(tensor).value_or(ArrayRef<uint8_t>());
         bytes.size() >= 4; bytes = bytes.drop_front(4))
      numbers.push_back(int32_t(llvm::support::endian::read32le(bytes.data())));
  return numbers;
}

/// Each element of `input` went to one of `places`, times `factor`.
static Derivative gather(Value input, std::vector<int32_t> places,
                         float factor = 1) {
  return {input,
          [places = std::move(places), factor](
              const Vector &gradient, const Activations &, Index, Vector &sum) {
            for (Index i = 0; i < sum.size(); ++i)
              sum[i] += factor * gradient[places[i]];
          },
          nullptr};
}

static Derivative differentiateLayer(const Layer &layer, Value input) {
  auto add = [&layer](const Vector &gradient, const Activations &, Index,
                      Vector &sum) {
    Eigen::Map<const Matrix> rows(gradient.data(), layer.window.getPositions(),
                                  layer.weights.rows());
    Matrix patches;
    if (!layer.isDepthwise())
      patches.noalias() = rows * layer.weights;
    for (Index position = 0; position < rows.rows(); ++position) {
      for (Index tap = 0; tap < layer.window.getTaps(); ++tap) {
        Index start = layer.window.getPixel(position, tap) * layer.depth;
        if (start >= 0 && !layer.isDepthwise())
          sum.segment(start, layer.depth) +=
              patches.row(position).segment(tap * layer.depth, layer.depth);
        else if (start >= 0)
          for (Index row = 0; row < rows.cols(); ++row)
            sum[start + (row / layer.multiplier)] +=
                rows(position, row) * layer.weights(row, tap);
      }
    }
  };
  return {input, add, nullptr};
}

static Derivatives differentiatePool(OperatorOp op) {
  std::optional<Window> window =
      Window::get(op, op.getOptions().getInt("filter_height"),
                  op.getOptions().getInt("filter_width"));
  Value input = op.getInput(0);
  if (!window || getShape(input).back() != getShape(op.getOutput(0)).back())
    return std::nullopt;
  bool isMax = op.is({"MAX_POOL_2D"});
  auto add = [=](const Vector &gradient, const Activations &activations,
                 Index sample, Vector &sum) {
    const Index depth = getShape(input).back();
    Vector values = isMax ? activations.get(input, sample) : Vector();
    for (Index position = 0; position < window->getPositions(); ++position) {
      SmallVector<Index> starts;
      for (Index tap = 0; tap < window->getTaps(); ++tap)
        if (Index pixel = window->getPixel(position, tap); pixel >= 0)
          starts.push_back(pixel * depth);
      if (!isMax)
        for (Index start : starts)
          sum.segment(start, depth) +=
              gradient.segment(position * depth, depth) / float(starts.size());
      for (Index c = 0; isMax && c < depth && !starts.empty(); ++c)
        sum[c + *llvm::max_element(starts, [&](Index a, Index b) {
              return values[a + c] < values[b + c];
            })] += gradient[(position * depth) + c];
    }
  };
  return {{{input, add, isMax ? input : nullptr}}};
}

static Derivatives differentiateBinary(OperatorOp op) {
  if (!op.getInput(1))
    return std::nullopt;
  Shape shape = getShape(op.getOutput(0));
  std::array places = {mapElements(shape, getShape(op.getInput(0))),
                       mapElements(shape, getShape(op.getInput(1)))};
  if (!places[0] || !places[1])
    return std::nullopt;
  SmallVector<Derivative, 2> both;
  for (unsigned side : {0U, 1U}) {
    Value other = op.is({"MUL"}) ? op.getInput(1 - side) : nullptr;
    float sign = side == 1 && op.is({"SUB"}) ? -1 : 1;
    auto add = [=, mine = *places[side], theirs = *places[1 - side]](
                   const Vector &gradient, const Activations &activations,
                   Index sample, Vector &sum) {
      Vector factors = other ? activations.get(other, sample) : Vector();
      for (Index i = 0; i < gradient.size(); ++i)
        sum[mine[i]] += gradient[i] * (other ? factors[theirs[i]] : sign);
    };
    both.push_back({op.getInput(side), add, other});
  }
  return both;
}

static Derivatives differentiateMean(OperatorOp op,
                                     const BufferTable &buffers) {
  Shape shape = getShape(op.getInput(0));
  SmallVector<int64_t> kept(shape);
  auto rank = int64_t(shape.size());
  for (int64_t axis : readIntegers(op.getInput(1), buffers))
    if (axis >= -rank && axis < rank)
      kept[(axis + rank) % rank] = 1;
  if (llvm::product_of(kept) != op.getOutput(0).getType().getNumElements())
    return std::nullopt;
  return {
      {gather(op.getInput(0), *mapElements(shape, kept),
              float(llvm::product_of(kept)) / float(llvm::product_of(shape)))}};
}

/// PAD and CONCATENATION both put each input somewhere in the output.
static Derivatives differentiatePlacing(OperatorOp op,
                                        const BufferTable &buffers) {
  Shape shape = getShape(op.getOutput(0));
  auto rank = int64_t(shape.size());
  bool isPad = !op.is({"CONCATENATION"});
  SmallVector<int64_t> corner(rank);
  SmallVector<int64_t> padding =
      isPad ? readIntegers(op.getInput(1), buffers) : SmallVector<int64_t>();
  int64_t axis = int32_t(op.getOptions().getInt("axis"));
  if (isPad ? padding.size() != 2 * shape.size() : axis < -rank || axis >= rank)
    return std::nullopt;
  for (int64_t i = 0; isPad && i < rank; ++i)
    corner[i] = padding[2 * i];

  SmallVector<Derivative, 2> all;
  for (Value input :
       op.getInputs().take_front(isPad ? 1 : op.getInputs().size())) {
    auto places = getShape(input).size() == shape.size()
                      ? mapElements(getShape(input), shape, corner)
                      : std::nullopt;
    if (!places)
      return std::nullopt;
    all.push_back(gather(input, std::move(*places)));
    if (!isPad)
      corner[(axis + rank) % rank] += getShape(input)[(axis + rank) % rank];
  }
  return all;
}

static Derivatives differentiateElementwise(OperatorOp op) {
  Value input = op.getInput(0);
  if (llvm::product_of(getShape(input)) !=
      op.getOutput(0).getType().getNumElements())
    return std::nullopt;
  if (op.is({"DEQUANTIZE", "EXPAND_DIMS", "QUANTIZE", "RELU", "RELU6",
             "RELU_N1_TO_1", "RESHAPE", "SQUEEZE"}))
    return {{{input,
              [](const Vector &gradient, const Activations &, Index,
                 Vector &sum) { sum += gradient; },
              nullptr}}};

  std::function<float(float)> slope;
  if (op.is({"LOGISTIC"}))
    slope = [](float x) { return 1 / (2 + (2 * std::cosh(x))); };
  else if (op.is({"TANH"}))
    slope = [](float x) { return 1 - (std::tanh(x) * std::tanh(x)); };
  else if (op.is({"HARD_SWISH"}))
    slope = [](float x) {
      return std::abs(x) < 3 ? (x / 3) + 0.5F : float(x > 0);
    };
  else if (auto alpha = op.getOptions().get<FloatAttr>("alpha");
           alpha && op.is({"LEAKY_RELU"}))
    slope = [below = float(alpha.getValueAsDouble())](float x) {
      return x > 0 ? 1 : below;
    };
  else
    return std::nullopt;
  auto add = [=](const Vector &gradient, const Activations &activations,
                 Index sample, Vector &sum) {
    Vector values = activations.get(input, sample);
    for (Index i = 0; i < sum.size(); ++i)
      sum[i] += gradient[i] * slope(values[i]);
  };
  return {{{input, add, input}}};
}

static bool isReasonable(Type type) {
  return getByteSize(type).value_or(0) > 0 &&
         cast<RankedTensorType>(type).getNumElements() <= (1 << 26) &&
         cast<RankedTensorType>(type).getElementType().isIntOrFloat();
}

Derivatives crimp::tfl::getDerivatives(OperatorOp op, const Layer *layer,
                                       const BufferTable &buffers) {
  if (op.getNumResults() != 1 || !op.getInput(0) ||
      !isReasonable(op.getInput(0).getType()) ||
      !isReasonable(op.getResult(0).getType()))
    return std::nullopt;
  if (layer)
    return {{differentiateLayer(*layer, op.getInput(0))}};
  if (op.is({"AVERAGE_POOL_2D", "MAX_POOL_2D"}))
    return differentiatePool(op);
  if (op.is({"MEAN"}))
    return differentiateMean(op, buffers);
  bool isBinary = op.is({"ADD", "MUL", "SUB"});
  if (!isBinary && !op.is({"CONCATENATION", "PAD", "PADV2"}))
    return differentiateElementwise(op);
  if (!llvm::all_of(op.getInputs().getTypes(), isReasonable))
    return std::nullopt;
  return isBinary ? differentiateBinary(op) : differentiatePlacing(op, buffers);
}
