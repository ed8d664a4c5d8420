//===- Images.cpp - Windows, pooling and resizing -------------------------===//

#include "Rules.h"

#include <cmath>

using namespace mlir;
using namespace crimp;
using namespace crimp::tfl;
using layer::AxisAttr;
using layer::kLargestSide;

bool tfl::expectImages(Operator &op, Shape in, Shape out) {
  if (!op.expectShapes(in.size() == 4 && out.size() == 4 && in[0] == out[0]))
    return false;
  return op.expect(std::max({in[0] * in[1], in[2], in[3], out[0] * out[1],
                             out[2], out[3]}) <= kLargestSide,
                   "has over 65,535 rows, columns or channels");
}

AxisAttr tfl::getWindow(Operator &op, size_t axis, int64_t size, int64_t inputs,
                        int64_t outputs) {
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
  const int64_t span = ((size - 1) * dilation) + 1;
  const int64_t starts = padding == Same ? inputs : inputs - span + 1;
  if (!op.expectShapes(outputs == (starts + stride - 1) / stride))
    return nullptr;
  const int64_t excess = ((outputs - 1) * stride) + span - inputs;
  return AxisAttr::get(op.getContext(), size, stride, dilation,
                       std::max<int64_t>(excess, 0) / 2);
}

void tfl::lowerPool(Operator &op) {
  Shape in = op.getInputShape(), out = op.getOutputShape();
  if (!expectImages(op, in, out) || !op.expectShapes(in[3] == out[3]))
    return;
  AxisAttr y =
      getWindow(op, 1, op.options.getInt("filter_height"), in[1], out[1]);
  AxisAttr x =
      getWindow(op, 2, op.options.getInt("filter_width"), in[2], out[2]);
  if (!op.isFloat()) {
    const Quantization from = op.getQuantization(op.getInput()),
                       to = op.getQuantization(op.getOutput());
    op.expect(from.zero == to.zero && std::abs(from.scale - to.scale) <= 1e-6,
              "changes the scale or zero point");
  }
  layer::RangeAttr range = op.getRange();
  const layer::Limits limits = op.getLimits();
  if (op.isRefused() ||
      !op.expect(!op.isInt(16) || y.getSize() * x.getSize() < kLargestSide,
                 "sums so many elements that it may overflow"))
    return;
  auto pool = [&](Value input, layer::Limits own) {
    return op.create<layer::PoolOp>(
        op.getType(), input, y, x, range, !op.is("MAX_POOL_2D"),
        op.isInt(8) ? nullptr : op.builder.getDenseF32ArrayAttr(own));
  };
  if (!op.is("L2_POOL_2D"))
    return op.write(pool(op.read(), limits));
  Value mean =
      pool(op.combine(layer::BinaryKind::Multiply, op.read(), op.read()),
           layer::kNoLimits);
  op.write(op.clamp(op.create<layer::UnaryOp>(layer::UnaryKind::Sqrt, mean),
                    limits));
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

static void addFloatSources(const Sampling &axis,
                            SmallVectorImpl<int32_t> &sources) {
  auto [above, below] = axis.getStep();
  const float step = float(above) / float(below);
  const float centre = axis.usesCentres ? 0.5F : 0;
  for (int64_t i = 0; i < axis.outputs; ++i) {
    const float place = ((float(i) + centre) * step) - centre;
    auto getInside = [&](float index) {
      return int32_t(std::clamp<float>(index, 0, float(axis.inputs - 1)));
    };
    const int32_t first = getInside(std::floor(place));
    sources.append({first, getInside(std::ceil(place)),
                    llvm::bit_cast<int32_t>(place - float(first))});
  }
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
      if (op.isFloat())
        addFloatSources(axis, sources);
      else
        op.expect(addBilinearSources(axis, sources),
                  "enlarges so much that TFLM reads beyond its input");
    } else {
      op.expect(in[3] * layer::getElementBytes(op.getInput()) <= kLargestSide,
                "has pixels of over 65,535 bytes");
      addNearestSources(axis, sources);
    }
  }
  op.write(
      op.create<layer::ResizeOp>(op.getType(), op.read(), sources, isBilinear));
}
