//===- Simplify.cpp - Fold glue into its neighbours -----------------------===//

#include "LinearSum.h"
#include "Weights.h"
#include "crimp/Dialect/Layer/Internal/Builder.h"
#include "crimp/Dialect/Layer/Internal/Kernels.h"
#include "crimp/Dialect/Layer/Internal/Passes.h"
#include "mlir/IR/IRMapping.h"
#include "mlir/Transforms/GreedyPatternRewriteDriver.h"

namespace crimp::layer {
#define GEN_PASS_DEF_SIMPLIFYPASS
#include "crimp/Dialect/Layer/Internal/Passes.h.inc"
} // namespace crimp::layer

using namespace mlir;
using namespace crimp;
using namespace crimp::layer;

using Table = SmallVector<int8_t, 256>;

static Table tabulate(function_ref<int8_t(int8_t)> function) {
  return llvm::to_vector<256>(llvm::map_range(
      llvm::seq(-128, 128), [&](int byte) { return function(int8_t(byte)); }));
}

static int8_t look(ArrayRef<int8_t> table, int8_t byte) {
  return table[byte + 128];
}

static LogicalResult composeTables(LookupOp op, PatternRewriter &rewriter) {
  auto inner = op.getInput().getDefiningOp<LookupOp>();
  if (!inner || !inner->hasOneUse())
    return failure();
  Table table = tabulate([&](int8_t byte) {
    return look(op.getTable(), look(inner.getTable(), byte));
  });
  rewriter.replaceOpWithNewOp<LookupOp>(op, op.getType(), inner.getInput(),
                                        table);
  return success();
}

/// So that a table meets the layer that makes its input.
static LogicalResult hoistTable(LookupOp op, PatternRewriter &rewriter) {
  auto view = op.getInput().getDefiningOp<ReshapeOp>();
  if (!view)
    return failure();
  Value early = LookupOp::create(rewriter, op.getLoc(),
                                 op.getType().clone(getShape(view.getInput())),
                                 view.getInput(), op.getTable());
  rewriter.replaceOp(op, reshape(rewriter, op.getLoc(), early, getShape(op)));
  return success();
}

static LogicalResult foldClamp(LookupOp op, PatternRewriter &rewriter) {
  const int8_t min = op.getTable().front(), max = op.getTable().back();
  if (op.getType() != op.getInput().getType() || min > max ||
      op.getTable() != ArrayRef(tabulate([&](int8_t byte) {
        return std::clamp(byte, min, max);
      })))
    return failure();
  if (min != -128 || max != 127) {
    Operation *producer = op.getInput().getDefiningOp();
    auto range =
        producer ? producer->getAttrOfType<RangeAttr>("range") : nullptr;
    auto binary = dyn_cast_if_present<BinaryOp>(producer);
    if (!range || !producer->hasOneUse() || producer->hasAttr("limits") ||
        isa<LstmOp>(producer) ||
        (binary &&
         llvm::is_contained({BinaryKind::Maximum, BinaryKind::Minimum},
                            binary.getKind())))
      return failure();
    rewriter.modifyOpInPlace(producer, [&] {
      producer->setAttr(
          "range",
          RangeAttr::get(op.getContext(), range.getInputZero(),
                         range.getOutputZero(),
                         std::clamp<int64_t>(range.getMin(), min, max),
                         std::clamp<int64_t>(range.getMax(), min, max)));
    });
  }
  rewriter.replaceOp(op, op.getInput());
  return success();
}

namespace {
/// Where both operands follow from one byte, so does the result.
struct TabulateBinary : OpRewritePattern<BinaryOp> {
  TabulateBinary(MLIRContext *context, const BufferTable &buffers)
      : OpRewritePattern(context, /*benefit=*/2), buffers(buffers) {}

  /// The tensor that `operand` is a function of, or null for a uniform
  /// constant; and that function.
  std::pair<Value, Table> trace(Value operand) const {
    if (std::optional<ArrayRef<uint8_t>> bytes =
            buffers.getBytes(getStorage(operand));
        bytes && !bytes->empty() && llvm::all_equal(*bytes))
      return {nullptr, Table(256, int8_t(bytes->front()))};
    if (auto lookup = operand.getDefiningOp<LookupOp>();
        lookup && lookup->hasOneUse())
      return {lookup.getInput(), Table(lookup.getTable())};
    return {operand, tabulate([](int8_t byte) { return byte; })};
  }

