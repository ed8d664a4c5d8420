//===- Verifiers.cpp - What the kernels rely on ---------------------------===//

#include "crimp/Dialect/Layer/Internal/Layer.h"

using namespace mlir;
using namespace crimp;
using namespace crimp::layer;

LogicalResult AxisAttr::verify(function_ref<InFlightDiagnostic()> emitError,
                               int64_t size, int64_t stride, int64_t dilation,
                               int64_t padding) {
  if (std::min({size, stride, dilation, padding + 1}) < 1 ||
      std::max({size, stride, dilation, padding}) > kLargestSide ||
      (size - 1) * dilation > kLargestSide)
    return emitError() << "expected a window within " << kLargestSide
                       << " positions";
  return success();
}

LogicalResult RangeAttr::verify(function_ref<InFlightDiagnostic()> emitError,
                                int64_t inputZero, int64_t outputZero,
                                int64_t min, int64_t max) {
  if (!llvm::all_of(std::array{inputZero, outputZero, min, max},
                    llvm::isInt<8>) ||
      min > max)
    return emitError() << "expected int8 values, and limits in order";
  return success();
}

static LogicalResult verifyScales(Operation *op, ArrayRef<int32_t> multipliers,
                                  ArrayRef<int32_t> shifts) {
  if (llvm::is_contained(multipliers, INT32_MIN) ||
      llvm::any_of(shifts,
                   [](int32_t shift) { return shift < -31 || shift > 31; }))
    return op->emitOpError(
        "expected multipliers above -2^31, and shifts from -31 to 31");
  return success();
}

static LogicalResult verifySameShape(Operation *op) {
  if (getShape(op->getOperand(0)) != getShape(op->getResult(0)))
    return op->emitOpError("expected a result of its input's shape");
  return success();
}

static LogicalResult verifyImages(Operation *op, bool keepsChannels) {
  ArrayRef<int64_t> in = getShape(op->getOperand(0));
  ArrayRef<int64_t> out = getShape(op->getResult(0));
  if (in[0] != out[0] || (keepsChannels && in[3] != out[3]))
    return op->emitOpError() << "expected a result with its input's batch"
                             << (keepsChannels ? " and channels" : "");
  for (ArrayRef<int64_t> image : {in, out})
    if (*llvm::min_element(image) < 1 ||
        std::max({image[0] * image[1], image[2], image[3]}) > kLargestSide)
      return op->emitOpError() << "expected from 1 to " << kLargestSide
                               << " rows, columns and channels";
  return success();
}

LogicalResult ConvOp::verify() {
  const auto groups = int64_t(getGroups());
  if (failed(verifyScales(*this, getMultipliers(), getShifts())) ||
      (!isDense() && failed(verifyImages(*this, /*keepsChannels=*/false))))
    return failure();
  for (ArrayRef<int32_t> list : {getBias(), getMultipliers(), getShifts()})
    if (int64_t(list.size()) != getChannels())
      return emitOpError() << "expected a bias and a scale for each of "
                           << getChannels() << " channels, found "
                           << list.size();
  if (getChannels() % groups != 0 || getShape(getInput())[3] % groups != 0)
    return emitOpError() << "expected channels that divide into " << groups
                         << " groups";
  std::array shape = {getChannels(), getY().getSize(), getX().getSize(),
                      getShape(getInput())[3] / groups};
  bool isLaidOut = getKernel() && getShape(getWeights()).size() <= 2;
  if (!isLaidOut &&
      (getShape(getWeights()) != ArrayRef(shape) ||
       !getWeights().getType().getElementType().isSignlessInteger(8)))
    return emitOpError() << "expected int8 weights of shape " << ArrayRef(shape)
                         << ", found " << getWeights().getType();
  return success();
}

LogicalResult PoolOp::verify() {
  if (failed(verifyImages(*this, /*keepsChannels=*/true)))
    return failure();
  for (auto [axis, number] : {std::pair(getY(), 1), std::pair(getX(), 2)})
    if (axis.getDilation() != 1 || axis.getPadding() >= axis.getSize() ||
        ((getShape(*this)[number] - 1) * axis.getStride()) -
                axis.getPadding() >=
            getShape(getInput())[number])
      return emitOpError("expected undilated windows that all meet the input");
  return success();
}

