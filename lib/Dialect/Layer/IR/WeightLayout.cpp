//===- WeightLayout.cpp - Weights in the order that a kernel reads --------===//
//
// kernels/crimp_kernels.h describes each order.
//
//===----------------------------------------------------------------------===//

#include "crimp/Dialect/Layer/Internal/Kernels.h"

using namespace mlir;
using namespace crimp;
using namespace crimp::layer;

LaidOutWeights layer::layOutWeights(ConvOp op, ArrayRef<uint8_t> weights,
                                    Kernel kernel, Isa isa) {
  const size_t channels = op.getChannels();
  const size_t depth = op.getDepth();
  const size_t padded = llvm::alignTo(depth, 4);
  auto scatter = [&](size_t rows, size_t size, auto place) {
    LaidOutWeights result{int64_t(rows), std::vector<uint8_t>(size)};
    for (size_t channel = 0; channel < channels; ++channel)
      for (size_t k = 0; k < depth; ++k)
        result.bytes[place(channel, k)] = weights[(channel * depth) + k];
    return result;
  };

  switch (kernel) {
  case Kernel::Conv:
  case Kernel::ConvHuffman:
    return scatter(
        llvm::divideCeil(channels, 2), llvm::alignTo(channels, 2) * padded,
        [&](size_t channel, size_t k) {
          if (hasDspOrder(isa))
            k = (k & ~size_t{3}) | ((k & 1) << 1) | ((k & 2) >> 1);
          return (channel / 2 * 2 * padded) + (2 * k) + (channel % 2);
        });
  case Kernel::Dense:
  case Kernel::DenseHuffman:
    return scatter(channels, channels * padded, [&](size_t channel, size_t k) {
      if (!hasDspOrder(isa) || channel >= channels / 4 * 4)
        return (channel * padded) + k;
      return (channel / 4 * 4 * padded) + (k / 4 * 16) + (channel % 4 * 4) +
             (k % 4);
    });
  case Kernel::Depthwise:
    return scatter(depth, depth * channels, [&](size_t channel, size_t tap) {
      return (tap * channels) + channel;
    });
  default:
    return {int64_t(channels), weights.vec()};
  }
}
