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

LaidOutWeights layer::layOutWeights(ConvOp op, ArrayRef<uint8_t> weights,
                                    Kernel kernel, Isa isa) {
  const size_t channels = op.getChannels();
  const size_t depth = op.getDepth();
  const size_t padded = llvm::alignTo(depth, 4);
  WeightOrder order = WeightOrder::Natural;
  auto scatter = [&](size_t rows, size_t size, size_t fusedBytes, auto place) {
    LaidOutWeights result{int64_t(rows), std::vector<uint8_t>(size), order};
    for (size_t channel = 0; channel < channels; ++channel)
      for (size_t k = 0; k < depth; ++k)
        result.bytes[place(channel, k)] = weights[(channel * depth) + k];
    if (order == WeightOrder::Fused)
      fuse(MutableArrayRef(result.bytes).take_front(fusedBytes));
    return result;
  };

  switch (kernel) {
  case Kernel::Conv:
  case Kernel::ConvHuffman: {
    if (isa == Isa::Dsp)
      order = depth >= kLeastFusedDepth &&
                      canFuse(weights, depth, /*inParts=*/false)
                  ? WeightOrder::Fused
                  : WeightOrder::Dsp;
    const size_t size = llvm::alignTo(channels, 2) * padded;
    return scatter(llvm::divideCeil(channels, 2), size, size,
                   [&](size_t channel, size_t k) {
                     return (channel / 2 * 2 * padded) +
                            (2 * (isa == Isa::Dsp ? swapMiddles(k) : k)) +
                            (channel % 2);
                   });
  }
  case Kernel::Dense:
  case Kernel::DenseHuffman: {
    const size_t fours = channels / 4 * 4;
    if (isa == Isa::Dsp && canFuse(weights, depth, /*inParts=*/true))
      order = WeightOrder::Fused;
    return scatter(channels, channels * padded, fours * padded,
                   [&](size_t channel, size_t k) {
                     if (order == WeightOrder::Natural || channel >= fours)
                       return (channel * padded) + k;
                     k = swapMiddles(k);
                     return (channel / 4 * 4 * padded) + (k / 2 * 8) +
                            (channel % 4 / 2 * 4) + (k % 2 * 2) + (channel % 2);
                   });
  }
  case Kernel::Depthwise:
    return scatter(depth, depth * channels, 0, [&](size_t channel, size_t tap) {
      return (tap * channels) + channel;
    });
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