LogicalResult BinaryOp::verify() {
  ArrayRef<int64_t> shape = getShape(*this);
  for (Value operand : getOperands())
    if (getShape(operand).size() > shape.size() ||
        !llvm::all_of(
            llvm::zip(llvm::reverse(getShape(operand)), llvm::reverse(shape)),
            [](auto sizes) {
              return std::get<0>(sizes) == 1 ||
                     std::get<0>(sizes) == std::get<1>(sizes);
            }))
      return emitOpError() << "cannot broadcast " << operand.getType() << " to "
                           << getType();
  if (!llvm::isInt<8>(getBZero()))
    return emitOpError("expected an int8 'b_zero'");
  return verifyScales(*this, getMultipliers(), getShifts());
}

LogicalResult LookupOp::verify() { return verifySameShape(*this); }

LogicalResult ConvertOp::verify() {
  if (getInput().getType().getElementType().isF32() &&
      getType().getElementType().isF32())
    return emitOpError("expected integers on at least one side");
  return success(succeeded(verifySameShape(*this)) &&
                 succeeded(verifyScales(*this, getMultiplier(), getShift())));
}

LogicalResult SoftmaxOp::verify() {
  if (getTable().empty() || getTable().size() > 256 ||
      getTable().front() < (1 << 30) || getType().getRank() == 0)
    return emitOpError(
        "expected an axis, and up to 256 exponentials from 1 down");
  if (getLogarithm() && (!getMultipliers() || !getShifts() ||
                         !getType().getElementType().isInteger(8)))
    return emitOpError(
        "expected two scales and an int8 result for the logarithm");
  return success(succeeded(verifySameShape(*this)) &&
                 succeeded(verifyScales(
                     *this, getMultipliers().value_or(ArrayRef<int32_t>()),
                     getShifts().value_or(ArrayRef<int32_t>()))));
}

LogicalResult SumOp::verify() {
  ArrayRef<int64_t> in = getShape(getInput());
  if (in.size() != 3 || getShape(*this) != ArrayRef{in[0], in[2]} ||
      in[1] >= (1 << 23))
    return emitOpError("expected three axes, of which the result lacks the "
                       "middle, and under 2^23 terms");
  return verifyScales(*this, getMultiplier(), getShift());
}

static bool staysInside(Value tensor, ArrayRef<int64_t> sizes, int64_t first,
                        ArrayRef<int64_t> strides) {
  auto isModest = [](int64_t number) {
    return std::abs(number) <= kLargestTensorBytes;
  };
  if (sizes.size() != strides.size() || !isModest(first) ||
      !llvm::all_of(llvm::concat<const int64_t>(sizes, strides), isModest))
    return false;
  int64_t lowest = first, highest = first;
  for (auto [size, stride] : llvm::zip_equal(sizes, strides)) {
    if (size < 1)
      return false;
    (stride < 0 ? lowest : highest) += (size - 1) * stride;
  }
  return lowest >= 0 &&
         highest < cast<ShapedType>(tensor.getType()).getNumElements();
}

LogicalResult CopyOp::verify() {
  if (getBlocks().size() != getInputs().size() ||
      (getInputs().empty() && !getFill()))
    return emitOpError("expected a block for each input");
  for (auto [input, block] :
       llvm::zip_equal(getInputs(), getBlocks().getAsRange<BlockAttr>()))
    if (cast<ShapedType>(input.getType()).getElementType() !=
            getType().getElementType() ||
        !staysInside(input, block.getSizes(), block.getFrom(),
                     block.getFromStrides()) ||
        !staysInside(*this, block.getSizes(), block.getTo(),
                     block.getToStrides()))
      return emitOpError() << block << " does not fit " << input.getType()
                           << " and " << getType();
  return success();
}

