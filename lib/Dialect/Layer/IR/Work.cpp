//===- Work.cpp - The instructions that a layer takes ---------------------===//
//
// The counts follow the loops of each kernel. What one pass through a loop
// costs is fitted to measurements, by benchmarks/fit_kernel_costs.py.
//
//===----------------------------------------------------------------------===//

#include "crimp/Dialect/Layer/Internal/Kernels.h"
#include "crimp/Dialect/Layer/Internal/Schedule.h"
#include "llvm/ADT/TypeSwitch.h"

using namespace mlir;
using namespace crimp;
using namespace crimp::layer;

using Counts = std::array<double, Work::kParts>;
using llvm::divideCeil;

namespace {
/// The instructions of each part, by `Isa`.
struct CostRow {
  Kernel kernel;
  float parts[5][Work::kParts];
};
} // namespace

static constexpr CostRow kCosts[] = {
#include "KernelCosts.def"
};

double layer::countInstructions(ArrayRef<Work> work, Isa isa) {
  double total = 0;
  for (const Work &item : work)
    for (const CostRow &row : kCosts)
      if (row.kernel == item.kernel)
        for (auto [count, cost] :
             llvm::zip_equal(item.counts, row.parts[size_t(isa)]))
          total += count * cost;
  return total;
}

template <typename... Numbers>
static Counts count(Numbers... numbers) {
  return {double(numbers)...};
}

/// The bytes that one step of an inner loop takes.
static int64_t getLanes(Isa isa) {
  return isa == Isa::Helium || isa == Isa::Vector ? 16 : 4;
}

namespace {
/// Sums over the windows along one axis.
struct Coverage {
  Coverage(AxisAttr axis, int64_t inputs, int64_t outputs) {
    const int64_t size = axis.getSize(), dilation = axis.getDilation();
    for (int64_t output = 0; output < outputs; ++output) {
      int64_t start = (output * axis.getStride()) - axis.getPadding();
      int64_t first = std::clamp<int64_t>(
          llvm::divideCeilSigned(-start, dilation), 0, size);
      int64_t end = std::clamp<int64_t>(
          llvm::divideCeilSigned(inputs - start, dilation), first, size);
      taps += end - first;
      clipped += end - first != size;
    }
  }

  /// Those inside the input.
  int64_t taps = 0;
  /// The windows that have others too.
  int64_t clipped = 0;
};

struct Windows {
  template <typename Op>
  explicit Windows(Op op)
      : in(getShape(op.getInput())), out(getShape(op)),
        y(op.getY(), in[1], out[1]), x(op.getX(), in[2], out[2]),
        rows(out[0] * out[1]), pixels(rows * out[2]),
        lines(out[0] * y.taps * out[2]), taps(out[0] * y.taps * x.taps) {}

  ArrayRef<int64_t> in, out;
  Coverage y, x;
  int64_t rows, pixels;
  /// Of all windows together: the rows inside the input, and the taps.
  int64_t lines, taps;
};
} // namespace

using Works = SmallVector<Work, 3>;

/// Decoding `weights` of a layer that has `all` of them.
static void addDecoding(Works &work, const Form &form, int64_t weights,
                        int64_t all) {
  if (form.hasHuffmanCode)
    work.push_back(
        {Kernel::Decode,
         count(weights, form.detours * double(weights) / double(all))});
}

