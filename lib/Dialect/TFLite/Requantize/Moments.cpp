//===- Moments.cpp - Sums over what a layer read --------------------------===//

#include "Moments.h"

using namespace mlir;
using namespace crimp;
using namespace crimp::tfl;

/// Beyond these, a factorization takes too long.
constexpr Index kLongestRun = 2048;
constexpr Index kMostCoupledChannels = 1536;

SmallVector<std::pair<Index, Index>> tfl::getRuns(const Layer &layer) {
  const Index columns = layer.weights.cols();
  if (layer.isDepthwise())
    return SmallVector<std::pair<Index, Index>>(layer.weights.rows(),
                                                {0, columns});
  const Index count = llvm::divideCeilSigned(columns, kLongestRun);
  SmallVector<std::pair<Index, Index>> runs;
  for (Index i = 0; i < count; ++i)
    runs.emplace_back(i * columns / count,
                      ((i + 1) * columns / count) - (i * columns / count));
  return runs;
}

/// Adds the outer product of each of `rows` with itself.
static void addSquares(Matrix &sum, const Matrix &rows) {
  sum.selfadjointView<Eigen::Lower>().rankUpdate(rows.transpose());
}

static Matrix multiply(const Matrix &a, const Matrix &b) { return a * b; }

static void readPatch(const Layer &layer, const Activations &activations,
                      Index sample, Index position, float *patch) {
  Value input = OperatorOp(layer.op).getInput(0);
  for (Index tap = 0; tap < layer.window.getTaps(); ++tap)
    if (Index pixel = layer.window.getPixel(position, tap); pixel >= 0)
      activations.read(input, sample, pixel * layer.depth, layer.depth,
                       patch + (tap * layer.depth));
}

Matrix tfl::readPatches(const Layer &layer, const Activations &activations,
                        Index sample, const Eigen::RowVectorXf &mean) {
  Matrix patches = Matrix::Zero(layer.window.getPositions(), mean.size());
  for (Index position = 0; position < patches.rows(); ++position)
    readPatch(layer, activations, sample, position, &patches(position, 0));
  patches.rowwise() -= mean;
  return patches;
}

/// Calls `visit(patches, count)` on a few at a time of `count` patches, which
/// are the same ones for any model of this shape.
static void forEachChunk(const Layer &layer, const Activations &activations,
                         function_ref<void(Matrix &, float)> visit) {
  const Index positions = layer.window.getPositions();
  const Index total = activations.getSampleCount() * positions;
  const Index wanted =
      std::max<Index>(12800, 5 * std::min(layer.weights.cols(), kLongestRun));
  std::vector<Index> chosen;
  std::mt19937_64 random(total);
  for (Index i = 0; i < total; ++i)
    if (Index(random() % total) < wanted)
      chosen.push_back(i);

  Matrix patches;
  for (ArrayRef<Index> rest = chosen; !rest.empty();
       rest = rest.drop_front(patches.rows())) {
    patches.setZero(std::min<Index>(512, Index(rest.size())),
                    layer.window.getTaps() * layer.depth);
    for (Index i = 0; i < patches.rows(); ++i)
      readPatch(layer, activations, rest[i] / positions, rest[i] % positions,
                &patches(i, 0));
    visit(patches, float(chosen.size()));
  }
}

Eigen::RowVectorXf tfl::measureMean(const Layer &layer,
                                    const Activations &activations) {
  Eigen::RowVectorXf mean =
      Eigen::RowVectorXf::Zero(layer.window.getTaps() * layer.depth);
  if (layer.bias.size() != 0)
    forEachChunk(layer, activations, [&](Matrix &patches, float count) {
      for (auto patch : patches.rowwise())
        mean += patch / count;
    });
  return mean;
}

