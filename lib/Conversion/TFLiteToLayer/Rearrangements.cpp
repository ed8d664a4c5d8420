//===- Rearrangements.cpp - Operators that repeat or shuffle elements -----===//

#include "Rules.h"

using namespace mlir;
using namespace crimp;
using namespace crimp::layer;
using namespace crimp::tfl;

/// Writes the copy that `walk` makes, if it fills the output of shape
/// `expected`.
static void writeWalk(Operator &op, Value input, const Walk &walk,
                      Shape expected) {
  if (op.expectShapes(expected == op.getOutputShape()))
    op.write(op.gather(input, walk));
}

/// BROADCAST_TO or FILL. The output has the shape.
void tfl::lowerBroadcast(Operator &op) {
  Value input = op.read(op.is("FILL") ? 1 : 0);
  Shape out = op.getOutputShape();
  if (op.expectShapes(getBroadcastShape(getShape(input), out) == Integers(out)))
    op.write(op.broadcast(input, out));
}

/// As in TFLM, the zero point does not count.
void tfl::lowerZeros(Operator &op) {
  op.write(op.create<CopyOp>(op.getType(), ValueRange(),
                             op.builder.getArrayAttr({}),
                             op.builder.getSI32IntegerAttr(0)));
}

void tfl::lowerTile(Operator &op) {
  const Integers repeats = op.getIntegers(1, "multiples", /*mayBeWide=*/true);
  const Walk own(op.getInputShape());
  if (!op.expectShapes(repeats.size() == own.sizes.size()))
    return;
  Walk walk;
  Integers shape;
  for (auto [count, size, stride] :
       llvm::zip_equal(repeats, own.sizes, own.strides)) {
    walk.sizes.append({count, size});
    walk.strides.append({0, stride});
    shape.push_back(count * size);
  }
  writeWalk(op, op.read(), walk, shape);
}

void tfl::lowerReverse(Operator &op) {
  Shape in = op.getInputShape();
  Walk walk(in);
  for (auto [axis, isReversed] : llvm::enumerate(op.getNamedAxes()))
    if (isReversed)
      walk = walk.slice(axis, in[axis] - 1, in[axis], -1);
  writeWalk(op, op.read(), walk, in);
}

/// 0 after a refusal.
static int64_t getBlockSize(Operator &op) {
  const int64_t size = op.options.getInt("block_size");
  return op.expectShapes(op.getInputShape().size() == 4 && size >= 1 &&
                         size <= kLargestSide)
             ? size
             : 0;
}

void tfl::lowerDepthToSpace(Operator &op) {
  Shape in = op.getInputShape();
  const int64_t size = getBlockSize(op);
  if (size == 0 || !op.expectShapes(in[3] % (size * size) == 0))
    return;
  const int64_t channels = in[3] / size / size;
  writeWalk(op, op.read(),
            Walk({in[0], in[1], in[2], size, size, channels})
                .transpose({0, 1, 3, 2, 4, 5}),
            {in[0], in[1] * size, in[2] * size, channels});
}

void tfl::lowerSpaceToDepth(Operator &op) {
  Shape in = op.getInputShape();
  const int64_t size = getBlockSize(op);
  if (size == 0 || !op.expectShapes(in[1] % size == 0 && in[2] % size == 0))
    return;
  const int64_t height = in[1] / size, width = in[2] / size;
  writeWalk(op, op.read(),
            Walk({in[0], height, size, width, size, in[3]})
                .transpose({0, 1, 3, 2, 4, 5}),
            {in[0], height, width, in[3] * size * size});
}

namespace {
/// An image with margins, cut into blocks, each of whose places makes a batch.
struct Blocks {
  /// Nothing after a refusal.
  static std::optional<Blocks> read(Operator &op, Shape spaced, Shape batched);

  /// All with four axes: of the image, of its margins, and of both together.
  Integers image, before, whole;
  /// From `whole`, the batches.
  Walk cut;
  /// From the batches, `whole`.
  Walk join;
};
} // namespace

std::optional<Blocks> Blocks::read(Operator &op, Shape spaced, Shape batched) {
  Integers sides = op.getIntegers(1, "block shape"),
           margins = op.getIntegers(2, "margins");
  const size_t rank = spaced.size();
  if (!op.expectShapes((rank == 3 || rank == 4) && batched.size() == rank &&
                       sides.size() == rank - 2 &&
                       margins.size() == 2 * sides.size() &&
                       *llvm::min_element(sides) >= 1 &&
                       *llvm::max_element(sides) <= kLargestSide &&
                       *llvm::min_element(margins) >= 0))
    return std::nullopt;
  sides.resize(2, 1);
  margins.resize(4);
  auto asImage = [&](Shape shape) {
    return Integers{shape[0], shape[1], rank == 4 ? shape[2] : 1, shape.back()};
  };
  const Integers image = asImage(spaced), parts = asImage(batched);
  const Integers whole = {image[0], parts[1] * sides[0], parts[2] * sides[1],
                          image[3]};
  if (!op.expectShapes(parts[0] == image[0] * sides[0] * sides[1] &&
                       parts[3] == image[3] &&
                       whole[1] == margins[0] + image[1] + margins[1] &&
                       whole[2] == margins[2] + image[2] + margins[3]))
    return std::nullopt;
  const Walk cut =
      Walk({image[0], parts[1], sides[0], parts[2], sides[1], image[3]})
          .transpose({2, 4, 0, 1, 3, 5});
  return Blocks{image,
                {0, margins[0], margins[2], 0},
                whole,
                cut,
                Walk(cut.sizes).transpose({2, 3, 0, 4, 1, 5})};
}

void tfl::lowerSpaceToBatch(Operator &op) {
  std::optional<Blocks> blocks =
      Blocks::read(op, op.getInputShape(), op.getOutputShape());
  if (!blocks)
    return;
  Value image = op.reshape(op.read(), blocks->image);
  if (blocks->whole != blocks->image) {
    if (Quantization::getStored(op.getOutput()).zero != 0)
      emitWarning(op.loc,
                  "SPACE_TO_BATCH_ND pads with the byte 0, as TFLM does in a "
                  "cleared arena; LiteRT pads with the zero point");
    image = op.pad(image, blocks->before, blocks->whole, uint8_t{0});
  }
  op.write(op.gather(image, blocks->cut));
}

void tfl::lowerBatchToSpace(Operator &op) {
  std::optional<Blocks> blocks =
      Blocks::read(op, op.getOutputShape(), op.getInputShape());
  if (!blocks)
    return;
  Value image = op.gather(op.read(), blocks->join);
  if (blocks->whole != blocks->image)
    image =
        op.gather(image, Walk(blocks->whole)
                             .slice(1, blocks->before[1], blocks->image[1])
                             .slice(2, blocks->before[2], blocks->image[2]));
  op.write(image);
}
