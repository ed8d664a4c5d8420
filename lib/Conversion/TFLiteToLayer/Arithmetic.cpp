//===- Arithmetic.cpp - TFLM's fixed-point functions ----------------------===//

#include "Arithmetic.h"

#include <cmath>

using namespace crimp;
using namespace crimp::tfl;
using layer::multiplyHigh;
using layer::shiftRight;

int32_t tfl::getRadius(Scale scale, int integerBits) {
  return (((1 << integerBits) - 1) << (31 - integerBits)) >> scale.shift;
}

template <typename Int>
static Int shiftLeftSaturating(int64_t value, int shift) {
  return Int(std::clamp<int64_t>(value * (int64_t{1} << shift),
                                 std::numeric_limits<Int>::min(),
                                 std::numeric_limits<Int>::max()));
}

/// Taylor's series about -1/8 up to the fourth power, for x from -1/4 to 0.
static int32_t getSmallExponential(int32_t x) {
  constexpr int32_t kAtCentre = 1895147668;
  constexpr int32_t kThird = 715827883;
  const int32_t offset = x + (1 << 28);
  const int32_t square = multiplyHigh(offset, offset);
  const int32_t higher = multiplyHigh(square, offset) +
                         shiftRight(multiplyHigh(square, square), 2);
  const int32_t curve = shiftRight(square + multiplyHigh(higher, kThird), 1);
  return kAtCentre + multiplyHigh(kAtCentre, offset + curve);
}

int32_t tfl::getExponential(int32_t x, int integerBits) {
  // e^(-1/4), e^(-1/2), e^-1 and so on.
  constexpr std::array kFactors = {1672461947, 1302514674, 790015084, 290630308,
                                   39332535,   720401,     242};
  if (x == 0)
    return INT32_MAX;
  const int32_t quarter = 1 << (29 - integerBits);
  const int32_t rest = (x & (quarter - 1)) - quarter;
  const int32_t quarters = (rest - x) / quarter;
  int32_t result = getSmallExponential(rest * (1 << integerBits));
  for (auto [bit, factor] : llvm::enumerate(kFactors))
    if ((quarters >> bit) & 1)
      result = multiplyHigh(result, factor);
  return result;
}

/// 2 / (1 + x) by Newton's method, from 31 fraction bits to 29.
static int32_t getTwoOverOnePlus(int32_t x) {
  const int32_t half = (x / 2) + (1 << 30);
  // 48/17, less 32/17 of the half.
  int32_t guess = 1515870810 + multiplyHigh(half, -1010580540);
  for (int step = 0; step < 3; ++step)
    guess += shiftLeftSaturating<int32_t>(
        multiplyHigh(guess, (1 << 29) - multiplyHigh(half, guess)), 2);
  return guess;
}

int32_t tfl::getLogistic(int32_t x) {
  if (x == 0)
    return 1 << 30;
  const auto upper = shiftLeftSaturating<int32_t>(
      getTwoOverOnePlus(getExponential(-std::abs(x), 4)), 1);
  return x > 0 ? upper : INT32_MAX - upper;
}

int32_t tfl::getTanh(int32_t x) {
  if (x == 0)
    return 0;
  // One more integer bit doubles x.
  const auto size = shiftLeftSaturating<int32_t>(
      getTwoOverOnePlus(getExponential(-std::abs(x), 5)) - (1 << 29), 2);
  return x > 0 ? size : -size;
}

/// Multiplies by the upper half of the multiplier, and leaves out the shift.
static int32_t multiplyShort(int32_t value, Scale scale) {
  const int32_t multiplier =
      std::min<int32_t>(shiftRight(scale.multiplier, 16), INT16_MAX);
  return ((value * multiplier) + (1 << 14)) >> 15;
}

int32_t tfl::getHardSwish(int32_t x, Scale gate, Scale output) {
  x *= 128;
  // From -1 at an input of -3, to 1 at 3.
  const int32_t ramp =
      gate.shift > 0
          ? shiftLeftSaturating<int16_t>(
                multiplyShort(shiftLeftSaturating<int16_t>(x, gate.shift - 1),
                              gate),
                1)
          : shiftRight(multiplyShort(x, gate), -gate.shift);
  const int32_t share = (ramp + (1 << 15)) / 2;
  return shiftRight(share * multiplyShort(x, output) / (1 << 15),
                    -output.shift);
}

Scale tfl::getInverseRoot(int32_t value) {
  constexpr int32_t kRootOfHalf = 1518500250;
  if (value <= 1)
    return {INT32_MAX, 0};
  const int pairs = (llvm::countl_zero(uint32_t(value)) - 3) / 2;
  const int32_t half = shiftRight(value << (2 * pairs) >> 1, 1);
  // Newton's method, with 28 fraction bits.
  int32_t x = 1 << 28;
  for (int step = 0; step < 5; ++step) {
    const auto cube =
        shiftLeftSaturating<int32_t>(multiplyHigh(multiplyHigh(x, x), x), 6);
    x = shiftLeftSaturating<int32_t>(
        multiplyHigh(3 << 27, x) - multiplyHigh(half, cube), 3);
  }
  return {multiplyHigh(x, kRootOfHalf) << std::max(pairs - 11, 0),
          std::min(pairs - 11, 0)};
}

/// Each point is moved by half of what the line to the next misses its middle.
static void tabulate(float first, float last, float (*function)(float),
                     llvm::SmallVectorImpl<int32_t> &table) {
  constexpr float kUnit = 2.0F / 65535;
  constexpr int kLines = layer::kSoftmax16Points - 1;
  const float levels = 65536 / ((kUnit * INT16_MAX) - (kUnit * INT16_MIN));
  const float step = (last - first) / kLines;
  auto add = [&](float level) {
    table.push_back(int32_t(std::min<float>(level, INT16_MAX)));
  };
  for (int i = 0; i < kLines; ++i) {
    const float x = first + (float(i) * step);
    const float point = std::round(function(x) * levels);
    const float next = function(first + (float(i + 1) * step)) * levels;
    const float miss = std::round((next + point) / 2) -
                       std::round(function(x + (step / 2)) * levels);
    add(point - std::round(miss / 2));
  }
  add(std::round(function(last) * levels));
}

llvm::SmallVector<int32_t> tfl::getSoftmax16Tables() {
  llvm::SmallVector<int32_t> tables;
  tabulate(
      10.0F / 65535 * -65535, 0, [](float x) { return std::exp(x); }, tables);
  tabulate(
      0, 1.0F / 65535 * 65535, [](float x) { return 1 / (1 + x); }, tables);
  return tables;
}
