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
                                  ArrayRef<int32_t> shifts, int32_t most = 31) {
  if (llvm::is_contained(multipliers, INT32_MIN) ||
      llvm::any_of(shifts,
                   [&](int32_t shift) { return shift < -31 || shift > most; }))
    return op->emitOpError(
               "expected multipliers above -2^31, and shifts from -31 to ")
           << most;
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
  if (in[0] != out[0] || (keepsChannels && in[3] != out[3]) ||
      getElementTypeOrSelf(op->getOperand(0)) !=
          getElementTypeOrSelf(op->getResult(0)))
    return op->emitOpError() << "expected a result with its input's type, batch"
                             << (keepsChannels ? " and channels" : "");
  for (ArrayRef<int64_t> image : {in, out})
    if (*llvm::min_element(image) < 1 ||
        std::max({image[0] * image[1], image[2], image[3]}) > kLargestSide)
      return op->emitOpError() << "expected from 1 to " << kLargestSide
                               << " rows, columns and channels";
  return success();
}

/// `counts` are those of its lists by channel.
template <typename Op>
static LogicalResult verifyConvolution(Op op, ArrayRef<size_t> counts,
                                       Type weightType) {
  const auto groups = int64_t(op.getGroups());
  for (size_t count : counts)
    if (int64_t(count) != op.getChannels())
      return op.emitOpError()
             << "expected a bias and a scale for each of " << op.getChannels()
             << " channels, found " << count;
  const int64_t inputs = getShape(op.getInput())[3];
  if (op.getChannels() % groups != 0 || inputs % groups != 0)
    return op.emitOpError()
           << "expected channels that divide into " << groups << " groups";
  auto expected = RankedTensorType::get({op.getChannels(), op.getY().getSize(),
                                         op.getX().getSize(), inputs / groups},
                                        weightType);
  const bool isLaidOut =
      op.getKernel() && getShape(op.getWeights()).size() <= 2;
  if (!isLaidOut && op.getWeights().getType() != expected)
    return op.emitOpError() << "expected weights of " << expected << ", found "
                            << op.getWeights().getType();
  return success();
}

LogicalResult ConvOp::verify() {
  if (failed(verifyScales(*this, getMultipliers(), getShifts())) ||
      (!isDense() && failed(verifyImages(*this, /*keepsChannels=*/false))))
    return failure();
  return verifyConvolution(
      *this, {getBias().size(), getMultipliers().size(), getShifts().size()},
      IntegerType::get(getContext(), 8));
}

LogicalResult WideConvOp::verify() {
  const bool isFloat = holdsFloats(*this) && holdsFloats(getInput());
  if (!(isFloat && isDense()) &&
      failed(verifyImages(*this, /*keepsChannels=*/false)))
    return failure();
  Type byte = IntegerType::get(getContext(), 8);
  if (auto bias = dyn_cast<DenseF32ArrayAttr>(getBias()); bias && isFloat)
    return verifyConvolution(
        *this, {size_t(bias.size()), getScales().value_or(bias).size()},
        getScales() ? byte : getType().getElementType());
  auto bias = dyn_cast<DenseI64ArrayAttr>(getBias());
  if (isFloat || !bias || !getMultipliers() || !getShifts() ||
      !llvm::all_of(bias.asArrayRef(), llvm::isInt<kLongBiasBits>))
    return emitOpError("expected a bias of floats for floats, and else scales "
                       "and a bias within 56 bits");
  return success(
      succeeded(verifyScales(*this, *getMultipliers(), *getShifts(),
                             getNarrowSums() ? 31 : kLargestLongShift)) &&
      succeeded(verifyConvolution(
          *this,
          {size_t(bias.size()), getMultipliers()->size(), getShifts()->size()},
          byte)));
}

LogicalResult EmbeddingOp::verify() {
  if (getType().getRank() != 2 || getShape(*this)[1] == 0 ||
      getShape(*this)[0] != getElementCount(getIndices()) ||
      (!getKernel() &&
       getWeights().getType() !=
           getType().clone({int64_t(getRows()), getShape(*this)[1]})))
    return emitOpError("expected a table of 'rows', and one for each index");
  return success();
}