/// Filling the patches, and then multiplying them.
static Works countConv(ConvOp op, const Form &form, Isa isa) {
  const Windows all(op);
  const int64_t channels = op.getChannels();
  const int64_t tile = form.tile ? std::min(form.tile, channels) : channels;
  const int64_t tiles = divideCeil(channels, tile);
  const int64_t calls = form.isStreamed ? all.rows : 1;
  const int64_t group = isa == Isa::Helium ? 3 : 4;
  const int64_t groups = calls * divideCeil(all.pixels / calls, group);
  const int64_t steps = divideCeil(op.getDepth(), getLanes(isa));
  const int64_t pairs = groups * divideCeil(channels, 2);

  const int64_t edges = all.rows * all.x.clipped;
  const int64_t runs = op.getY().getSize() *
                       (op.getX().getDilation() == 1 ? 1 : op.getX().getSize());
  const int64_t batches =
      (all.pixels - edges) / group +
      (all.out[2] % group == 0 && edges == 0 ? 0 : all.rows);
  const int64_t unaligned = all.in[3] % 4 != 0 ? all.pixels : 0;
  const int64_t padded =
      all.out[0] * ((all.out[1] * all.out[2]) - ((all.out[1] - all.y.clipped) *
                                                 (all.out[2] - all.x.clipped)));
  const int64_t lines =
      (all.pixels - (isa == Isa::Helium ? (all.pixels - padded) * 2 / 3 : 0)) *
      runs;
  Counts gather = count(calls, all.rows, batches, lines, edges,
                        (all.pixels + padded / 2) * steps, unaligned * runs,
                        unaligned * steps);
  for (double &part : gather)
    part *= double(tiles);
  const int64_t fused = form.order == WeightOrder::Fused ? pairs : 0;
  const int64_t leftOver = calls * (all.pixels / calls % group) * channels;
  return {{Kernel::Gather, gather},
          {Kernel::Conv,
           count(groups * tiles, groups * tiles * divideCeil(tile, 32),
                 pairs - fused, (pairs - fused) * steps, fused, fused * steps,
                 op.getRange().getOutputZero() == -128 ? 0 : pairs, leftOver)}};
}

static Counts count3x3(ConvOp op, const Form &form) {
  const Windows all(op);
  const int64_t wholeRows = all.rows - (all.out[0] * all.y.clipped);
  const int64_t channels = op.getChannels();
  const int64_t merged =
      op.getX().getStride() == 1 && 16 % channels == 0 ? 16 / channels : 1;
  const int64_t inRuns = wholeRows * ((all.out[2] - all.x.clipped) / merged);
  const int64_t alone = all.pixels - (inRuns * merged);
  const bool hasGap = op.getX().getStride() * merged * channels !=
                      int64_t(llvm::alignTo(channels, 16));
  return count((form.isStreamed ? all.rows : 1) * channels, all.rows,
               alone + wholeRows, alone + inRuns, hasGap ? alone + inRuns : 0,
               (alone + inRuns) * divideCeil(channels, 16));
}

static Counts countDepthwise(ConvOp op, Isa isa) {
  const Windows all(op);
  const int64_t lanes = isa == Isa::Helium || isa == Isa::Vector ? 8 : 4;
  const int64_t blocks = op.getChannels() / lanes;
  const int64_t rest = op.getChannels() % lanes;
  const int64_t lists = std::min(all.x.clipped + 1, all.out[2]);
  return count(all.rows, all.pixels, all.rows * lists,
               all.taps * lists / all.out[2], all.pixels * blocks,
               all.taps * blocks, all.pixels * rest, all.taps * rest);
}

static Works countWeighted(ConvOp op, const Form &form, Isa isa) {
  const int64_t channels = op.getChannels();
  const int64_t depth = llvm::alignTo(op.getDepth(), 4);
  const int64_t calls = form.isStreamed ? getRowCount(op) : 1;
  Works work;
  switch (form.kernel) {
  case Kernel::Conv:
  case Kernel::ConvHuffman:
    work = countConv(op, form, isa);
    break;
  case Kernel::Depthwise3x3:
    work.push_back({form.kernel, count3x3(op, form)});
    break;
  case Kernel::Depthwise:
    work.push_back({Kernel::Depthwise, countDepthwise(op, isa)});
    break;
  case Kernel::Dense:
  case Kernel::DenseHuffman: {
    const int64_t steps = channels / 4 * divideCeil(depth, getLanes(isa));
    const bool isFused = form.order == WeightOrder::Fused;
    work.push_back(
        {Kernel::Dense,
         count(form.kernel == Kernel::Dense ? 1 : divideCeil(channels, 4),
               channels / 4, isFused ? steps : 0, isFused ? 0 : steps,
               channels % 4, channels % 4 * depth / 4)});
    break;
  }
  case Kernel::DensePacked:
    return {{form.kernel,
             count(1, depth, channels, channels * divideCeil(depth, 32),
                   form.words, form.detours)}};
  default: {
    const Windows all(op);
    return {
        {form.kernel,
         count(all.pixels * channels, all.lines * channels, all.taps * channels,
               all.taps * channels * (all.in[3] / op.getGroups()))}};
  }
  }
  addDecoding(work, form, calls * channels * depth, channels * depth);
  return work;
}