InputMoments InputMoments::measure(const Layer &layer,
                                   const Activations &activations) {
  InputMoments moments{measureMean(layer, activations), {}};
  SmallVector<std::pair<Index, Index>> runs = getRuns(layer);
  for (Index size : llvm::make_second_range(runs))
    moments.runs.emplace_back(Matrix::Zero(size, size));
  forEachChunk(layer, activations, [&](Matrix &patches, float count) {
    patches.rowwise() -= moments.mean;
    patches /= std::sqrt(count);
    for (size_t i = 0; i < runs.size(); ++i) {
      auto [start, size] = runs[i];
      if (layer.isDepthwise())
        addSquares(moments.runs[i],
                   patches(Eigen::all, Eigen::seqN(Index(i) / layer.multiplier,
                                                   size, layer.depth)));
      else
        addSquares(moments.runs[i], patches.middleCols(start, size));
    }
  });
  return moments;
}

GradientMoments::GradientMoments(const Layer &layer) {
  const Index rows = layer.weights.rows();
  channels.setZero(
      rows, layer.isDepthwise() || rows > kMostCoupledChannels ? 1 : rows);
  for (auto [start, size] : getRuns(layer))
    runs.emplace_back(Matrix::Zero(size + 1, size + 1));
}

/// Random signs S for which S^T S is the identity on average.
static Matrix makeSketch(Index rows, Index columns, std::mt19937 &random) {
  Matrix signs(rows, columns);
  const float size = 1 / std::sqrt(float(rows));
  uint32_t bits = 0;
  for (Index i = 0; i < signs.size(); ++i) {
    bits = i % 32 == 0 ? random() : bits >> 1;
    signs.data()[i] = bits % 2 ? size : -size;
  }
  return signs;
}

/// Each row is a small problem of its own, so D is formed in full.
static void addDepthwise(GradientMoments &sum, const Layer &layer,
                         const Matrix &patches, const Matrix &outputs) {
  const Index taps = layer.window.getTaps();
  Matrix whole = Matrix::Zero(taps + 1, outputs.cols());
  for (Index position = 0; position < outputs.rows(); ++position)
    for (Index tap = 0; tap < taps; ++tap)
      for (Index copy = 0; copy < layer.multiplier; ++copy)
        for (Index c = 0, row = copy; c < layer.depth;
             ++c, row += layer.multiplier)
          whole(tap, row) += outputs(position, row) *
                             patches(position, (tap * layer.depth) + c);
  sum.channels += whole.colwise().squaredNorm().transpose();
  whole.row(taps) = outputs.colwise().sum();
  for (Index row = 0; row < outputs.cols(); ++row)
    sum.runs[row] += whole.col(row).lazyProduct(whole.col(row).transpose());
}

/// D is the product of the outputs' gradient and the patches. Forming it and
/// its squares would be slow, so each side is first cut down by a random
/// sketch.
void GradientMoments::add(const Layer &layer, const Matrix &patches,
                          const Vector &gradient, Index sketchSize,
                          std::mt19937 &random) {
  Matrix outputs = Eigen::Map<const Matrix>(gradient.data(), patches.rows(),
                                            layer.weights.rows());
  if (layer.isDepthwise())
    return addDepthwise(*this, layer, patches, outputs);
  auto mix = [&](const Matrix &side) -> Matrix {
    if (side.rows() == 1)
      return Matrix::Constant(1, 1, side.norm());
    return multiply(side,
                    makeSketch(sketchSize, side.cols(), random).transpose())
        .transpose();
  };

  Matrix ofChannels = multiply(mix(patches), outputs);
  if (channels.cols() == 1)
    channels += ofChannels.colwise().squaredNorm().transpose();
  else
    addSquares(channels, ofChannels);

  Matrix mixed = mix(outputs);
  Matrix ofColumns = multiply(mixed, patches);
  for (auto [run, sum] : llvm::zip_equal(getRuns(layer), runs)) {
    Matrix rows(ofColumns.rows(), run.second + 1);
    rows << ofColumns.middleCols(run.first, run.second), mixed.rowwise().sum();
    addSquares(sum, rows);
  }
}

void GradientMoments::addScaled(const GradientMoments &other, float factor) {
  channels += factor * other.channels;
  for (auto [mine, theirs] : llvm::zip_equal(runs, other.runs))
    mine += factor * theirs;
}