LogicalResult PoolOp::verify() {
  if (failed(verifyImages(*this, /*keepsChannels=*/true)))
    return failure();
  if (getLimits() ? !holdsFloats(*this) && !holdsIntegers(*this, 16)
                  : !holdsIntegers(*this, 8))
    return emitOpError("expected int8, or 'limits' and int16 or floats");
  for (auto [axis, number] : {std::pair(getY(), 1), std::pair(getX(), 2)})
    if (axis.getDilation() != 1 || axis.getPadding() >= axis.getSize() ||
        ((getShape(*this)[number] - 1) * axis.getStride()) -
                axis.getPadding() >=
            getShape(getInput())[number])
      return emitOpError("expected undilated windows that all meet the input");
  return success();
}

/// Whether a kernel computes that kind on those types.
static bool hasKernel(BinaryOp op) {
  const BinaryKind kind = op.getKind();
  Type type = getElementTypeOrSelf(op.getA());
  if (op.isComparison() ? !holdsIntegers(op, 1)
                        : getElementTypeOrSelf(op) != type)
    return false;
  if (op.getScaled())
    return op.getLimits() && !holdsFloats(op.getB()) &&
           (kind == BinaryKind::SquaredDifference
                ? type.isSignlessInteger(8) || type.isInteger(16)
                : type.isInteger(16) &&
                      llvm::is_contained({BinaryKind::Add, BinaryKind::Multiply,
                                          BinaryKind::Prelu},
                                         kind));
  if (getElementTypeOrSelf(op.getB()) != type)
    return false;
  if (!op.getLimits())
    return type.isSignlessInteger(8) && kind <= BinaryKind::Minimum;
  return kind != BinaryKind::AddLinear &&
         (type.isF32() ||
          (kind != BinaryKind::Prelu && kind != BinaryKind::Modulo));
}

