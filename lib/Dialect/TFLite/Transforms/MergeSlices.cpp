//===- MergeSlices.cpp - Join the layers that were sliced -----------------===//

#include "crimp/Dialect/Crimp/IR/Buffers.h"
#include "crimp/Dialect/TFLite/Transforms/Passes.h"

namespace crimp::tfl {
#define GEN_PASS_DEF_MERGESLICESPASS
#include "crimp/Dialect/TFLite/Transforms/Passes.h.inc"
} // namespace crimp::tfl

using namespace mlir;
using namespace crimp;
using namespace crimp::tfl;

static bool concatenatesChannels(OperatorOp op) {
  return op && op.is({"CONCATENATION"}) && op.getOutput(0) &&
         op.getInputs().size() > 1 &&
         !op.getOptions().has("fused_activation_function") &&
         op.getOptions().getInt("axis") ==
             op.getOutput(0).getType().getRank() - 1;
}

namespace {
/// The operators that one layer was cut into.
struct SlicedLayer {
  SmallVector<OperatorOp> slices;
  /// Each comes before those that it reads.
  SmallVector<OperatorOp> concatenations;
};
} // namespace

/// Gathers the slices under `op`, which must all be parts of `whole`.
static bool collect(OperatorOp op, Value whole, SlicedLayer &layer,
                    unsigned depth = 0) {
  layer.concatenations.push_back(op);
  int64_t wholeIndex = getRecord(whole).getIndex().value_or(INT64_MAX);
  MLIRContext *context = op.getContext();
  return llvm::all_of(op.getInputs(), [&](Value part) {
    auto producer = part.getDefiningOp<OperatorOp>();
    RecordAttr record = getRecord(part);
    if (!producer || !part.hasOneUse() || record.getName() ||
        getFields(part).has("offline_offset") ||
        record.getIndex().value_or(INT64_MAX) <= wholeIndex ||
        getQuantization(part).getAttr(context) !=
            getQuantization(whole).getAttr(context))
      return false;
    if (concatenatesChannels(producer))
      return depth < 8 && collect(producer, whole, layer, depth + 1);
    layer.slices.push_back(producer);
    return getSliceableChannels(producer) > 1;
  });
}

/// Whether `a` and `b` are rows of one tensor: alike but for their own scales.
static bool areRowsOfOne(TypedValue<RankedTensorType> a,
                         TypedValue<RankedTensorType> b) {
  if (!a || !b)
    return !a && !b;
  Fields first = getQuantization(a);
  Fields second = getQuantization(b);
  auto isPerChannel = [](const Fields &quantization) {
    return quantization.getVector<float>("scale").size() > 1 &&
           !quantization.getVector<int64_t>("zero_point").empty();
  };
  if (!(isPerChannel(first) && isPerChannel(second)) &&
      first.getAttr(a.getContext()) != second.getAttr(a.getContext()))
    return false;
  return a.getType().getElementType() == b.getType().getElementType() &&
         a.getType().getShape().drop_front() ==
             b.getType().getShape().drop_front();
}

/// Whether an offline plan puts the two tensors on each other. It may do so
/// with a concatenation's result and what its parts were made from.
static bool overlapInPlan(Value a, Value b) {
  ArrayRef<int32_t> first = getFields(a).getVector<int32_t>("offline_offset");
  ArrayRef<int32_t> second = getFields(b).getVector<int32_t>("offline_offset");
  return !first.empty() && !second.empty() &&
         first[0] < second[0] + getByteSize(b.getType()).value_or(INT32_MAX) &&
         second[0] < first[0] + getByteSize(a.getType()).value_or(INT32_MAX);
}

static std::optional<SlicedLayer> match(OperatorOp root) {
  SlicedLayer layer;
  if (!concatenatesChannels(root) || !collect(root, root.getOutput(0), layer))
    return std::nullopt;
  OperatorOp first = layer.slices.front();
  int64_t channels = 0;
  for (OperatorOp slice : layer.slices) {
    channels += getSliceableChannels(slice);
    if (slice.getCode() != first.getCode() ||
        slice.getFieldsAttr() != first.getFieldsAttr() ||
        slice.getInput(0) != first.getInput(0) ||
        !slice.getInput(1).hasOneUse() ||
        (slice.getInput(2) && !slice.getInput(2).hasOneUse()) ||
        !areRowsOfOne(first.getInput(1), slice.getInput(1)) ||
        !areRowsOfOne(first.getInput(2), slice.getInput(2)))
      return std::nullopt;
  }
  if (channels != root.getOutput(0).getType().getShape().back() ||
      overlapInPlan(first.getInput(0), root.getOutput(0)))
    return std::nullopt;

  // Nothing else may run among them, since it could overwrite their input.
  DenseSet<Operation *> members(layer.slices.begin(), layer.slices.end());
  members.insert_range(layer.concatenations);
  for (Operation *op = root; !members.empty(); op = op->getPrevNode())
    if (!op || (runsOnDevice(op) && !members.erase(op)))
      return std::nullopt;
  return layer;
}

