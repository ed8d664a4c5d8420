//===- Palette.cpp - A few floats that stand for many ---------------------===//

#include "crimp/Codec/Palette.h"

#include "crimp/Codec/KMeans.h"
#include "llvm/ADT/STLExtras.h"
#include "llvm/Support/Endian.h"

#include <cmath>

using namespace crimp;
using namespace llvm::support::endian;
using llvm::APFloat;
using llvm::ArrayRef;

/// A mask has very few values, or stands in for infinity with a huge one, next
/// to which the error in all the others would seem to be nothing. The
/// smallest in common use is -10000, which bf16 rounds to -9984.
constexpr size_t kMostMaskValues = 3;
constexpr float kLeastMaskMagnitude = 9000;
/// A tensor is sparse if at least one element in this many is zero.
constexpr size_t kSparseRatio = 20;

/// The value of each bit pattern of a 16-bit format.
static std::vector<float> tabulate(const llvm::fltSemantics &format) {
  std::vector<float> values(size_t{1} << 16);
  for (auto [bits, value] : llvm::enumerate(values))
    value = APFloat(format, llvm::APInt(16, bits)).convertToFloat();
  return values;
}

/// Calls `visit(index, value)` on each element.
template <typename Visit>
static void forEachValue(FloatArray elements, Visit visit) {
  const uint8_t *bytes = elements.bytes.data();
  size_t count = elements.size();
  if (elements.format == &APFloat::IEEEhalf()) {
    static const std::vector<float> halves = tabulate(APFloat::IEEEhalf());
    for (size_t i = 0; i < count; ++i)
      visit(i, halves[read16le(bytes + (2 * i))]);
  } else if (elements.format == &APFloat::BFloat()) {
    for (size_t i = 0; i < count; ++i)
      visit(i,
            llvm::bit_cast<float>(uint32_t{read16le(bytes + (2 * i))} << 16));
  } else {
    for (size_t i = 0; i < count; ++i)
      visit(i, llvm::bit_cast<float>(read32le(bytes + (4 * i))));
  }
}

static APFloat roundTo(const llvm::fltSemantics &format, double value) {
  APFloat rounded(value);
  bool isInexact = false;
  rounded.convert(format, APFloat::rmNearestTiesToEven, &isInexact);
  return rounded;
}

/// A rounded centre stays within its cluster, so no two of them meet.
static Palette makePalette(const Clustering &clusters,
                           const llvm::fltSemantics &format, double norm) {
  Palette palette;
  for (const Cluster &cluster : clusters) {
    float value = roundTo(format, cluster.centre).convertToFloat();
    double shift = value - cluster.centre;
    palette.values.push_back(value);
    palette.error += (cluster.error + (cluster.count * shift * shift)) / norm;
  }
  return palette;
}

std::vector<Palette> crimp::findPalettes(FloatArray elements, size_t maxValues,
                                         size_t maxPoints) {
  std::vector<float> values(elements.size());
  double norm = 0;
  size_t zeros = 0;
  bool isOrdinary = true;
  forEachValue(elements, [&](size_t index, float value) {
    values[index] = value;
    norm += double(value) * value;
    zeros += value == 0;
    isOrdinary &= std::abs(value) < kLeastMaskMagnitude;
  });
  if (!isOrdinary)
    return {};

  bool isSparse = zeros * kSparseRatio >= values.size();
  std::vector<Clustering> clusterings =
      clusterOptimally(std::move(values), {std::max(maxValues, kMostMaskValues),
                                           maxPoints, isSparse});
  if (clusterings.size() < kMostMaskValues)
    return {};
  std::vector<Palette> palettes;
  for (const Clustering &clusters : clusterings)
    if (clusters.size() >= 2 && clusters.size() <= maxValues)
      palettes.push_back(makePalette(clusters, *elements.format, norm));
  return palettes;
}

void crimp::applyPalette(FloatArray elements, const Palette &palette,
                         llvm::MutableArrayRef<uint8_t> output) {
  ArrayRef<float> values = palette.values;
  std::vector<uint32_t> patterns;
  // Where each value starts to be the nearest, padded to a power of two.
  std::vector<double> starts(llvm::PowerOf2Ceil(values.size()), INFINITY);
  for (auto [i, value] : llvm::enumerate(values)) {
    patterns.push_back(
        roundTo(*elements.format, value).bitcastToAPInt().getZExtValue());
    starts[i] = i ? (double(values[i - 1]) + value) / 2 : -INFINITY;
  }

  bool isWide = elements.getElementSize() == 4;
  forEachValue(elements, [&](size_t index, float value) {
    // Weights are too random for a search that branches.
    size_t nearest = 0;
    for (size_t step = starts.size() / 2; step != 0; step /= 2)
      nearest += step * size_t(starts[nearest + step] <= value);
    if (isWide)
      write32le(&output[4 * index], patterns[nearest]);
    else
      write16le(&output[2 * index], patterns[nearest]);
  });
}