static Works countWide(WideConvOp op, const Form &form) {
  const Windows all(op);
  const int64_t channels = op.getChannels();
  const int64_t tiles = form.tile ? divideCeil(channels, form.tile) : 1;
  const int64_t products = all.taps * (all.in[3] / int64_t(op.getGroups()));
  const int64_t decoded =
      (form.isStreamed ? all.rows : 1) * channels * op.getDepth();
  const bool isMixed = op.getGroups() == 1;
  const int64_t blocks = isMixed || op.isDepthwise() ? channels / 4 : 0;
  const int64_t lanes = channels - (4 * blocks);
  Works work;
  if (!holdsFloats(op)) {
    const int64_t sums = isMixed ? divideCeil(channels, 2) : channels;
    const bool isByTap = op.isDepthwise();
    work.push_back(
        {Kernel::Conv16,
         count(all.pixels * tiles, all.pixels * channels,
               isByTap ? 0 : all.lines * sums, isByTap ? 0 : products * sums,
               isByTap ? all.lines * sums : 0, isByTap ? products * sums : 0)});
  } else if (op.isDense()) {
    work.push_back({Kernel::FloatDense,
                    count(1, channels, products * blocks, products * lanes)});
  } else {
    // Of each row's pixels, those that go four at a time.
    const double grouped =
        isMixed ? double((all.out[2] - all.x.clipped) & ~3) / double(all.out[2])
                : 0;
    const double turns = 1 - (0.75 * grouped);
    work.push_back(
        {Kernel::FloatConv,
         count(all.pixels * tiles, all.pixels * channels,
               turns * double(all.lines * blocks),
               grouped * double(products * blocks),
               isMixed ? (1 - grouped) * double(products * blocks) : 0,
               isMixed ? 0 : products * blocks, all.taps * lanes,
               products * lanes)});
  }
  if (readsCodedFloats(form.kernel))
    work.push_back(
        {Kernel::FloatConvCoded,
         count(op.getScales() ? decoded : 0, op.getScales() ? 0 : decoded)});
  addDecoding(work, form, decoded, channels * op.getDepth());
  return work;
}

static Works countEmbedding(EmbeddingOp op, const Form &form) {
  const int64_t elements = getElementCount(op);
  Works work = {{Kernel::Take, count(getShape(op)[0], getBytes(op))}};
  if (readsCodedFloats(form.kernel))
    work.push_back({Kernel::FloatConvCoded, count(0, elements)});
  // On average, half of the rows before the one that is wanted.
  addDecoding(work, form, elements * (form.tile + 1) / 2,
              int64_t(op.getRows()) * getShape(op)[1]);
  return work;
}

static Work countBlock(BlockAttr block, Value input, int64_t rows) {
  const int64_t elementBytes = getElementBytes(input);
  SmallVector<Stride> axes =
      mergeAxes(block.getSizes(), block.getFromStrides(), block.getToStrides());
  const int64_t elements = llvm::product_of(block.getSizes().asArrayRef());
  const int64_t runs = elements / axes[0].size;
  const int64_t blocks = axes.size() > 1 ? runs / axes[1].size : 1;
  const bool isBytewise = axes[0].size * elementBytes == 1;
  return {Kernel::Copy, count(rows, blocks * axes.size(), isBytewise ? 0 : runs,
                              isBytewise ? 0 : elements * elementBytes,
                              isBytewise ? elements : 0)};
}

static Works countCopy(CopyOp op, int64_t rows) {
  Works work;
  if (op.getFill())
    work.push_back({Kernel::Fill, count(rows, getBytes(op))});
  for (auto [input, block] :
       llvm::zip_equal(op.getInputs(), op.getBlocks().getAsRange<BlockAttr>()))
    work.push_back(countBlock(block, input, rows));
  return work;
}

