//===- ByteFunctions.cpp - Integers that follow from one byte -------------===//

#include "ByteFunctions.h"

#include "llvm/ADT/TypeSwitch.h"

#include <numeric>

using namespace mlir;
using namespace crimp;
using namespace crimp::layer;

using Result = std::optional<int64_t>;

static unsigned getBits(Value tensor) {
  return getElementTypeOrSelf(tensor).getIntOrFloatBitWidth();
}

/// As the signed integer with the low bits of `value`; a bool stays 0 or 1.
static int64_t wrap(int64_t value, Value tensor) {
  return getBits(tensor) == 1 ? value & 1
                              : llvm::SignExtend64(value, getBits(tensor));
}

static int64_t readElement(ArrayRef<uint8_t> bytes, size_t index,
                           Value tensor) {
  const int64_t size = getElementBytes(tensor);
  int64_t bits = 0;
  std::memcpy(&bits, &bytes[index * size], std::min<size_t>(size, sizeof bits));
  return wrap(bits, tensor);
}

ArrayRef<uint8_t> Constants::getBytes(Value tensor) const {
  auto found = known.find(tensor);
  return found == known.end() ? ArrayRef<uint8_t>() : ArrayRef(found->second);
}

SmallVector<int64_t> Constants::getIntegers(Value tensor) const {
  ArrayRef<uint8_t> bytes = getBytes(tensor);
  SmallVector<int64_t> integers;
  for (size_t i = 0; i * getElementBytes(tensor) < bytes.size(); ++i)
    integers.push_back(readElement(bytes, i, tensor));
  return integers;
}

Result Constants::getSplat(Value tensor) const {
  ArrayRef<uint8_t> bytes = getBytes(tensor);
  if (bytes.empty() || !getElementTypeOrSelf(tensor).isInteger() ||
      bytes.drop_back(getElementBytes(tensor)) !=
          bytes.drop_front(getElementBytes(tensor)))
    return std::nullopt;
  return readElement(bytes, 0, tensor);
}

static Result evaluateRescale(tosa::RescaleOp op, ArrayRef<int64_t> in) {
  auto widen = [](int64_t value, Value tensor, bool isUnsigned) {
    return isUnsigned ? value & int64_t(llvm::maxUIntN(getBits(tensor)))
                      : value;
  };
  const int64_t value = widen(in[0], op.getInput(), op.getInputUnsigned()) -
                        widen(in[3], op.getInput(), op.getInputUnsigned());
  const int64_t shift = in[2];
  if (shift < 2 || shift > 62 || !llvm::isInt<32>(value))
    return std::nullopt;
  int64_t half = int64_t{1} << (shift - 1);
  if (op.getRoundingMode() == tosa::RoundingMode::DOUBLE_ROUND && shift > 31)
    half += value >= 0 ? 1 << 30 : -(1 << 30);
  const int64_t scaled = ((value * in[1]) + half) >> shift;
  if (!llvm::isInt<32>(scaled))
    return std::nullopt;
  const unsigned bits = getBits(op);
  const int64_t least = op.getOutputUnsigned() ? 0 : llvm::minIntN(bits);
  return std::clamp(scaled + widen(in[4], op, op.getOutputUnsigned()), least,
                    least + int64_t(llvm::maxUIntN(bits)));
}

static Result evaluateTable(tosa::TableOp op, int64_t x,
                            const Constants &constants) {
  ArrayRef<uint8_t> table = constants.getBytes(op.getTable());
  const bool isWide = getBits(op.getInput1()) == 16;
  if (table.size() != (isWide ? 2 * 513 : 256))
    return std::nullopt;
  auto get = [&](int64_t index) {
    return readElement(table, index, op.getTable());
  };
  if (!isWide)
    return get(x + 128);
  const int64_t index = (x + 32768) / 128;
  return (get(index) * 128) + ((get(index + 1) - get(index)) * (x & 127));
}

static int64_t shiftRounding(int64_t value, int64_t shift) {
  return (value + (int64_t{1} << shift >> 1)) >> shift;
}

