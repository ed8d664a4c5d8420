//===- Simplify.cpp - Fold glue into its neighbours -----------------------===//

#include "LinearSum.h"
#include "Weights.h"
#include "crimp/Dialect/Layer/Internal/Passes.h"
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
    if (!range || !producer->hasOneUse() ||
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

static LogicalResult foldPadding(ConvOp op, PatternRewriter &rewriter) {
  auto pad = op.getInput().getDefiningOp<CopyOp>();
  if (!pad || pad.getInputs().size() != 1 ||
      pad.getFill() != op.getRange().getInputZero())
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

/// Replaces `op` with one that sees the same bytes in other shapes.
static void reinterpret(Operation *op, PatternRewriter &rewriter,
                        ArrayRef<int64_t> in, ArrayRef<int64_t> out,
                        AxisAttr y) {
  Value input = reshape(rewriter, op->getLoc(), op->getOperand(0), in);
  AxisAttr x = AxisAttr::getPoint(op->getContext());
  auto type = RankedTensorType::get(out, rewriter.getI8Type());
  Value result;
  if (auto conv = dyn_cast<ConvOp>(op)) {
    auto old = conv.getWeights().getDefiningOp<ConstantOp>();
    auto weights = cast<ConstantOp>(rewriter.clone(*old));
    weights.getResult().setType(
        type.clone({out[3], y.getSize(), 1, conv.getDepth() / y.getSize()}));
    result =
        ConvOp::create(rewriter, op->getLoc(), type, input, weights, y, x,
                       conv.getRange(), conv.getBias(), conv.getMultipliers(),
                       conv.getShifts(), int64_t(conv.getGroups()));
  } else {
    auto pool = cast<PoolOp>(op);
    result = PoolOp::create(rewriter, op->getLoc(), type, input, y, x,
                            pool.getRange(), pool.getAverage());
  }
  rewriter.replaceOp(
      op, reshape(rewriter, op->getLoc(), result, getShape(op->getResult(0))));
}

static LogicalResult makeDense(ConvOp op, PatternRewriter &rewriter) {
  ArrayRef<int64_t> in = getShape(op.getInput());
  if (op.isDense() || op.getGroups() != 1 || op.pads() ||
      getBytes(op) != op.getChannels() || op.getY().getSize() != in[1] ||
      op.getX().getSize() != in[2])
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

static void linearizeSums(func::FuncOp model) {
  for (BinaryOp op : model.getOps<BinaryOp>()) {
    if (std::optional<std::array<int32_t, 3>> form =
            op.getKind() == BinaryKind::Add ? findLinearForm(op)
                                            : std::nullopt) {
      op.setKind(BinaryKind::AddLinear);
      op.setMultipliers(*form);
      op.setShifts({0, 0, 0});
    }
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
        .add(foldPadding, /*benefit=*/2)
        .add(makeDense)
        .add(runDownAColumn<ConvOp>)
        .add(runDownAColumn<PoolOp>);
    patterns.add<TabulateBinary>(&getContext(), buffers);
    // Every rewrite is exact, so it does no harm if some are left.
    (void)applyPatternsGreedily(model, std::move(patterns),
                                GreedyRewriteConfig().setUseTopDownTraversal());
    linearizeSums(model);
  }
};
} // namespace
