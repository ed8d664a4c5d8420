//===- Rescales.cpp - The patterns that end in a tosa.rescale -------------===//

#include "Converter.h"

#include "llvm/ADT/StringExtras.h"

using namespace mlir;
using namespace crimp;
using namespace crimp::layer;

constexpr int32_t kHalf = 1 << 30;

/// What TOSA's multiplier and shift stand for, whatever the rounding.
static std::optional<SmallVector<Scale>>
readScales(tosa::RescaleOp op, const Constants &constants) {
  const Integers multipliers = constants.getIntegers(op.getMultiplier()),
                 shifts = constants.getIntegers(op.getShift());
  if (multipliers.empty() || multipliers.size() != shifts.size() ||
      !constants.getSplat(op.getInputZp()) ||
      !constants.getSplat(op.getOutputZp()))
    return std::nullopt;
  SmallVector<Scale> scales;
  for (auto [multiplier, shift] : llvm::zip_equal(multipliers, shifts)) {
    if (multiplier < 0 || shift < 2 || shift > 62)
      return std::nullopt;
    scales.push_back({int32_t(multiplier), int32_t(31 - shift)});
  }
  return scales;
}

std::optional<SmallVector<Scale>> TosaConverter::getScales(tosa::RescaleOp op) {
  std::optional<SmallVector<Scale>> scales = readScales(op, constants);
  if (scales && op.getRoundingMode() != tosa::RoundingMode::DOUBLE_ROUND &&
      *llvm::min_element(getShifts(*scales)) < 0)
    return std::nullopt;
  return scales;
}

Value TosaConverter::createLookup(const ByteFunction &function, Type type) {
  return create<LookupOp>(
      type, reshape(read(function.source), cast<ShapedType>(type).getShape()),
      ArrayRef<int8_t>(llvm::to_vector_of<int8_t>(function.results)));
}

static Value skipReshapes(Value tensor) {
  while (auto view = tensor.getDefiningOp<tosa::ReshapeOp>())
    tensor = view.getInput1();
  return tensor;
}

namespace {
/// A guess at how a term comes from its byte.
struct Term {
  int32_t zero = 0;
  /// Of the byte less `zero`, and times 2^20.
  Scale scale = {kHalf, -19};
};
} // namespace

static Term guessTerm(Value tensor, const Constants &constants) {
  auto op = skipReshapes(tensor).getDefiningOp<tosa::RescaleOp>();
  std::optional<SmallVector<Scale>> scales =
      op ? readScales(op, constants) : std::nullopt;
  if (!scales || holdsIntegers(tensor, 8))
    return {};
  // The earlier scale is taken for a power of two.
  Term term = guessTerm(op.getInput(), constants);
  term.scale = {
      scales->front().multiplier,
      std::clamp(scales->front().shift + term.scale.shift - 1, -31, 31)};
  if (holdsIntegers(op.getInput(), 8))
    term.zero = int32_t(*constants.getSplat(op.getInputZp()));
  return term;
}

