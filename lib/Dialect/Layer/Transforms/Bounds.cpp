//===- Bounds.cpp - The values that each channel can take -----------------===//

#include "Bounds.h"

#include "Weights.h"
#include "crimp/Dialect/Layer/Internal/Kernels.h"

using namespace mlir;
using namespace crimp;
using namespace crimp::layer;

constexpr int32_t kHalf = 1 << 30;

namespace {
struct Interval {
  int64_t low = -128;
  int64_t high = 127;
};
/// Element i of a tensor lies in interval i % size.
using Bounds = SmallVector<Interval, 1>;

/// One output channel of a convolution.
struct Channel {
  MutableArrayRef<uint8_t> weights;
  int32_t &bias;
  int32_t &multiplier;
  int32_t &shift;
  RangeAttr range;

  int64_t getResult(int64_t products) const {
    return range.finish(rescale(int32_t(products + bias), multiplier, shift));
  }
  /// Whether nothing wraps around, so that the result rises with the sum.
  bool isMonotonic(Interval products) const {
    const int64_t room = INT32_MAX >> std::max(shift, 0);
    return multiplier >= 0 && products.low + bias >= -room &&
           products.high + bias <= room;
  }
  int64_t getReach() const {
    return llvm::sum_of(llvm::map_range(weights, [](uint8_t weight) {
      return int64_t(std::abs(int8_t(weight)));
    }));
  }
};
} // namespace

/// The least number in `within` for which `holds`, which it must for the last.
static int64_t findLeast(Interval within, function_ref<bool(int64_t)> holds) {
  while (within.low < within.high) {
    const int64_t middle = within.low + ((within.high - within.low) / 2);
    if (holds(middle))
      within.high = middle;
    else
      within.low = middle + 1;
  }
  return within.low;
}

/// A nearly dead channel has a huge bias and a tiny scale. With one step left,
/// a far larger scale can put that step in the same place.
static void refitStep(Channel &channel, Interval products, Interval results) {
  const int64_t threshold = findLeast(products, [&](int64_t sum) {
    return channel.getResult(sum) == results.high;
  });
  const auto shift =
      int32_t(-llvm::Log2_64_Ceil(products.high - products.low + 2));
  const int64_t level = results.high - channel.range.getOutputZero();
  if (shift < -30)
    return;
  const int64_t sum = findLeast({-kHalf, kHalf}, [&](int64_t value) {
    return rescale(int32_t(value), kHalf, shift) >= level;
  });
  auto bias = int32_t(sum - threshold);
  int32_t multiplier = kHalf, newShift = shift;
  Channel refitted{channel.weights, bias, multiplier, newShift, channel.range};
  if (suitsTunedKernels(bias, shift, channel.getReach()) &&
      llvm::all_of(
          std::array{products.low, threshold - 1, threshold, products.high},
          [&](int64_t value) {
            return refitted.getResult(value) == channel.getResult(value);
          }))
    std::tie(channel.bias, channel.multiplier, channel.shift) =
        std::tuple(bias, multiplier, shift);
}

/// `inputs` has the terms that the weights meet, over and over.
static Interval foldChannel(Channel channel, ArrayRef<Interval> inputs) {
  Interval products{0, 0};
  for (ArrayRef<uint8_t> rest = channel.weights; !rest.empty();
       rest = rest.drop_front(inputs.size())) {
    uint8_t *weight = channel.weights.end() - rest.size();
    for (Interval input : inputs) {
      const int64_t low = int8_t(*weight) * input.low,
                    high = int8_t(*weight) * input.high;
      if (low == high) {
        channel.bias = int32_t(uint32_t(channel.bias) + uint32_t(low));
        *weight = 0;
      } else {
        products = {products.low + std::min(low, high),
                    products.high + std::max(low, high)};
      }
      ++weight;
    }
  }
  if (!channel.isMonotonic(products))
    return {channel.range.getMin(), channel.range.getMax()};

  const Interval results{channel.getResult(products.low),
                         channel.getResult(products.high)};
  if (results.low == results.high) {
    llvm::fill(channel.weights, 0);
    std::tie(channel.bias, channel.multiplier, channel.shift) = std::tuple(
        int32_t(4 * (results.low - channel.range.getOutputZero())), kHalf, -1);
  } else if (results.high == results.low + 1 &&
             !suitsTunedKernels(channel.bias, channel.shift,
                                channel.getReach())) {
    refitStep(channel, products, results);
  }
  return results;
}

static Bounds foldLayer(ConvOp op, const Bounds &known, BufferTable &buffers) {
  // The terms of the sum: padding adds one of 0.
  const int64_t inputChannels = getShape(op.getInput())[3];
  const int64_t zero = op.getRange().getInputZero();
  const bool pads = op.pads();
  Bounds terms;
  for (int64_t channel = 0; channel < inputChannels; ++channel) {
    Interval input = inputChannels % known.size() == 0
                         ? known[channel % known.size()]
                         : Interval();
    terms.push_back({std::min(input.low - zero, pads ? 0 : INT64_MAX),
                     std::max(input.high - zero, pads ? 0 : INT64_MIN)});
  }

  ArrayRef<uint8_t> old = *buffers.getBytes(op.getWeights());
  std::vector<uint8_t> weights = old;
  SmallVector<int32_t> bias(op.getBias()), multipliers(op.getMultipliers()),
      shifts(op.getShifts());
  const int64_t depth = op.getDepth();
  const int64_t groupInputs = inputChannels / int64_t(op.getGroups());
  const int64_t groupOutputs = op.getChannels() / int64_t(op.getGroups());
  Bounds results;
  for (int64_t c = 0; c < op.getChannels(); ++c)
    results.push_back(foldChannel(
        {MutableArrayRef(weights).slice(c * depth, depth), bias[c],
         multipliers[c], shifts[c], op.getRange()},
        ArrayRef(terms).slice(c / groupOutputs * groupInputs, groupInputs)));
  op.setBias(bias);
  op.setMultipliers(multipliers);
  op.setShifts(shifts);
  if (old != ArrayRef(weights))
    setWeights(op, buffers, getShape(op.getWeights()), std::move(weights));
  return results;
}

void layer::foldConstantChannels(func::FuncOp model, BufferTable &buffers) {
  DenseMap<Value, Bounds> bounds;
  for (Operation &op : llvm::make_early_inc_range(model.getOps())) {
    if (!isa<ConvOp, PoolOp, LookupOp>(op) || op.hasAttr("limits"))
      continue;
    Bounds known = bounds.lookup_or(getStorage(op.getOperand(0)), Bounds(1));
    if (auto conv = dyn_cast<ConvOp>(op)) {
      known = foldLayer(conv, known, buffers);
    } else if (auto pool = dyn_cast<PoolOp>(op)) {
      if (getShape(pool)[3] % known.size() != 0)
        known = Bounds(1);
      auto limit = [range = pool.getRange()](int64_t value) {
        return std::clamp(value, range.getMin(), range.getMax());
      };
      for (Interval &interval : known)
        interval = {limit(interval.low), limit(interval.high)};
    } else {
      for (Interval &interval : known) {
        ArrayRef<int8_t> results = cast<LookupOp>(op).getTable().slice(
            interval.low + 128, interval.high - interval.low + 1);
        interval = {*llvm::min_element(results), *llvm::max_element(results)};
      }
    }
    bounds[op.getResult(0)] = std::move(known);
  }
}
