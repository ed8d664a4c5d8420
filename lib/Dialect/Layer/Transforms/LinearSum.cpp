//===- LinearSum.cpp - A sum as one linear function -----------------------===//
//
// TFLM rounds six times in one sum. Mostly the steps of the result still lie
// where those of a single linear function do, and that takes a third of the
// time.
//
//===----------------------------------------------------------------------===//

#include "LinearSum.h"

#include <cmath>

using namespace mlir;
using namespace crimp;
using namespace crimp::layer;

/// How far from the real weights the search goes.
constexpr int kFurthest = 6;

namespace {
/// At `a` and `b`, the sum must be at least `level` whole units, or below that.
struct Condition {
  int64_t a;
  int64_t b;
  int64_t level;
  bool isAtLeast;
};
} // namespace

/// Only the pairs that come close to a step can decide between nearby weights.
static SmallVector<Condition> listConditions(BinaryOp op, double aWeight,
                                             double bWeight, double start) {
  std::function<int8_t(int8_t, int8_t)> function = op.getFunction();
  const int64_t min = op.getRange().getMin(), max = op.getRange().getMax();
  constexpr double close = 1.0 / 256;
  SmallVector<Condition> conditions;
  for (int a = -128; a < 128; ++a) {
    for (int b = -128; b < 128; ++b) {
      const int64_t level = int64_t{function(int8_t(a), int8_t(b))};
      const double above =
          (a * aWeight) + (b * bWeight) + start - double(level);
      if (level > min && above < close)
        conditions.push_back({a, b, level, true});
      if (level < max && above > 1 - close)
        conditions.push_back({a, b, level + 1, false});
    }
  }
  return conditions;
}

static bool isExact(BinaryOp op, std::array<int32_t, 3> form) {
  std::function<int8_t(int8_t, int8_t)> function = op.getFunction();
  const int64_t min = op.getRange().getMin(), max = op.getRange().getMax();
  for (int64_t a = -128; a < 128; ++a)
    for (int64_t b = -128; b < 128; ++b)
      if (std::clamp(((a * form[0]) + (b * form[1]) + form[2]) >>
                         kLinearFractionBits,
                     min, max) != function(int8_t(a), int8_t(b)))
        return false;
  return true;
}

std::optional<std::array<int32_t, 3>> layer::findLinearForm(BinaryOp op) {
  auto getScale = [&](size_t i) {
    return std::ldexp(op.getMultipliers()[i], op.getShifts()[i] - 31);
  };
  const double aWeight = std::ldexp(getScale(0) * getScale(2), 20);
  const double bWeight = std::ldexp(getScale(1) * getScale(2), 20);
  const double start = double(op.getRange().getOutputZero()) + 0.5 -
                       (aWeight * double(op.getRange().getInputZero())) -
                       (bWeight * op.getBZero());
  constexpr int64_t unit = int64_t{1} << kLinearFractionBits;
  // A sum that is far outside 8 bits somewhere may not fit 32.
  if (((std::abs(aWeight) + std::abs(bWeight)) * 128) + std::abs(start) > 510)
    return std::nullopt;

  SmallVector<Condition> conditions =
      listConditions(op, aWeight, bWeight, start);
  for (int aStep = -kFurthest; aStep <= kFurthest; ++aStep) {
    for (int bStep = -kFurthest; bStep <= kFurthest; ++bStep) {
      const int64_t m0 = std::llround(aWeight * unit) + aStep;
      const int64_t m1 = std::llround(bWeight * unit) + bStep;
      int64_t least = std::llround(start * unit) - 4096;
      int64_t most = least + 8192;
      for (const Condition &condition : conditions) {
        int64_t needed =
            (condition.level * unit) - (condition.a * m0) - (condition.b * m1);
        if (condition.isAtLeast)
          least = std::max(least, needed);
        else
          most = std::min(most, needed - 1);
      }
      std::array form = {int32_t(m0), int32_t(m1), int32_t((least + most) / 2)};
      if (least <= most)
        return isExact(op, form) ? std::optional(form) : std::nullopt;
    }
  }
  return std::nullopt;
}