/// Joins operand `position` of every slice.
static Value joinRows(OpBuilder &builder, BufferTable &buffers,
                      MutableArrayRef<OperatorOp> slices, unsigned position) {
  auto first = slices.front().getInput(position).getDefiningOp<ConstantOp>();
  std::vector<uint8_t> bytes;
  int64_t rows = 0;
  for (OperatorOp slice : slices) {
    auto constant = slice.getInput(position).getDefiningOp<ConstantOp>();
    llvm::append_range(bytes, buffers.lookup(constant).getBytes());
    rows += constant.getType().getDimSize(0);
  }

  MLIRContext *context = builder.getContext();
  Fields quantization = getQuantization(first);
  auto join = [&](StringRef name, auto zero) {
    using T = decltype(zero);
    SmallVector<T> joined;
    bool isUniform = true;
    for (OperatorOp slice : slices) {
      auto tensor = slice.getInput(position);
      ArrayRef<T> values = getQuantization(tensor).template getVector<T>(name);
      isUniform &=
          values.size() == 1 && values == quantization.getVector<T>(name);
      if (values.size() == 1)
        joined.append(tensor.getType().getDimSize(0), values.front());
      else
        llvm::append_range(joined, values);
    }
    if (!isUniform && int64_t(joined.size()) == rows)
      quantization.setVector(context, name, ArrayRef(joined));
  };
  for (StringRef name : {"min", "max", "scale"})
    join(name, float());
  join("zero_point", int64_t());
  Fields fields = getFields(first.getResult());
  if (fields.has("quantization"))
    fields.set("quantization", quantization.getAttr(context));
  RecordAttr record = getRecord(first).withFields(fields.getAttr(context));

  BufferOp buffer =
      buffers.create(first.getLoc(), "joined", std::move(bytes),
                     int64_t(buffers.lookup(first).getAlignment()));
  RankedTensorType type = withDim(first.getType(), 0, rows);
  return ConstantOp::create(builder, first.getLoc(), type, buffer, record,
                            getChannels(record));
}

static void merge(SlicedLayer &layer, BufferTable &buffers) {
  OperatorOp root = layer.concatenations.front();
  OperatorOp first = layer.slices.front();
  OpBuilder builder(root);
  SmallVector<Value> inputs = first.getInputs();
  for (unsigned position : {1, 2})
    if (first.getInput(position))
      inputs[position] = joinRows(builder, buffers, layer.slices, position);
  root->replaceAllUsesWith(OperatorOp::create(
      builder, first.getLoc(), root.getResultTypes(), first.getCode(),
      /*custom=*/false, inputs, {}, root.getRecordsAttr(),
      first.getFieldsAttr()));

  for (OperatorOp op : layer.concatenations)
    op.erase();
  for (OperatorOp slice : layer.slices) {
    std::array<Value, 2> rows = {slice.getInput(1), slice.getInput(2)};
    slice.erase();
    for (Value constant : rows)
      if (constant)
        constant.getDefiningOp()->erase();
  }
}

namespace {
struct MergeSlices : crimp::tfl::impl::MergeSlicesPassBase<MergeSlices> {
  void runOnOperation() override {
    BufferTable buffers(getOperation());
    ModelOp model = getModel(getOperation());
    int64_t firstAdded =
        model
            ? getFirstAddedOpcode(getFields(model).getTables("operator_codes"))
                  .value_or(INT64_MAX)
            : INT64_MAX;
    // A merge erases only the operator at hand and earlier ones.
    getOperation().walk([&](OperatorOp op) {
      if (getFields(op).getInt("opcode_index", INT64_MAX) < firstAdded)
        return;
      if (std::optional<SlicedLayer> layer = match(op))
        merge(*layer, buffers);
    });
  }
};
} // namespace