  LogicalResult matchAndRewrite(BinaryOp op,
                                PatternRewriter &rewriter) const override {
    if (op.getLimits())
      return failure();
    std::pair<Value, Table> a = trace(op.getA()), b = trace(op.getB());
    Value source = a.first ? a.first : b.first;
    if (!source || (b.first && b.first != source) ||
        getBytes(source) != getBytes(op))
      return failure();
    std::function<int8_t(int8_t, int8_t)> function = op.getFunction();
    Table table = tabulate([&](int8_t byte) {
      return function(look(a.second, byte), look(b.second, byte));
    });
    rewriter.replaceOpWithNewOp<LookupOp>(
        op, op.getType(), reshape(rewriter, op.getLoc(), source, getShape(op)),
        table);
    return success();
  }

  const BufferTable &buffers;
};
} // namespace

/// A clamp of floats becomes the limits of the layer before it.
static LogicalResult foldLimits(BinaryOp op, const BufferTable &buffers,
                                RewriterBase &rewriter) {
  if (op.getKind() != BinaryKind::Maximum || !holdsFloats(op) ||
      buffers.getBytes(op.getA()) !=
          ArrayRef(toBytes(op.getLimits()->take_front())))
    return failure();
  Operation *producer = getStorage(op.getB()).getDefiningOp();
  auto limits =
      producer ? producer->getAttrOfType<DenseF32ArrayAttr>("limits") : nullptr;
  if (!limits || !producer->hasOneUse() || !op.getB().hasOneUse() ||
      op.getB().getType() != op.getType() ||
      getKernel(producer) == Kernel::FloatModulo)
    return failure();
  auto narrow = [own = *op.getLimits()](float limit) {
    return std::min(std::max(limit, own[0]), own[1]);
  };
  rewriter.modifyOpInPlace(producer, [&] {
    producer->setAttr("limits", rewriter.getDenseF32ArrayAttr(
                                    {narrow(limits[0]), narrow(limits[1])}));
  });
  rewriter.replaceOp(op, op.getB());
  return success();
}

static int64_t getInputZero(ConvOp op) { return op.getRange().getInputZero(); }
static int64_t getInputZero(WideConvOp) { return 0; }

template <typename Op>
static LogicalResult foldPadding(Op op, PatternRewriter &rewriter) {
  auto pad = dyn_cast_if_present<CopyOp>(op.getInput().getDefiningOp());
  if (!pad || pad.getInputs().size() != 1 || pad.getFill() != getInputZero(op))
    return failure();
  Value image = pad.getInputs().front();
  ArrayRef<int64_t> in = getShape(image), out = getShape(pad);
  SmallVector<int64_t> strides = getStrides(out);
  auto block = cast<BlockAttr>(pad.getBlocks()[0]);
  if (in.size() != 4 || in[0] != out[0] || in[3] != out[3] ||
      block != BlockAttr::get(op.getContext(), in, 0, getStrides(in),
                              block.getTo(), strides))
    return failure();
  const int64_t top = block.getTo() / strides[1],
                left = block.getTo() % strides[1] / strides[2];
  if (block.getTo() % strides[2] != 0 || top + in[1] > out[1] ||
      left + in[2] > out[2] ||
      std::max(op.getY().getPadding() + top, op.getX().getPadding() + left) >
          kLargestSide)
    return failure();

  auto widen = [&](AxisAttr axis, int64_t more) {
    return AxisAttr::get(op.getContext(), axis.getSize(), axis.getStride(),
                         axis.getDilation(), axis.getPadding() + more);
  };
  rewriter.modifyOpInPlace(op, [&] {
    op.getInputMutable().assign(image);
    op.setYAttr(widen(op.getY(), top));
    op.setXAttr(widen(op.getX(), left));
  });
  return success();
}

/// Windows that never reach an image's last rows or columns need no crop of
/// those.
template <typename Op>
static LogicalResult foldCrop(Op op, PatternRewriter &rewriter) {
  auto crop = dyn_cast_if_present<CopyOp>(op.getInput().getDefiningOp());
  if (!crop || crop.getInputs().size() != 1 || crop.getFill())
    return failure();
  Value image = crop.getInputs().front();
  Shape whole = getShape(image), in = getShape(crop), out = getShape(op);
  if (whole.size() != 4 || whole[0] != in[0] || whole[3] != in[3] ||
      std::max(whole[0] * whole[1], whole[2]) > kLargestSide ||
      crop.getBlocks()[0] != BlockAttr::get(op.getContext(), in, 0,
                                            getStrides(whole), 0,
                                            getStrides(in)))
    return failure();
  for (auto [axis, number] : {std::pair(op.getY(), 1), std::pair(op.getX(), 2)})
    if (in[number] != whole[number] &&
        (in[number] > whole[number] || ((out[number] - 1) * axis.getStride()) +
                                               axis.getSpan() -
                                               axis.getPadding() >
                                           in[number]))
      return failure();
  rewriter.modifyOpInPlace(op, [&] { op.getInputMutable().assign(image); });
  return success();
}

