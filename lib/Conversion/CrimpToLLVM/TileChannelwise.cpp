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
    Point point = getOrigin();
    return nest(
        target.pixelLoops, point,
        makeEmpty(type.getShape(), type.getElementType()), [&](Value result) {
          result = loop(channels / width, result, [&](Value step, Value inner) {
            point[target.channelLoop] = advance(index(0), step, width);
            return buildTile(point, width, inner);
          });
          point[target.channelLoop] = getIndexAttr(channels - rest);
          return rest == 0 ? result : buildTile(point, rest, result);
        });
  }

private:
  Value buildTile(Point point, int64_t count, Value result) {
    Value sums = nest(target.windowLoops, point, readInit(point, count),
                      [&](Value inner) { return addTap(point, inner); });
    for (unsigned loop : target.windowLoops)
      point[loop] = getIndexAttr(0);
    return finish(point, sums, result);
  }

  /// The op's own body, for one place in the window.
  Value addTap(const Point &point, Value sums) {
    int64_t count = getTensorType(sums).getNumElements();
    Run run = readInput(point, count);
    SmallVector<Value> inputs{run.elements};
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
      mapping.map(body.getArgument(0), select(run, elements.front()));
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