/// These kernels multiply each of `matrices` by a vector, `times` over.
static Works countRecurrent(Kernel kernel, int64_t times, ValueRange matrices,
                            int64_t results, int64_t taps, Isa isa) {
  int64_t inputs = 0, steps = 0;
  for (ArrayRef<int64_t> shape : llvm::map_range(matrices, getShape)) {
    inputs += shape[1];
    steps += divideCeil(shape[0], 4) * divideCeil(shape[1], getLanes(isa));
  }
  return {{kernel, count(times, times * inputs, times * steps, times * results,
                         times * taps)}};
}

SmallVector<Work, 3> layer::countWork(Operation *step, const Form &form,
                                      Isa processor) {
  const int64_t elements = getElementCount(step->getResult(0));
  const int64_t rows = form.isStreamed ? getRowCount(step) : 1;
  Works work =
      llvm::TypeSwitch<Operation *, Works>(step)
          .Case([&](ConvOp op) { return countWeighted(op, form, processor); })
          .Case([&](WideConvOp op) { return countWide(op, form); })
          .Case([&](EmbeddingOp op) { return countEmbedding(op, form); })
          .Case([&](TakeOp op) -> Works {
            return {
                {form.kernel, count(elements / getShape(op)[3], getBytes(op))}};
          })
          .Case([&](MatmulOp op) -> Works {
            return {
                {form.kernel, count(1, elements, elements * op.getDepth())}};
          })
          .Case<VariableOp, CustomOp>([](Operation *) { return Works(); })
          .Case([&](CopyOp op) { return countCopy(op, rows); })
          .Case([&](StoreOp op) -> Works {
            return {countBlock(op.getBlock(), op.getInput(), 1)};
          })
          .Case([&](SvdfOp op) {
            return countRecurrent(form.kernel, getShape(op)[0],
                                  op.getFeatures(), getShape(op.getTimes())[0],
                                  op.getTimes().getType().getNumElements(),
                                  processor);
          })
          .Case([&](LstmOp op) {
            return countRecurrent(form.kernel, elements / getShape(op)[2],
                                  {op.getWeights(), op.getRecurrentWeights()},
                                  getShape(op)[2], 0, processor);
          })
          .Case([&](PoolOp op) -> Works {
            const Windows all(op);
            if (op.getLimits())
              return {{form.kernel,
                       count(all.pixels, elements, all.lines * all.in[3],
                             all.taps * all.in[3])}};
            const int64_t lanes = op.getAverage() ? 4 : getLanes(processor);
            const int64_t blocks = processor == Isa::Helium
                                       ? divideCeil(all.in[3], lanes)
                                       : all.in[3] / lanes;
            const int64_t rest =
                std::max<int64_t>(all.in[3] - (blocks * lanes), 0);
            return {{form.kernel,
                     count(all.rows, all.pixels, all.lines, all.lines * blocks,
                           all.taps * blocks, all.lines * rest, all.taps * rest,
                           elements)}};
          })
          .Case([&](BinaryOp op) -> Works {
            const int64_t run =
                std::min(getPairing(op).front().size, elements / rows);
            return {{form.kernel, count(rows, elements / run, elements)}};
          })
          .Case([&](SoftmaxOp op) -> Works {
            return {
                {form.kernel, count(elements / getShape(op).back(), elements)}};
          })
          .Case<SumOp, ReduceOp, ForbidOp>([&](auto op) -> Works {
            return {{form.kernel,
                     count(1, elements, getElementCount(op.getInput()))}};
          })
          .Case([&](ResizeOp op) -> Works {
            return {
                {form.kernel, count(1, elements / getShape(op)[3], elements)}};
          })
          .Default([&](Operation *) -> Works {
            return {{form.kernel, count(rows, elements)}};
          });

  auto range = step->getAttrOfType<RangeAttr>("range");
  if (range && !range.isFull() && !isa<PoolOp, SumOp>(step))
    work.push_back(
        {Kernel::Limit,
         count(form.kernel == Kernel::Conv || form.kernel == Kernel::ConvHuffman
                   ? elements / getShape(step->getResult(0)).back()
                   : rows,
               elements)});
  if (form.isStreamed)
    work.push_back({Kernel::Due, count(rows)});
  const double rounds = countRounds(step);
  for (Work &item : work)
    for (double &part : item.counts)
      part *= rounds;
  return work;
}
