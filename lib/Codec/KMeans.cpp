//===- KMeans.cpp - Optimal clusters of numbers ---------------------------===//
//
// On a line, the best clusters are runs of the sorted values. So the best k
// clusters of a prefix are the best k - 1 of a shorter prefix, and one run. The
// start of that run never moves left as the prefix or k grows, which lets each
// k be solved for all prefixes by divide and conquer.
//
//===----------------------------------------------------------------------===//

#include "crimp/Codec/KMeans.h"

#include "llvm/ADT/ArrayRef.h"
#include "llvm/ADT/STLExtras.h"

#include <limits>

using namespace crimp;
using llvm::ArrayRef;

/// Added to the weight of a zero that must stay, so that no other values can
/// draw their mean away from it. Sums of weights are still exact.
constexpr double kAnchorWeight = 0x1p52;

namespace {
/// Sorted values as points, each one value or a bin of them, with running sums.
class Points {
public:
  Points(ArrayRef<float> sorted, const KMeansOptions &options);

  size_t size() const { return sums.size() - 1; }

  /// How much less the error of a run is about its mean than about the origin.
  double getGain(size_t begin, size_t end) const {
    double sum = sums[end].offset - sums[begin].offset;
    return sum * sum / (sums[end].weight - sums[begin].weight);
  }

  Cluster getCluster(size_t begin, size_t end) const {
    double weight = sums[end].weight - sums[begin].weight;
    double squares = sums[end].square - sums[begin].square;
    if (weight >= kAnchorWeight)
      return {0, weight - kAnchorWeight, squares};
    return {origin + ((sums[end].offset - sums[begin].offset) / weight), weight,
            std::max(squares - getGain(begin, end), 0.0)};
  }

private:
  struct Sums {
    double weight = 0, offset = 0, square = 0;
  };
  /// Offsets from a value in the middle lose less to rounding.
  double origin = 0;
  /// Over the first 0, 1, 2... points.
  std::vector<Sums> sums = {Sums()};
};

/// The best clusters of every prefix of the points, for one k after another.
class Solver {
public:
  explicit Solver(const Points &points)
      : points(points), gains(points.size() + 1) {
    starts.emplace_back(gains.size());
    for (size_t end = 1; end <= points.size(); ++end)
      gains[end] = points.getGain(0, end);
  }

  void addCluster() {
    previousGains = gains;
    starts.emplace_back(gains.size());
    size_t count = starts.size();
    solve(count, points.size() + 1, count - 1, points.size() - 1);
  }

  Clustering getClustering() const {
    Clustering clusters(starts.size());
    size_t end = points.size();
    for (auto [cluster, row] : llvm::reverse(llvm::zip(clusters, starts))) {
      cluster = points.getCluster(row[end], end);
      end = row[end];
    }
    return clusters;
  }

private:
  /// Solves the prefixes with lengths in [from, to), whose last runs are known
  /// to start in [earliest, latest].
  void solve(size_t from, size_t to, size_t earliest, size_t latest) {
    while (from < to) {
      size_t end = (from + to) / 2;
      size_t last = std::min(latest, end - 1);
      size_t best =
          std::clamp<size_t>(starts[starts.size() - 2][end], earliest, last);
      double most = -std::numeric_limits<double>::infinity();
      for (size_t start = best; start <= last; ++start) {
        double gain = previousGains[start] + points.getGain(start, end);
        best = gain > most ? start : best;
        most = std::max(most, gain);
      }
      gains[end] = most;
      starts.back()[end] = best;
      solve(from, end, earliest, best);
      from = end + 1;
      earliest = best;
    }
  }

  const Points &points;
  std::vector<double> gains, previousGains;
  /// For each k and prefix, where its last run starts.
  std::vector<std::vector<uint32_t>> starts;
};
} // namespace

static size_t countDistinct(ArrayRef<float> sorted) {
  size_t count = 1;
  for (size_t i = 1; i < sorted.size(); ++i)
    count += sorted[i] != sorted[i - 1];
  return count;
}

Points::Points(ArrayRef<float> sorted, const KMeansOptions &options) {
  bool isAnchored = options.keepZero && llvm::binary_search(sorted, 0.0F);
  origin = isAnchored ? 0 : sorted[sorted.size() / 2];

  // A limit on members keeps bins fine where values crowd, and one on width
  // keeps them fine in the tails. Each limit ends up to half of the bins.
  size_t maxMembers = 0;
  double maxWidth = 0;
  if (countDistinct(sorted) > options.maxPoints) {
    maxMembers = 2 * sorted.size() / options.maxPoints;
    maxWidth = 2 * (double(sorted.back()) - sorted.front()) /
               double(options.maxPoints);
  }

  for (size_t first = 0, i = 0; first < sorted.size(); first = i) {
    bool isAnchor = isAnchored && sorted[first] == 0;
    auto joins = [&](size_t next) {
      if (sorted[next] == sorted[next - 1])
        return true;
      return next - first < maxMembers && !isAnchor &&
             !(isAnchored && sorted[next] == 0) &&
             double(sorted[next]) - sorted[first] <= maxWidth;
    };
    Sums total = sums.back();
    for (; i < sorted.size() && (i == first || joins(i)); ++i) {
      double offset = sorted[i] - origin;
      total.offset += offset;
      total.square += offset * offset;
    }
    total.weight += double(i - first) + (isAnchor ? kAnchorWeight : 0);
    sums.push_back(total);
  }
}

std::vector<Clustering> crimp::clusterOptimally(std::vector<float> values,
                                                const KMeansOptions &options) {
  if (values.empty() || options.maxClusters == 0)
    return {};
  std::sort(values.begin(), values.end());
  Points points(values, options);
  if (points.size() == 1)
    return {};

  Solver solver(points);
  std::vector<Clustering> clusterings = {solver.getClustering()};
  while (clusterings.size() <
         std::min(options.maxClusters, points.size() - 1)) {
    solver.addCluster();
    clusterings.push_back(solver.getClustering());
  }
  return clusterings;
}
