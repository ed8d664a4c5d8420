//===- Slice.cpp - Cut layers along their output channels -----------------===//

#include "crimp/Dialect/Crimp/IR/Buffers.h"
#include "crimp/Dialect/Crimp/IR/RuntimeModel.h"
#include "crimp/Dialect/Crimp/Internal/Origins.h"
#include "crimp/Dialect/TFLite/Transforms/Passes.h"

namespace crimp::tfl {
#define GEN_PASS_DEF_SLICEPASS
#include "crimp/Dialect/TFLite/Transforms/Passes.h.inc"
} // namespace crimp::tfl

using namespace mlir;
using namespace crimp;
using namespace crimp::tfl;

/// Rows `start` to `start + count` of weights or a bias. The first slice keeps
/// the tensor's index and name if `isHeir`.
static Value sliceRows(OpBuilder &builder, BufferTable &buffers,
                       ConstantOp whole, int64_t start, int64_t count,
                       bool isHeir) {
  MLIRContext *context = builder.getContext();
  RecordAttr record = getRecord(whole);
  if (!isHeir || start != 0)
    record = record.withIndex(std::nullopt).withName(nullptr);

  int64_t rows = whole.getType().getDimSize(0);
  Fields fields =
      Fields(record.getFields()).erase("shape_signature", "offline_offset");
  Fields quantization = fields.getTable("quantization");
  auto cut = [&](StringRef name, auto values) {
    if (int64_t(values.size()) == rows)
      quantization.setVector(context, name, values.slice(start, count));
  };
  for (StringRef name : {"min", "max", "scale"})
    cut(name, quantization.getVector<float>(name));
  cut("zero_point", quantization.getVector<int64_t>("zero_point"));
  if (fields.has("quantization"))
    fields.set("quantization", quantization.getAttr(context));
  record = record.withFields(fields.getAttr(context));

  BufferOp source = buffers.lookup(whole);
  size_t rowBytes = source.getBytes().size() / rows;
  BufferOp buffer = buffers.create(
      whole.getLoc(), "slice",
      source.getBytes().slice(start * rowBytes, count * rowBytes).vec(),
      int64_t(source.getAlignment()));
  auto slice = ConstantOp::create(builder, whole.getLoc(),
                                  withDim(whole.getType(), 0, count), buffer,
                                  record, getChannels(record));
  if (PlanAttr plan = whole.getPlanAttr())
    slice.setPlanAttr(PlanAttr::get(context, plan.getCodec(), plan.getWidth(),
                                    plan.getPerChannel(), plan.getTable(), 0));
  slice.setSkippedAttr(whole.getSkippedAttr());
  addOrigins(slice, getOrigins(whole));
  return slice;
}

static Value concatenate(OpBuilder &builder, Location loc,
                         ArrayRef<Value> parts, RecordAttr record) {
  auto first = cast<RankedTensorType>(parts.front().getType());
  int64_t axis = first.getRank() - 1;
  int64_t channels = 0;
  for (Value part : parts)
    channels += cast<RankedTensorType>(part.getType()).getDimSize(axis);

  MLIRContext *context = builder.getContext();
  Fields fields;
  fields
      .set("builtin_options_type",
           builder.getStringAttr("ConcatenationOptions"))
      .set("builtin_options",
           Fields().setInt(context, "axis", axis).getAttr(context));
  return OperatorOp::create(builder, loc, withDim(first, axis, channels),
                            "CONCATENATION", /*custom=*/false, parts, {},
                            builder.getArrayAttr(record),
                            fields.getAttr(context))
      .getResult(0);
}

static void sliceLayer(OperatorOp op, Slicing slicing, BufferTable &buffers) {
  OpBuilder builder(op);
  auto output = op.getOutput(0);
  RecordAttr record = getRecord(output);
  Fields partFields =
      Fields(record.getFields()).erase("shape_signature", "offline_offset");
  auto partRecord = RecordAttr::get(op.getContext(), {}, {},
                                    partFields.getAttrOrNull(op.getContext()));

  SmallVector<ConstantOp, 2> wholes = {
      op.getInput(1).getDefiningOp<ConstantOp>()};
  if (op.getInput(2))
    wholes.push_back(op.getInput(2).getDefiningOp<ConstantOp>());

  SmallVector<Value> parts;
  for (int64_t piece = 0; piece < slicing.getCount(); ++piece) {
    int64_t count = slicing.getSize(piece);
    SmallVector<Value> inputs = op.getInputs();
    for (auto [position, whole] : llvm::enumerate(wholes))
      inputs[position + 1] =
          sliceRows(builder, buffers, whole, piece * slicing.slice, count,
                    whole->hasOneUse());
    Type type =
        withDim(output.getType(), output.getType().getRank() - 1, count);
    parts.push_back(OperatorOp::create(builder, op.getLoc(), type, op.getCode(),
                                       /*custom=*/false, inputs, {},
                                       builder.getArrayAttr(partRecord),
                                       op.getFieldsAttr())
                        .getResult(0));
  }
  reduceConcatenations(parts, [&](ArrayRef<Value> group) {
    return concatenate(builder, op.getLoc(), group, partRecord);
  });
  output.replaceAllUsesWith(concatenate(builder, op.getLoc(), parts, record));
  op.erase();
  for (ConstantOp whole : wholes)
    if (whole.use_empty())
      whole.erase();
}

namespace {
struct Slice : crimp::tfl::impl::SlicePassBase<Slice> {
  void runOnOperation() override {
    SmallVector<ConstantOp> planned;
    getOperation().walk([&](ConstantOp constant) {
      if (constant.getPlan() && constant.getPlanAttr().getSlice() != 0)
        planned.push_back(constant);
    });

    BufferTable buffers(getOperation());
    for (ConstantOp weights : planned) {
      auto op = weights->hasOneUse()
                    ? dyn_cast<OperatorOp>(*weights->user_begin())
                    : nullptr;
      Slicing slicing{op && op.getInput(1) == weights ? getSliceableChannels(op)
                                                      : 0,
                      weights.getPlanAttr().getSlice()};
      if (slicing.getCount() < 2) {
        emitError(weights.getLoc())
            << "cannot cut " << describeTensor(weights) << " into slices of "
            << slicing.slice << " channels";
        return signalPassFailure();
      }
      sliceLayer(op, slicing, buffers);
    }
  }
};
} // namespace