Result layer::evaluate(Operation *op, ArrayRef<int64_t> in,
                       const Constants &constants) {
  Value output = op->getResult(0);
  auto ifShift = [&](size_t position, function_ref<int64_t(int64_t)> function) {
    return in[position] >= 0 &&
                   in[position] < (position == 2 ? 63 : getBits(output))
               ? Result(function(in[position]))
               : std::nullopt;
  };
  const Result result =
      llvm::TypeSwitch<Operation *, Result>(op)
          .Case([&](tosa::RescaleOp own) { return evaluateRescale(own, in); })
          .Case([&](tosa::TableOp own) {
            return evaluateTable(own, in[0], constants);
          })
          .Case([&](tosa::AddOp) { return in[0] + in[1]; })
          .Case([&](tosa::SubOp) { return in[0] - in[1]; })
          .Case([&](tosa::MulOp) {
            return ifShift(2, [&](int64_t by) {
              return shiftRounding(in[0] * in[1], by);
            });
          })
          .Case([&](tosa::LogicalLeftShiftOp) {
            return ifShift(
                1, [&](int64_t by) { return in[0] * (int64_t{1} << by); });
          })
          .Case([&](tosa::ArithmeticRightShiftOp own) {
            return ifShift(1, [&](int64_t by) {
              return own.getRound() ? shiftRounding(in[0], by) : in[0] >> by;
            });
          })
          .Case([&](tosa::MaximumOp) { return std::max(in[0], in[1]); })
          .Case([&](tosa::MinimumOp) { return std::min(in[0], in[1]); })
          .Case([&](tosa::AbsOp) { return std::abs(in[0]); })
          .Case([&](tosa::NegateOp) {
            return std::clamp(in[1] - in[0] + in[2],
                              llvm::minIntN(getBits(output)),
                              llvm::maxIntN(getBits(output)));
          })
          .Case([&](tosa::ClampOp own) -> Result {
            if (getElementTypeOrSelf(output).isUnsignedInteger())
              return std::nullopt;
            return std::min(
                std::max(in[0], cast<IntegerAttr>(own.getMinVal()).getInt()),
                cast<IntegerAttr>(own.getMaxVal()).getInt());
          })
          .Case([&](tosa::CastOp own) -> int64_t {
            if (getBits(output) == 1)
              return in[0] != 0;
            return getElementTypeOrSelf(own.getInput()).isUnsignedInteger()
                       ? in[0] & 255
                       : in[0];
          })
          .Case([&](tosa::EqualOp) { return in[0] == in[1]; })
          .Case([&](tosa::GreaterOp) { return in[0] > in[1]; })
          .Case([&](tosa::GreaterEqualOp) { return in[0] >= in[1]; })
          .Case([&](tosa::SelectOp) { return in[0] != 0 ? in[1] : in[2]; })
          .Case([&](tosa::ReshapeOp) { return in[0]; })
          .Default(std::nullopt);
  return result ? Result(wrap(*result, output)) : std::nullopt;
}

std::optional<ByteFunction> ByteFunctions::get(Value tensor) const {
  if (!getElementTypeOrSelf(tensor).isInteger(8)) {
    auto found = known.find(tensor);
    return found == known.end() ? std::nullopt : std::optional(found->second);
  }
  ByteFunction identity{tensor, {}};
  std::iota(identity.results.begin(), identity.results.end(), -128);
  return identity;
}

/// Matches x - max(x) along the last axis, where x is a byte and an offset.
std::optional<ByteFunction> ByteFunctions::findDistance(Operation *op) const {
  if (!isa<tosa::SubOp>(op))
    return std::nullopt;
  Value input = op->getOperand(0);
  auto largest = op->getOperand(1).getDefiningOp<tosa::ReduceMaxOp>();
  std::optional<ByteFunction> function = get(input);
  if (!largest || largest.getInput() != input || !holdsIntegers(input, 32) ||
      largest.getAxis() + 1 != getShape(input).size() || !function ||
      !holdsIntegers(function->source, 8))
    return std::nullopt;
  ByteFunction distance{op->getResult(0), {}};
  for (int64_t i = 0; i < 256; ++i) {
    if (function->results[i] != function->results[0] + i)
      return std::nullopt;
    distance.results[i] = -i;
  }
  return distance;
}

std::optional<ByteFunction> ByteFunctions::follow(Operation *op) {
  Value output = op->getResult(0);
  if (std::optional<ByteFunction> distance = findDistance(op))
    return known[output] = *distance;
  if (!getElementTypeOrSelf(output).isInteger() || holdsIntegers(output, 64))
    return std::nullopt;

  Value source;
  SmallVector<ByteFunction, 3> operands;
  for (Value operand : op->getOperands().take_front(
           isa<tosa::TableOp, tosa::ReshapeOp>(op) ? 1 : 5)) {
    std::optional<ByteFunction> function = get(operand);
    if (Result splat = constants.getSplat(operand);
        splat && llvm::isInt<32>(*splat)) {
      operands.emplace_back().results.fill(*splat);
      continue;
    }
    if (!function || (source && function->source != source) ||
        getElementCount(operand) != getElementCount(output))
      return std::nullopt;
    source = function->source;
    operands.push_back(*function);
  }
  if (!source)
    return std::nullopt;
  ByteFunction function{source, {}};
  SmallVector<int64_t, 5> in(operands.size());
  for (size_t i = 0; i < function.results.size(); ++i) {
    for (auto [value, operand] : llvm::zip_equal(in, operands))
      value = operand.results[i];
    const Result result = evaluate(op, in, constants);
    if (!result)
      return std::nullopt;
    function.results[i] = *result;
  }
  return known[output] = function;
}
