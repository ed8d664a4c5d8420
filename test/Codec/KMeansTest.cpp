//===- KMeansTest.cpp - Optimal clusters and palettes ---------------------===//

#include "crimp/Codec/KMeans.h"
#include "Samples.h"
#include "crimp/Codec/Palette.h"

#include "llvm/ADT/STLExtras.h"
#include "gtest/gtest.h"

#include <cmath>
#include <random>
#include <set>

using namespace crimp;
using crimp::test::drawNormal;
using llvm::APFloat;
using llvm::ArrayRef;

static double getError(ArrayRef<float> members, bool keepZero) {
  double centre = 0, error = 0;
  if (!keepZero || !llvm::is_contained(members, 0.0F))
    for (float value : members)
      centre += double(value) / double(members.size());
  for (float value : members)
    error += (value - centre) * (value - centre);
  return error;
}

/// Tries every way to put `values` into `groups`, whether or not they are runs.
static double tryAll(ArrayRef<float> values,
                     std::vector<std::vector<float>> &groups, bool keepZero) {
  double least = values.empty() ? 0 : INFINITY;
  for (std::vector<float> &group : groups) {
    if (values.empty()) {
      least += getError(group, keepZero);
      continue;
    }
    group.push_back(values.front());
    least = std::min(least, tryAll(values.drop_front(), groups, keepZero));
    group.pop_back();
    if (group.empty())
      break;
  }
  return least;
}

/// The error of moving each value to the nearest centre.
static double measure(ArrayRef<float> values, const Clustering &clusters) {
  double total = 0;
  for (float value : values) {
    double nearest = INFINITY;
    for (const Cluster &cluster : clusters)
      nearest = std::min(nearest, std::abs(value - cluster.centre));
    total += nearest * nearest;
  }
  return total;
}

static double sumErrors(const Clustering &clusters) {
  double total = 0;
  for (const Cluster &cluster : clusters)
    total += cluster.error;
  return total;
}

TEST(KMeans, MatchesBruteForce) {
  for (unsigned seed = 0; seed < 120; ++seed) {
    SCOPED_TRACE(seed);
    std::vector<float> values = drawNormal(seed, 1 + (seed % 8));
    // Rounding makes ties, repeats and zeros.
    if (seed % 3)
      for (float &value : values)
        value = std::round(2 * value);
    bool keepZero = seed % 3 == 1;
    std::vector<Clustering> all = clusterOptimally(values, {4, 64, keepZero});
    size_t distinct = std::set(values.begin(), values.end()).size();
    ASSERT_EQ(all.size(), std::min<size_t>(4, distinct - 1));
    for (auto [index, clusters] : llvm::enumerate(all)) {
      std::vector<std::vector<float>> groups(index + 1);
      double least = tryAll(values, groups, keepZero);
      EXPECT_EQ(clusters.size(), index + 1);
      EXPECT_NEAR(sumErrors(clusters), least, 1e-9);
      EXPECT_NEAR(measure(values, clusters), least, 1e-9);
    }
  }
}

TEST(KMeans, MatchesTheRecurrenceWithoutBounds) {
  for (unsigned seed = 0; seed < 6; ++seed) {
    std::vector<float> values = drawNormal(seed, 70);
    for (float &value : values)
      value = seed % 2 ? std::round(8 * value) : 1000 + (value * value * value);
    llvm::sort(values);
    bool keepZero = seed == 1;
    std::vector<double> errors(values.size() + 1, INFINITY);
    errors[0] = 0;
    for (const Clustering &clusters :
         clusterOptimally(values, {24, 128, keepZero})) {
      for (size_t end = values.size(); end > 0; --end)
        for (size_t start = 0; start < end; ++start)
          errors[end] =
              std::min(errors[end],
                       errors[start] +
                           getError(ArrayRef(values).slice(start, end - start),
                                    keepZero));
      EXPECT_NEAR(measure(values, clusters), errors.back(), 1e-7) << seed;
    }
  }
}

TEST(KMeans, BinsLoseLittleDespiteAnOutlier) {
  std::vector<float> values = drawNormal(1, 20000);
  values[0] = 500;
  std::vector<Clustering> exact = clusterOptimally(values, {64, 20000});
  std::vector<Clustering> binned = clusterOptimally(values, {64, 2048});
  for (size_t k : {2, 16, 64}) {
    double ratio = sumErrors(binned[k - 1]) / sumErrors(exact[k - 1]);
    EXPECT_GE(ratio, 1 - 1e-9);
    EXPECT_LT(ratio, 1.05) << k;
  }
}

static std::vector<uint8_t> store(ArrayRef<float> values,
                                  const llvm::fltSemantics &format) {
  std::vector<uint8_t> bytes;
  for (float value : values) {
    APFloat number(value);
    bool isInexact = false;
    number.convert(format, APFloat::rmNearestTiesToEven, &isInexact);
    llvm::APInt bits = number.bitcastToAPInt();
    for (unsigned low = 0; low < bits.getBitWidth(); low += 8)
      bytes.push_back(bits.extractBitsAsZExtValue(8, low));
  }
  return bytes;
}

static float load(FloatArray elements, size_t index) {
  size_t size = elements.getElementSize();
  llvm::APInt bits(8 * size, 0);
  for (size_t i = 0; i < size; ++i)
    bits.insertBits(elements.bytes[(index * size) + i], 8 * i, 8);
  return APFloat(*elements.format, bits).convertToFloat();
}

TEST(Palette, KeepsItsWordInEachFormat) {
  std::vector<float> values = drawNormal(2, 3000);
  for (size_t i = 0; i < values.size(); i += 10)
    values[i] = 0;
  for (const llvm::fltSemantics *format :
       {&APFloat::IEEEsingle(), &APFloat::IEEEhalf(), &APFloat::BFloat()}) {
    std::vector<uint8_t> input = store(values, *format), output(input.size());
    std::vector<Palette> palettes = findPalettes({input, format}, 100, 2048);
    ASSERT_EQ(palettes.size(), 99u);
    for (size_t count : {2, 3, 16, 100}) {
      const Palette &palette = palettes[count - 2];
      applyPalette({input, format}, palette, output);
      std::set<float> used;
      double error = 0, norm = 0;
      for (size_t i = 0; i < values.size(); ++i) {
        double before = load({input, format}, i);
        float after = load({output, format}, i);
        used.insert(after);
        error += (after - before) * (after - before);
        norm += before * before;
        ASSERT_TRUE(before != 0 || after == 0);
      }
      EXPECT_EQ(std::vector(used.begin(), used.end()), palette.values);
      EXPECT_EQ(used.size(), count);
      EXPECT_LE(error / norm, palette.error * (1 + 1e-6));
      EXPECT_GE(error / norm, palette.error * 0.9);
    }
  }
}

TEST(Palette, LeavesMasksAndSpecialValuesAlone) {
  auto countPalettes = [](ArrayRef<float> values) {
    const llvm::fltSemantics &format = APFloat::IEEEsingle();
    return findPalettes({store(values, format), &format}, 16, 2048).size();
  };
  EXPECT_EQ(countPalettes({1, 2, 3, 4, 5, 5}), 3u);
  for (float special : {NAN, INFINITY, -INFINITY, -1e4F, -3e38F})
    EXPECT_EQ(countPalettes({1, 2, 3, 4, 5, special}), 0u) << special;
  EXPECT_EQ(countPalettes({0, -100, 0, 1, 1, 0}), 0u);
  EXPECT_EQ(countPalettes({0, 0, 0, 0}), 0u);
  EXPECT_EQ(countPalettes({}), 0u);
}
