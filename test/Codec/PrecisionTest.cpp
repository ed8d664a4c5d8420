//===- PrecisionTest.cpp - Float weights in fewer bits --------------------===//

#include "crimp/Codec/Precision.h"
#include "Samples.h"
#include "llvm/ADT/Sequence.h"

#include <cmath>

using namespace crimp;
using crimp::test::drawNormal;

static FloatRows asRows(llvm::ArrayRef<float> values, int64_t columns,
                        int64_t taps = 1) {
  return {{reinterpret_cast<const uint8_t *>(values.data()),
           values.size() * sizeof(float)},
          columns,
          taps};
}

TEST(Precision, TheStatedErrorIsThatOfTheLevels) {
  for (auto [grid, limit] :
       {std::pair(Grid{Precision::Int8}, 0.008),
        std::pair(Grid{Precision::Int4, 32}, 0.09),
        std::pair(Grid{Precision::Int4, 32, true}, 0.09)}) {
    std::vector<float> weights = drawNormal(1, size_t{70} * 96);
    std::fill_n(weights.begin(), 96, 0.0F);
    Narrowed form = narrow(asRows(weights, 96), grid, nullptr);
    double error = 0;
    double whole = 0;
    for (auto [i, weight] : llvm::enumerate(weights)) {
      float scale = form.scales[i / (grid.group ? grid.group : 96)];
      ASSERT_TRUE(std::isnormal(scale) && scale > 0);
      error += std::pow(weight - (scale * float(int8_t(form.values[i]))), 2);
      whole += weight * weight;
    }
    EXPECT_NEAR(form.error, error / whole, 1e-4 * form.error);
    EXPECT_LT(std::sqrt(form.error), limit);
    size_t bytes = grid.precision == Precision::Int4
                       ? form.packNibbles(8, false).size()
                       : form.values.size();
    EXPECT_EQ(size_t(grid.getBytes(asRows(weights, 96))),
              bytes + form.getScaleBytes().size());
  }
}

TEST(Precision, TheErrorsOfARowCancel) {
  constexpr int64_t columns = int64_t{9} * 64;
  for (unsigned seed : llvm::seq(20U)) {
    std::vector<float> weights = drawNormal(seed, columns);
    Narrowed form =
        narrow(asRows(weights, columns, 9), {Precision::Int8}, nullptr);
    double sum = 0;
    for (auto [weight, level] : llvm::zip_equal(weights, form.values))
      sum += (weight / form.scales[0]) - float(int8_t(level));
    EXPECT_LT(std::abs(sum), 0.501);
  }
}

TEST(Precision, WhatDoesNotFitHasAnInfiniteError) {
  for (float odd : {70000.0F, INFINITY, NAN}) {
    std::vector<float> weights = {1, odd};
    EXPECT_EQ(narrow(asRows(weights, 2), {Precision::Fp16}, nullptr).error,
              INFINITY);
  }
}
