//===- Windows.cpp - TOSA's convolutions, products and pools --------------===//

#include "Converter.h"

#include <set>

using namespace mlir;
using namespace crimp;
using namespace crimp::layer;

struct TosaConverter::Convolution {
  Value input;
  /// Of the result, and of the weights with their channels first.
  Integers shape;
  Integers filter;
  std::vector<uint8_t> weights;
  /// Null for none.
  Value bias;
  Value inputZero;
  AxisAttr y;
  AxisAttr x;
};

static ArrayRef<int64_t> getList(Operation *op, StringRef name) {
  auto list = op->getAttrOfType<DenseI64ArrayAttr>(name);
  return list ? list.asArrayRef() : ArrayRef<int64_t>();
}

/// Along `axis` 0 or 1. Null if the kernels cannot count so far.
static AxisAttr getWindow(Operation *op, size_t axis, int64_t size) {
  ArrayRef<int64_t> dilations = getList(op, "dilation");
  ScopedDiagnosticHandler quiet(op->getContext(), [](Diagnostic &) {});
  return AxisAttr::getChecked([&] { return op->emitError(); }, op->getContext(),
                              size, getList(op, "stride")[axis],
                              dilations.empty() ? 1 : dilations[axis],
                              getList(op, "pad")[2 * axis]);
}

/// Repeats `list` to the length `count`.
template <typename T>
static SmallVector<T> repeatTo(SmallVector<T> list, int64_t count) {
  for (size_t i = 0; int64_t(list.size()) < count; ++i)
    list.push_back(list[i]);
  return list;
}

Value TosaConverter::createConvolution(const Convolution &conv,
                                       tosa::RescaleOp rescale) {
  if (!conv.y || !conv.x ||
      (conv.bias && constants.getBytes(conv.bias).empty()))
    return refuse("has a window out of range, or a bias that is not constant");
  Type element = getElementTypeOrSelf(conv.input);
  auto type = RankedTensorType::get(conv.shape, element);
  const int64_t channels = conv.shape[3],
                groups = getShape(conv.input)[3] / conv.filter[3];
  Value weights = createConstant(element, conv.filter, conv.weights);
  if (!rescale) {
    SmallVector<float> bias(conv.bias ? getElementCount(conv.bias) : 1);
    if (conv.bias)
      std::memcpy(bias.data(), constants.getBytes(conv.bias).data(),
                  4 * bias.size());
    return create<WideConvOp>(
        type, conv.input, weights, conv.y, conv.x, kNoLimits,
        builder.getDenseF32ArrayAttr(repeatTo(bias, channels)), groups);
  }
  const SmallVector<Scale> scales = repeatTo(*getScales(rescale), channels);
  const Integers bias =
      conv.bias ? constants.getIntegers(conv.bias) : Integers(1);
  return create<ConvOp>(
      type, conv.input, weights, conv.y, conv.x,
      getFullRange(int32_t(*constants.getSplat(conv.inputZero)),
                   int32_t(*constants.getSplat(rescale.getOutputZp()))),
      llvm::to_vector_of<int32_t>(repeatTo(bias, channels)),
      getMultipliers(scales), getShifts(scales), groups);
}

