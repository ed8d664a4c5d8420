//===- KMeans.h - Optimal clusters of numbers -------------------*- C++ -*-===//

#ifndef CRIMP_CODEC_KMEANS_H
#define CRIMP_CODEC_KMEANS_H

#include <cstddef>
#include <vector>

namespace crimp {

struct Cluster {
  double centre = 0;
  double count = 0;
  /// The sum of its members' squared distances from `centre`.
  double error = 0;
};

/// In ascending order of centre.
using Clustering = std::vector<Cluster>;

struct KMeansOptions {
  size_t maxClusters = 256;
  /// If there are more distinct values than this, near neighbours are first
  /// put into about this many bins, and the optimum is that for whole bins.
  size_t maxPoints = size_t{1} << 16;
  /// Makes zero the centre of its cluster, if it is among the values.
  bool keepZero = false;
};

/// The clusterings of least squared error into 1, 2, 3... clusters. They stop
/// short of one that would have a cluster for each distinct value. The values
/// must be finite.
std::vector<Clustering> clusterOptimally(std::vector<float> values,
                                         const KMeansOptions &options);

} // namespace crimp

#endif // CRIMP_CODEC_KMEANS_H
