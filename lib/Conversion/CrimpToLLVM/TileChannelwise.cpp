//===- TileChannelwise.cpp - Depthwise convolutions and pools -------------===//

#include "TileBuilder.h"

using namespace mlir;
using namespace crimp;

/// The vectors of sums that share each step through the window.
constexpr int64_t kVectorsPerTile = 4;

namespace {
class ChannelwiseBuilder : TileBuilder {
public:
  using TileBuilder::TileBuilder;

  Value build(int64_t width) {
    int64_t channels = target.getChannels(), rest = channels % width;
    RankedTensorType type = getTensorType(target.getResult());
    Value result = makeEmpty(type.getShape(), type.getElementType());
    result = loop(channels / width, result, [&](Value step, Value inner) {
      return buildChannels(advance(index(0), step, width), width, inner);
    });
    return rest == 0 ? result
                     : buildChannels(index(channels - rest), rest, result);
  }

private:
  /// With the pixels inside, what depends only on the channels is prepared
  /// once.
  Value buildChannels(Value first, int64_t count, Value result) {
    Point point = getOrigin();
    point[target.channelLoop] = first;
    return nest(target.pixelLoops, point, result,
                [&](Value inner) { return buildTile(point, count, inner); });
  }

  Value buildTile(Point point, int64_t count, Value result) {
    Value sums = nest(
        target.windowLoops, point, readInit(point, count), [&](Value inner) {
          return readInput(point, count, inner.getType(), [&](Value input) {
            return addTap(point, input, inner);
          });
        });
    for (unsigned loop : target.windowLoops)
      point[loop] = getIndexAttr(0);
    return finish(point, sums, result);
  }

  /// The op's own body, for one place in the window.
  Value addTap(const Point &point, Value input, Value sums) {
    int64_t count = getTensorType(sums).getNumElements();
    SmallVector<Value> inputs{input};
    // A pool has only the shape of its window there.
    if (std::optional<unsigned> axis = target.getMap(1).getResultPosition(
            getAffineDimExpr(target.channelLoop)))
      inputs.push_back(
          slice(target.getWeights().get(), locate(1, point), count, axis));

    return map(inputs, sums, [&](ValueRange elements) {
      Block &body = target.op->getRegion(0).front();
      IRMapping mapping;
      mapping.map(body.getArguments(), target.op->getOperands());
      mapping.map(body.getArguments(), elements.drop_back());
      mapping.map(body.getArguments().back(), elements.back());
      for (Operation &step : body.without_terminator())
        if (!step.use_empty())
          clone(step, mapping);
      return mapping.lookup(body.getTerminator()->getOperand(0));
    });
  }
};
} // namespace

Value crimp::tileChannelwise(const WindowedOp &op, unsigned vectorBits) {
  int64_t lanes = vectorBits / (8 * getElementBytes(op.getInit().getType()));
  return ChannelwiseBuilder(op).build(
      std::max<int64_t>(kVectorsPerTile * lanes, 1));
}