LogicalResult BinaryOp::verify() {
  if (!hasKernel(*this))
    return emitOpError("expected types that its kind has a kernel for");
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

LogicalResult UnaryOp::verify() {
  if (!holdsFloats(*this) &&
      (getKind() > UnaryKind::Tanh || !llvm::isUInt<15>(getMultiplier()) ||
       !llvm::isUInt<5>(getShift())))
    return emitOpError(
        "expected floats, or a sigmoid with a 15-bit multiplier");
  return success();
}

LogicalResult LookupOp::verify() { return verifySameShape(*this); }

LogicalResult ConvertOp::verify() {
  if (holdsIntegers(getInput(), 64) && !getCast())
    return emitOpError("expected a cast, to read an int64");
  if (holdsFloats(*this) && (holdsFloats(getInput()) || getCast()))
    return emitOpError("expected integers on at least one side, and as the "
                       "result of a cast");
  return success(succeeded(verifySameShape(*this)) &&
                 succeeded(verifyScales(*this, getMultiplier(), getShift())));
}

LogicalResult SoftmaxOp::verify() {
  if (getType().getRank() == 0 ||
      (holdsIntegers(getInput(), 8) ? holdsFloats(*this)
                                    : getType() != getInput().getType()))
    return emitOpError("expected an axis, and a result of its input's type");
  if (holdsFloats(*this))
    return getBeta().isFinite() ? success()
                                : emitOpError("expected a finite 'beta'");
  if (holdsIntegers(getInput(), 16)
          ? getTable().size() != 2 * kSoftmax16Points || !getMultipliers() ||
                !getShifts() || getShape(*this).back() > kLargestSide
          : getTable().empty() || getTable().size() > 256 ||
                getTable().front() < (1 << 30))
    return emitOpError("expected up to 256 exponentials from 1 down, or for "
                       "int16 two tables and a scale");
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

LogicalResult NormalizeOp::verify() {
  if (getType().getRank() == 0 || getShape(*this).back() > INT16_MAX ||
      !llvm::isInt<8>(getInputZero()))
    return emitOpError(
        "expected a last axis below 2^15, and an int8 zero point");
  return success();
}

LogicalResult ReduceOp::verify() {
  ArrayRef<int64_t> in = getShape(getInput());
  if (in.size() != 3 || in[1] == 0 || getShape(*this) != ArrayRef{in[0], in[2]})
    return emitOpError(
        "expected three axes, of which the result lacks the middle");
  if ((getKind() == ReduceKind::Mean && !holdsFloats(*this)) ||
      (getKind() >= ReduceKind::PlaceOfLargest
           ? !holdsIntegers(*this, 32)
           : getElementTypeOrSelf(getInput()) != getType().getElementType()))
    return emitOpError("expected types that its kind has a kernel for");
  return verifyScales(*this, getMultiplier(), getShift());
}

LogicalResult MatmulOp::verify() {
  ArrayRef<int64_t> out = getShape(*this);
  auto fits = [&](Value matrix, int64_t side, bool hasDepthFirst) {
    return getShape(matrix) == ArrayRef{out[0],
                                        hasDepthFirst ? getDepth() : side,
                                        hasDepthFirst ? side : getDepth()};
  };
  if (out.size() != 3 || getShape(getA()).size() != 3 ||
      !fits(getA(), out[1], getTransposesA()) ||
      !fits(getB(), out[2], !getTransposesB()) || !llvm::isInt<8>(getBZero()))
    return emitOpError("expected batches of matrices that agree");
  return verifyScales(*this, getMultiplier(), getShift(),
                      holdsIntegers(*this, 16) ? kLargestLongShift : 31);
}

LogicalResult TakeOp::verify() {
  ArrayRef<int64_t> table = getShape(getTable()),
                    indices = getShape(getIndices());
  if (indices.size() != 3 || indices[2] < 1 ||
      int64_t(table.size()) != 3 + indices[2] || indices[0] != table[0] ||
      getType() != getTable().getType().clone(
                       {table[0], table[1], indices[1], table.back()}))
    return emitOpError("expected shapes that agree");
  return success();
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
  if (getBilinear()
          ? !holdsFloats(*this) && !holdsIntegers(*this, 8)
          : getShape(*this)[3] * getElementBytes(*this) > kLargestSide)
    return emitOpError("expected int8 or floats to blend, or a pixel of under "
                       "2^16 bytes to copy");
  const int64_t entry = getBilinear() ? 3 : 1;
  ArrayRef<int64_t> out = getShape(*this);
  if (int64_t(getSources().size()) != entry * (out[1] + out[2]))
    return emitOpError("expected a source for each row and each column");
  for (auto [place, source] : llvm::enumerate(getSources())) {
    int64_t size =
        getShape(getInput())[int64_t(place) < entry * out[1] ? 1 : 2];
    bool isWeight = place % entry == 2;
    if (isWeight ? !holdsFloats(*this) && (source < -1024 || source > 1024)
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
    return isa_and_present<StateOp, VariableOp>(tensor.getDefiningOp());
  };
  if (!llvm::all_of(weights, isConstant) || !llvm::all_of(states, isState))
    return op->emitOpError("expected constant matrices as weights, and "
                           "a state or a variable as what it changes");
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
  if (getStarts() && (getElementCount(getStarts()) != block.getSizes().size() ||
                      block.getTo() != 0 ||
                      block.getToStrides().asArrayRef() !=
                          ArrayRef(getStrides(getShape(getState())))))
    return emitOpError("expected a start and a size for each axis");
  return verifyOperandKinds(*this, {}, getState());
}

LogicalResult CustomOp::verify() {
  if (getPorts().size() != getNumOperands() || getBytes(*this) != 0 ||
      llvm::any_of(getOperands(),
                   [](Value tensor) { return getShape(tensor).size() > 6; }))
    return emitOpError("expected a port and up to 6 axes for each operand, and "
                       "an empty result");
  return verifyOperandKinds(*this, {}, getOutputs());
}

LogicalResult WhileOp::verify() {
  auto endsInCondition = [](Block &block) {
    return !block.empty() && isa<ConditionOp>(block.back());
  };
  if (!endsInCondition(getTest().front()) || endsInCondition(getLoop().front()))
    return emitOpError("expected 'layer.condition' to end its test alone");
  return success();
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