LogicalResult ResizeOp::verify() {
  if (failed(verifyImages(*this, /*keepsChannels=*/true)))
    return failure();
  const int64_t entry = getBilinear() ? 3 : 1;
  ArrayRef<int64_t> out = getShape(*this);
  if (int64_t(getSources().size()) != entry * (out[1] + out[2]))
    return emitOpError("expected a source for each row and each column");
  for (auto [place, source] : llvm::enumerate(getSources())) {
    int64_t size =
        getShape(getInput())[int64_t(place) < entry * out[1] ? 1 : 2];
    bool isWeight = place % entry == 2;
    if (isWeight ? source < -1024 || source > 1024
                 : source < 0 || source >= size)
      return emitOpError() << "source " << place << " is out of range";
  }
  return success();
}

LogicalResult StateOp::verify() {
  if (getBytes(*this) == 0 || (getInitial().size() != 1 &&
                               int64_t(getInitial().size()) != getBytes(*this)))
    return emitOpError("expected one initial byte, or all of them");
  return success();
}

static LogicalResult verifyOperandKinds(Operation *op, ValueRange weights,
                                        ValueRange states) {
  auto isConstant = [](Value tensor) {
    return isa_and_present<ConstantOp>(tensor.getDefiningOp()) &&
           getShape(tensor).size() == 2 && getBytes(tensor) != 0;
  };
  auto isState = [](Value tensor) {
    return isa_and_present<StateOp>(tensor.getDefiningOp());
  };
  if (!llvm::all_of(weights, isConstant) || !llvm::all_of(states, isState))
    return op->emitOpError("expected constant matrices as weights, and "
                           "'layer.state' as what it changes");
  return success();
}

LogicalResult StoreOp::verify() {
  BlockAttr block = getBlock();
  if (getInput().getType().getElementType() !=
          getState().getType().getElementType() ||
      getBytes(*this) != 0 ||
      !staysInside(getInput(), block.getSizes(), block.getFrom(),
                   block.getFromStrides()) ||
      !staysInside(getState(), block.getSizes(), block.getTo(),
                   block.getToStrides()))
    return emitOpError()
           << "expected a block that fits both tensors, and an empty result";
  return verifyOperandKinds(*this, {}, getState());
}

LogicalResult SvdfOp::verify() {
  if (failed(
          verifyOperandKinds(*this, {getFeatures(), getTimes()}, getMemory())))
    return failure();
  ArrayRef<int64_t> in = getShape(getInput()), times = getShape(getTimes());
  const auto units = int64_t(getBias().size());
  if (in.size() != 2 || getShape(getFeatures()) != ArrayRef{times[0], in[1]} ||
      units == 0 || times[0] % units != 0 ||
      getShape(*this) != ArrayRef{in[0], units} ||
      getMemory().getType() !=
          getTimes().getType().clone({in[0], times[0] * times[1]}))
    return emitOpError(
        "expected shapes that agree, and a memory of the type of 'times'");
  return verifyScales(*this, getMultipliers(), getShifts());
}

LogicalResult LstmOp::verify() {
  if (failed(verifyOperandKinds(*this, {getWeights(), getRecurrentWeights()},
                                {getHidden(), getCell()})))
    return failure();
  ArrayRef<int64_t> in = getShape(getInput());
  const int64_t units = getShape(getRecurrentWeights())[1];
  if (in.size() != 3 || getShape(*this) != ArrayRef{in[0], in[1], units} ||
      getShape(getWeights()) != ArrayRef{4 * units, in[2]} ||
      getShape(getRecurrentWeights())[0] != 4 * units ||
      int64_t(getBias().size()) != 4 * units ||
      getBytes(getHidden()) != in[getTimeMajor() ? 1 : 0] * units ||
      getBytes(getCell()) != 2 * getBytes(getHidden()))
    return emitOpError("expected shapes that agree");
  if (getCellExponent() < kLeastCellExponent ||
      getCellExponent() > kLargestCellExponent)
    return emitOpError() << "expected a 'cell_exponent' from "
                         << kLeastCellExponent << " to "
                         << kLargestCellExponent;
  return verifyScales(*this, getMultipliers(), getShifts());
}

LogicalResult ReshapeOp::verify() {
  if (getInput().getType().getElementType() != getType().getElementType() ||
      getInput().getType().getNumElements() != getType().getNumElements())
    return emitOpError("expected the same elements in its result");
  return success();
}