Value TosaConverter::lowerPair(Operation *op, tosa::RescaleOp rescale) {
  std::optional<ByteFunction> a = functions.get(op->getOperand(0)),
                              b = functions.get(op->getOperand(1));
  const SmallVector<Scale> scales = *readScales(rescale, constants);
  const std::optional<int64_t> shift =
      isa<tosa::MulOp>(op) ? constants.getSplat(op->getOperand(2)) : 0;
  if (!a || !b || !holdsIntegers(a->source, 8) ||
      !holdsIntegers(b->source, 8) || scales.size() != 1 || !shift)
    return nullptr;
  const auto zero = int32_t(*constants.getSplat(rescale.getOutputZp()));
  auto finish = [&](std::optional<int64_t> value) {
    return value ? evaluate(rescale,
                            {*value, scales[0].multiplier, 31 - scales[0].shift,
                             0, zero},
                            constants)
                 : std::nullopt;
  };
  auto readSource = [&](const ByteFunction &function, unsigned position) {
    return reshape(read(function.source), getShape(op->getOperand(position)));
  };

  // A rescale keeps the order, so it may as well come first.
  if (isa<tosa::MaximumOp, tosa::MinimumOp>(op)) {
    SmallVector<Value> operands;
    for (auto [position, function] : llvm::enumerate(std::array{*a, *b})) {
      for (int64_t &result : function.results) {
        if (!finish(result))
          return nullptr;
        result = *finish(result);
      }
      operands.push_back(
          createLookup(function, readSource(function, position).getType()));
    }
    return combineScaled(
        isa<tosa::MaximumOp>(op) ? BinaryKind::Maximum : BinaryKind::Minimum,
        operands[0], operands[1], getFullRange(), 0, {}, kNoLimits);
  }

  Term x = guessTerm(op->getOperand(0), constants),
       y = guessTerm(op->getOperand(1), constants);
  y.scale.multiplier *= isa<tosa::SubOp>(op) ? -1 : 1;
  const bool isProduct = isa<tosa::MulOp>(op);
  Value first = readSource(*a, 0);
  BinaryOp layer =
      combineScaled(isProduct ? BinaryKind::Multiply : BinaryKind::Add, first,
                    readSource(*b, 1), getFullRange(x.zero, zero), y.zero,
                    isProduct ? std::array<Scale, 3>{scales[0]}
                              : std::array{x.scale, y.scale, scales[0]},
                    kNoLimits);
  const std::function<int8_t(int8_t, int8_t)> function = layer.getFunction();
  for (auto [i, p] : llvm::enumerate(a->results))
    for (auto [j, q] : llvm::enumerate(b->results))
      if (finish(evaluate(op, {p, q, *shift}, constants)) !=
          function(int8_t(i - 128), int8_t(j - 128)))
        return nullptr;
  return layer;
}

/// A mean is sums of bytes less their zero point, and then a rescale.
Value TosaConverter::lowerSum(tosa::RescaleOp rescale) {
  Value terms = skipReshapes(rescale.getInput());
  SmallVector<bool> isReduced(getShape(terms).size());
  for (; auto sum = terms.getDefiningOp<tosa::ReduceSumOp>();
       terms = sum.getInput())
    if (sum.getAxis() < isReduced.size())
      isReduced[sum.getAxis()] = true;
  std::optional<ByteFunction> function = functions.get(terms);
  std::optional<SmallVector<Scale>> scales = getScales(rescale);
  if (!function || !holdsIntegers(function->source, 8) || !scales ||
      scales->size() != 1)
    return nullptr;
  const int64_t first = function->results.front();
  if (!llvm::isInt<8>(-128 - first) ||
      !llvm::equal(function->results, llvm::seq(first, first + 256)))
    return nullptr;
  Value input =
      isolateAxes(reshape(read(function->source), getShape(terms)), isReduced);
  return create<SumOp>(
      RankedTensorType::get({getShape(input)[0], getShape(input)[2]},
                            builder.getI8Type()),
      input,
      getFullRange(int32_t(-128 - first),
                   int32_t(*constants.getSplat(rescale.getOutputZp()))),
      scales->front().multiplier, scales->front().shift);
}

namespace {
/// Spells out how a value comes from one function of a distance, which is "e".
struct Formula {
  std::string spell(Value value) {
    if (std::optional<int64_t> splat = constants.getSplat(value))
      return std::to_string(*splat);
    if (auto known = names.find(value); known != names.end())
      return known->second;
    Operation *op = value.getDefiningOp();
    if (!exponential && holdsIntegers(value, 32)) {
      exponential = functions.get(value);
      if (exponential)
        return names[value] = "e";
    }
    if (!op || ++visits > kMostVisits)
      return "?";
    std::string line = op->getName().stripDialect().str();
    if (auto shift = dyn_cast<tosa::ArithmeticRightShiftOp>(op);
        shift && shift.getRound())
      line = "round";
    if (auto sum = dyn_cast<tosa::ReduceSumOp>(op);
        sum && sum.getAxis() + 1 == getShape(sum).size())
      line = "sum";
    for (Value operand : op->getOperands())
      line += " " + spell(operand);
    text += line + "; ";
    return names[value] = "%" + std::to_string(lines++);
  }