Value TosaConverter::lowerWeighted(Operation *op, tosa::RescaleOp rescale) {
  Value input = op->getOperand(0), weights = op->getOperand(1);
  Value inputZero = op->getOperands().take_back(2)[0],
        weightZero = op->getOperands().back();
  if (getElementTypeOrSelf(input) != getElementTypeOrSelf(weights) ||
      (rescale ? !holdsIntegers(input, 8) || !constants.getSplat(inputZero) ||
                     !constants.getSplat(weightZero)
               : !holdsFloats(input)))
    return nullptr;
  if (auto matmul = dyn_cast<tosa::MatMulOp>(op))
    return lowerMatmul(matmul, rescale);
  ArrayRef<uint8_t> bytes = constants.getBytes(weights);
  if (bytes.empty() || (rescale && constants.getSplat(weightZero) != 0))
    return refuse("has weights that are not constant");
  Shape filter = getShape(weights), out = getShape(op->getResult(0));
  Convolution conv{read(input),
                   Integers(out),
                   Integers(filter),
                   bytes,
                   op->getOperand(2),
                   inputZero,
                   {},
                   {}};
  if (isa<tosa::DepthwiseConv2DOp>(op)) {
    const Walk walk =
        Walk({filter[0], filter[1], out[3], 1}).transpose({2, 0, 1, 3});
    conv.weights = walk.apply(bytes, getElementBytes(weights));
    conv.filter = walk.sizes;
  }
  if (!isa<tosa::TransposeConv2DOp>(op)) {
    conv.y = getWindow(op, 0, conv.filter[1]);
    conv.x = getWindow(op, 1, conv.filter[2]);
    return createConvolution(conv, rescale);
  }

  ArrayRef<int64_t> strides = getList(op, "stride"),
                    margins = getList(op, "out_pad");
  const Upsampling y = {filter[1], strides[0], -margins[0], out[1]},
                   x = {filter[2], strides[1], -margins[2], out[2]};
  for (const Upsampling &axis : {y, x})
    if (axis.padding < 0 || axis.padding >= axis.size ||
        std::max(axis.size, axis.stride) > kLargestSide)
      return refuse("adds outputs before the first that has an input");
  conv.shape = {out[0], y.getPositions(), x.getPositions(),
                y.stride * x.stride * out[3]};
  conv.filter = {conv.shape[3], y.getTaps(), x.getTaps(), filter[3]};
  if (conv.shape[3] > kLargestSide ||
      llvm::product_of(conv.filter) > kLargestTensorBytes)
    return refuse("has over 65,535 channels for each stride");
  if (!canSpreadWeights(y, x))
    return refuse(kSpreadRefusal);
  conv.weights = spreadWeights(bytes, out[3], y, x);
  conv.y = y.getWindow(getContext());
  conv.x = x.getWindow(getContext());
  Value result = createConvolution(conv, rescale);
  return result ? interleave(*this, result, y, x) : nullptr;
}

Value TosaConverter::lowerMatmul(tosa::MatMulOp op, tosa::RescaleOp rescale) {
  Shape a = getShape(op.getA()), b = getShape(op.getB());
  const int32_t bZero = rescale ? int32_t(*constants.getSplat(op.getBZp())) : 0;
  if (ArrayRef<uint8_t> bytes = constants.getBytes(op.getB());
      !bytes.empty() && b[0] == 1 && bZero == 0) {
    const Walk walk = Walk({1, 1, b[1], b[2]}).transpose({3, 0, 1, 2});
    AxisAttr point = AxisAttr::getPoint(getContext());
    return createConvolution({reshape(read(op.getA()), {1, a[1], 1, a[2]}),
                              {1, a[1], 1, b[2]},
                              walk.sizes,
                              walk.apply(bytes, getElementBytes(op.getB())),
                              nullptr,
                              op.getAZp(),
                              point,
                              point},
                             rescale);
  }
  const SmallVector<Scale> scales =
      rescale ? *getScales(rescale) : SmallVector<Scale>(1);
  if (scales.size() != 1)
    return nullptr;
  Value first = read(op.getA());
  return create<MatmulOp>(
      RankedTensorType::get(getShape(op), getElementTypeOrSelf(first)), first,
      read(op.getB()), false, false,
      rescale
          ? getFullRange(int32_t(*constants.getSplat(op.getAZp())),
                         int32_t(*constants.getSplat(rescale.getOutputZp())))
          : getFullRange(),
      bZero, scales[0].multiplier, scales[0].shift);
}

Value TosaConverter::lowerPool(Operation *op) {
  Value input = op->getOperand(0);
  ArrayRef<int64_t> sizes = getList(op, "kernel");
  AxisAttr y = getWindow(op, 0, sizes[0]), x = getWindow(op, 1, sizes[1]);
  auto average = dyn_cast<tosa::AvgPool2dOp>(op);
  if (!y || !x)
    return refuse("has a window out of range");
  // TOSA multiplies by a reciprocal that is 2^-30 too large. Up to this many
  // taps, that only moves halves away from zero.
  const int64_t mostTaps = holdsIntegers(input, 8) ? 1 << 20 : 1 << 12;
  if (average && !holdsFloats(input) &&
      (constants.getSplat(average.getInputZp()) != 0 ||
       constants.getSplat(average.getOutputZp()) != 0 ||
       sizes[0] * sizes[1] > mostTaps))
    return refuse("has a zero point, or too large a window");
  return create<PoolOp>(op->getResult(0).getType(), read(input), y, x,
                        getFullRange(), bool(average),
                        holdsIntegers(input, 8)
                            ? nullptr
                            : builder.getDenseF32ArrayAttr(kNoLimits));
}