/// Replaces `op` with one that sees the same bytes in other shapes.
static void reinterpret(Operation *op, PatternRewriter &rewriter,
                        ArrayRef<int64_t> in, ArrayRef<int64_t> out,
                        AxisAttr y) {
  IRMapping operands;
  operands.map(op->getOperand(0),
               reshape(rewriter, op->getLoc(), op->getOperand(0), in));
  auto setShape = [](Operation *copy, Shape shape) {
    Value result = copy->getResult(0);
    result.setType(cast<RankedTensorType>(result.getType()).clone(shape));
    return result;
  };
  if (auto conv = dyn_cast<WeightedOpInterface>(op)) {
    Value old = conv.getWeights();
    operands.map(old, setShape(rewriter.clone(*old.getDefiningOp()),
                               {out[3], y.getSize(), 1,
                                getElementCount(old) / out[3] / y.getSize()}));
  }
  Operation *copy = rewriter.clone(*op, operands);
  copy->setAttr("y", y);
  copy->setAttr("x", AxisAttr::getPoint(op->getContext()));
  rewriter.replaceOp(op, reshape(rewriter, op->getLoc(), setShape(copy, out),
                                 getShape(op->getResult(0))));
}

template <typename Op>
static LogicalResult makeDense(Op op, PatternRewriter &rewriter) {
  ArrayRef<int64_t> in = getShape(op.getInput());
  if (op.isDense() || op.getGroups() != 1 || op.pads() ||
      getElementCount(op) != op.getChannels() || op.getY().getSize() != in[1] ||
      op.getX().getSize() != in[2] ||
      (holdsIntegers(op, 16) && op.getDepth() > kLargestSide))
    return failure();
  reinterpret(op, rewriter, {1, 1, 1, op.getDepth()}, getShape(op),
              AxisAttr::getPoint(op.getContext()));
  return success();
}

template <typename Op>
static LogicalResult runDownAColumn(Op op, PatternRewriter &rewriter) {
  ArrayRef<int64_t> in = getShape(op.getInput()), out = getShape(op);
  if (in[0] != 1 || in[1] != 1 || out[1] != 1 || in[2] == 1 ||
      op.getY().getSize() != 1 || op.getY().getPadding() != 0)
    return failure();
  reinterpret(op, rewriter, {1, in[2], 1, in[3]}, {1, out[2], 1, out[3]},
              op.getX());
  return success();
}

static void linearize(BinaryOp op) {
  if (op.getKind() != BinaryKind::Add || op.getLimits())
    return;
  if (std::optional<std::array<int32_t, 3>> form = findLinearForm(op)) {
    op.setKind(BinaryKind::AddLinear);
    op.setMultipliers(*form);
    op.setShifts({0, 0, 0});
  }
}

namespace {
struct Simplify : crimp::layer::impl::SimplifyPassBase<Simplify> {
  void runOnOperation() override {
    func::FuncOp model = requireModel(getOperation());
    if (!model || failed(requirePlainWeights(model)))
      return signalPassFailure();
    BufferTable buffers(getOperation());
    RewritePatternSet patterns(&getContext());
    patterns.add(composeTables)
        .add(hoistTable)
        .add(foldClamp)
        .add(foldPadding<ConvOp>, /*benefit=*/2)
        .add(foldPadding<WideConvOp>, /*benefit=*/2)
        .add(foldCrop<ConvOp>)
        .add(foldCrop<WideConvOp>)
        .add(foldCrop<PoolOp>)
        .add(makeDense<ConvOp>)
        .add(makeDense<WideConvOp>)
        .add(runDownAColumn<ConvOp>)
        .add(runDownAColumn<PoolOp>);
    patterns.add<TabulateBinary>(&getContext(), buffers);
    // Every rewrite is exact, so it does no harm if some are left.
    (void)applyPatternsGreedily(model, std::move(patterns),
                                GreedyRewriteConfig().setUseTopDownTraversal());
    IRRewriter rewriter(model);
    for (BinaryOp op : collect<BinaryOp>(model))
      if (failed(foldLimits(op, buffers, rewriter)))
        linearize(op);
  }
};
} // namespace
