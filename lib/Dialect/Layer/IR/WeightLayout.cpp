//===- WeightLayout.cpp - Weights in the order that a kernel reads --------===//
//
// kernels/crimp_kernels.h describes each order.
//
//===----------------------------------------------------------------------===//

#include "crimp/Dialect/Layer/Internal/Kernels.h"

using namespace mlir;
using namespace crimp;
using namespace crimp::layer;

/// Below this depth, parting the fused sums costs more than fusing saves.
constexpr size_t kLeastFusedDepth = 24;
/// A fused sum has 24 bits, and an input takes 8 of them.
constexpr int64_t kMostFusedReach = (1 << 16) - 1;

static size_t swapMiddles(size_t k) {
  return (k & ~size_t{3}) | ((k & 1) << 1) | ((k & 2) >> 1);
}

/// Whether each pair of rows makes 16-bit numbers. Unless the kernel sums
/// `inParts`, the second's sum must also fit.
static bool canFuse(ArrayRef<uint8_t> weights, size_t depth, bool inParts) {
  for (; weights.size() >= 2 * depth; weights = weights.drop_front(2 * depth)) {
    int64_t reach = 0;
    for (auto [first, second] : llvm::zip_equal(weights.take_front(depth),
                                                weights.slice(depth, depth))) {
      if (int8_t(first) < 0 && int8_t(second) == -128)
        return false;
      reach += std::abs(int8_t(second));
    }
    if (!inParts && reach > kMostFusedReach)
      return false;
  }
  return true;
}

/// A negative low byte borrows from the high one.
static void fuse(MutableArrayRef<uint8_t> pairs) {
  for (size_t i = 0; i < pairs.size(); i += 2)
    pairs[i + 1] -= pairs[i] >> 7;
}

/// Moves weight `k` of each channel to its `place` among `size` bytes.
template <typename Place>
static std::vector<uint8_t> scatter(ArrayRef<uint8_t> weights, size_t depth,
                                    size_t size, Place place) {
  std::vector<uint8_t> bytes(size);
  for (size_t channel = 0; channel < weights.size() / depth; ++channel)
    for (size_t k = 0; k < depth; ++k)
      bytes[place(channel, k)] = weights[(channel * depth) + k];
  return bytes;
}

LaidOutWeights layer::layOutMatrix(ArrayRef<uint8_t> weights, size_t channels,
                                   Isa isa) {
  const size_t depth = weights.size() / channels;
  const size_t padded = llvm::alignTo(depth, 4);
  const bool isFused =
      isa == Isa::Dsp && canFuse(weights, depth, /*inParts=*/true);
  const size_t fusedRows = isFused ? channels / 4 * 4 : 0;
  std::vector<uint8_t> bytes =
      scatter(weights, depth, channels * padded, [&](size_t channel, size_t k) {
        if (channel >= fusedRows)
          return (channel * padded) + k;
        k = swapMiddles(k);
        return (channel / 4 * 4 * padded) + (k / 2 * 8) +
               (channel % 4 / 2 * 4) + (k % 2 * 2) + (channel % 2);
      });
  fuse(MutableArrayRef(bytes).take_front(fusedRows * padded));
  return {int64_t(channels), std::move(bytes),
          isFused ? WeightOrder::Fused : WeightOrder::Natural};
}

static LaidOutWeights layOutPairs(ArrayRef<uint8_t> weights, size_t depth,
                                  Isa isa) {
  const size_t pairs = llvm::divideCeil(weights.size() / depth, 2);
  const size_t padded = llvm::alignTo(depth, 4);
  std::vector<uint8_t> bytes = scatter(
      weights, depth, 2 * pairs * padded, [&](size_t channel, size_t k) {
        return (channel / 2 * 2 * padded) +
               (2 * (isa == Isa::Dsp ? swapMiddles(k) : k)) + (channel % 2);
      });
  WeightOrder order = isa == Isa::Dsp ? WeightOrder::Dsp : WeightOrder::Natural;
  if (isa == Isa::Dsp && depth >= kLeastFusedDepth &&
      canFuse(weights, depth, /*inParts=*/false)) {
    order = WeightOrder::Fused;
    fuse(bytes);
  }
  return {int64_t(pairs), std::move(bytes), order};
}

/// Each 4 channels alternate, and so do the last few.
static std::vector<uint8_t> layOutBlocks(ArrayRef<uint8_t> weights,
                                         size_t channels, size_t size) {
  const size_t row = weights.size() / channels;
  std::vector<uint8_t> bytes;
  bytes.reserve(weights.size());
  for (size_t first = 0; first < channels; first += 4)
    for (size_t k = 0; k < row; k += size)
      for (size_t c = first; c < std::min(first + 4, channels); ++c)
        llvm::append_range(bytes, weights.slice((c * row) + k, size));
  return bytes;
}

LaidOutWeights layer::layOutWeights(WeightedOpInterface op,
                                    ArrayRef<uint8_t> weights, Kernel kernel,
                                    Isa isa) {
  const size_t channels = getShape(op.getWeights()).front();
  const size_t depth = weights.size() / channels;
  if (holdsFloats(op->getResult(0))) {
    LaidOutWeights result{1,
                          llvm::isa<EmbeddingOp>(op)
                              ? weights.vec()
                              : layOutBlocks(weights, channels,
                                             getElementBytes(op.getWeights()))};
    if (!holdsFloats(op.getWeights()))
      result.form = FloatForm::Bytes;
    else if (readsCodedFloats(kernel))
      splitFloats(result);
    return result;
  }
  switch (kernel) {
  case Kernel::Conv:
  case Kernel::ConvHuffman:
    return layOutPairs(weights, depth, isa);
  case Kernel::Dense:
  case Kernel::DenseHuffman:
    return layOutMatrix(weights, channels, isa);
  case Kernel::Depthwise:
    return {int64_t(depth), scatter(weights, depth, weights.size(),
                                    [&](size_t channel, size_t tap) {
                                      return (tap * channels) + channel;
                                    })};
  case Kernel::Depthwise3x3: {
    LaidOutWeights result{int64_t(llvm::divideCeil(channels, 16)), {}};
    for (size_t first = 0; first < channels; first += 16)
      for (size_t i = 0; i < 16 * depth; ++i)
        result.bytes.push_back(
            weights[((first + i % 16) % channels * depth) + (i / 16)]);
    return result;
  }
  default:
    return {int64_t(channels), weights.vec()};
  }
}