  static constexpr int kMostVisits = 32;
  const Constants &constants;
  const ByteFunctions &functions;
  std::optional<ByteFunction> exponential = std::nullopt;
  DenseMap<Value, std::string> names = DenseMap<Value, std::string>();
  std::string text = {};
  int visits = 0;
  int lines = 0;
};
} // namespace

/// What the kernel does with its exponentials: the reciprocal of their sum, by
/// three steps of Newton's method, times each.
constexpr StringLiteral kSoftmax =
    "round e 12; sum %0; clz %1; sub %2 1; logical_left_shift %1 %3; "
    "mul %4 -1010580540 31; add %5 1515870810; "
    "mul %6 %4 31; sub 536870912 %7; mul %6 %8 31; mul %9 4 0; add %6 %10; "
    "mul %11 %4 31; sub 536870912 %12; mul %11 %13 31; mul %14 4 0; add %11 "
    "%15; "
    "mul %16 %4 31; sub 536870912 %17; mul %16 %18 31; mul %19 4 0; add %16 "
    "%20; "
    "mul e %21 30; sub 35 %2; round %22 %23; rescale %24 1073741824 30 0 "
    "-128; ";

Value TosaConverter::lowerSoftmax(tosa::RescaleOp rescale) {
  Formula formula{constants, functions};
  formula.spell(rescale);
  if (formula.text != kSoftmax ||
      !holdsIntegers(formula.exponential->source, 32) ||
      *llvm::min_element(formula.exponential->results) < 0)
    return nullptr;
  auto table = llvm::to_vector_of<int32_t>(formula.exponential->results);
  // These round to nothing, both in the sum and in the result.
  while (table.size() > 1 && table.back() < (1 << 11))
    table.pop_back();
  Value scores = formula.exponential->source.getDefiningOp()->getOperand(0);
  if (getShape(scores) != getShape(rescale))
    return nullptr;
  return create<SoftmaxOp>(
      rescale.getType(),
      reshape(read(functions.get(scores)->source), getShape(scores)),
      ArrayRef<int32_t>(table), false, nullptr, nullptr, APFloat(1.0F));
}

Value TosaConverter::lowerRescale(tosa::RescaleOp op) {
  std::optional<SmallVector<Scale>> scales = readScales(op, constants);
  if (!scales || op.getInputUnsigned() || op.getOutputUnsigned())
    return refuse("is unsigned, or has no constant scale");
  Value source = skipReshapes(op.getInput());
  Operation *writer = source.getDefiningOp();
  // A refused op may have types that no pattern expects.
  const bool isSound =
      writer && llvm::all_of(writer->getOperandTypes(), [](Type type) {
        return getByteSize(type).value_or(0) != 0;
      });
  Value result;
  if (isSound && holdsIntegers(op, 8) && holdsIntegers(source, 32)) {
    if (isa<tosa::Conv2DOp, tosa::DepthwiseConv2DOp, tosa::TransposeConv2DOp,
            tosa::MatMulOp>(writer)) {
      if (getScales(op) && (scales->size() == 1 ||
                            getShape(source).back() == getShape(op).back()))
        result = lowerWeighted(writer, op);
    } else if (isa<tosa::AddOp, tosa::SubOp, tosa::MulOp, tosa::MaximumOp,
                   tosa::MinimumOp>(writer)) {
      result = lowerPair(writer, op);
    } else {
      result = isa<tosa::ReduceSumOp>(writer) ? lowerSum(op) : lowerSoftmax(op);
    }
  }
  if (result || scales->size() != 1)
    return result ? result
                  : refuse("has a scale for each channel, but follows no "
                           "convolution");
  return create<ConvertOp>(op.getType(), read(op.getInput()),
                           int32_t(*constants.getSplat(op.getInputZp())),
                           int32_t(*constants.getSplat(op.getOutputZp())),
                           APFloat(1.0F), scales->front().multiplier,
                           scales->front().shift, /*cast=*/false,
                           /*rounds_once=*/!getScales(op));
}
