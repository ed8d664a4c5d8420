//===- Strip.cpp - Drop fields that are never read ------------------------===//

#include "crimp/Dialect/Crimp/Internal/TargetInfo.h"
#include "crimp/Dialect/TFLite/Transforms/Passes.h"
#include "llvm/ADT/SetVector.h"
#include "llvm/ADT/SmallVectorExtras.h"

namespace crimp::tfl {
#define GEN_PASS_DEF_STRIPPASS
#include "crimp/Dialect/TFLite/Transforms/Passes.h.inc"
} // namespace crimp::tfl

using namespace mlir;
using namespace crimp;
using namespace crimp::tfl;

/// Whether TFLM reads `tensor` only as the bias of convolutions, whose kernels
/// derive its scale from those of the input and the filter.
static bool isOnlyConvolutionBias(Value tensor) {
  // A table for each channel needs the scales to count the channels by.
  auto constant = tensor.getDefiningOp<ConstantOp>();
  if (!constant ||
      (constant.getPlan() && constant.getPlanAttr().getPerChannel()))
    return false;
  return !tensor.use_empty() &&
         llvm::all_of(tensor.getUses(), [](OpOperand &use) {
           auto op = dyn_cast<OperatorOp>(use.getOwner());
           return op && op.is({"CONV_2D", "DEPTHWISE_CONV_2D"}) &&
                  use.getOperandNumber() == 2 && op.getInput(0) &&
                  op.getInput(0).getType().getElementType().isSignlessInteger();
         });
}

namespace {
class Stripper {
public:
  Stripper(ModuleOp module, StripLevel level)
      : module(module), context(module.getContext()),
        all(level == StripLevel::All),
        tflm(isTflm(TargetAttr::lookup(module))) {
    const TargetInfo *target = findTarget(TargetAttr::lookup(module));
    stripsOperands = target && target->stripsUnreadOperands;
    cutsZeroPoints = tflm && !target->needsEveryZeroPoint;
  }

  void run() {
    if (ModelOp model = getModel(module))
      stripModel(model);
    // Empty data means the same as none.
    for (BufferOp buffer : module.getOps<BufferOp>())
      setFields(buffer, getFields(buffer).erase("data"));
    for (auto [index, function] :
         llvm::enumerate(module.getOps<func::FuncOp>()))
      stripSubgraph(function, int64_t(index));
  }

private:
  void stripModel(ModelOp model) {
    Fields fields = getFields(model).erase("description");
    if (all) {
      stripMetadata(fields);
      if (stripsOperands)
        stripVersions(fields);
      // LiteRT reaches any subgraph but the first only through a signature.
      auto isFirst = [](const Fields &signature) {
        return !signature.has("subgraph_index");
      };
      if (tflm || llvm::all_of(fields.getTables("signature_defs"), isFirst))
        fields.erase("signature_defs");
      model.removeTrailerAttr();
      model.removeZipOffsetAttr();
    }
    setFields(model, fields);

    for (Fields signature : fields.getTables("signature_defs"))
      for (StringRef side : {"inputs", "outputs"})
        for (Fields entry : signature.getTables(side))
          inSignature.insert({signature.getInt("subgraph_index"),
                              entry.getInt("tensor_index")});
  }

  void stripMetadata(Fields &model) {
    SmallVector<Attribute> needed;
    for (Attribute entry : model.getTables("metadata")) {
      StringRef name = Fields(entry).getString("name");
      bool liteRtReadsIt =
          llvm::is_contained({"model_control_dependencies", "buffer_location",
                              "LiteRtStamp", "reduced_precision_support"},
                             name);
      if (tflm ? name == kOfflinePlan : liteRtReadsIt)
        needed.push_back(entry);
    }
    model.erase("metadata", "metadata_buffer");
    if (!needed.empty())
      model.set("metadata", ArrayAttr::get(context, needed));
  }

  void stripSubgraph(func::FuncOp function, int64_t index) {
    if (all) {
      Fields fields = getFields(function).erase("debug_metadata_index");
      // LiteRT keeps delegates away from subgraphs with this prefix.
      if (tflm || !fields.getString("name").starts_with("VALIDATION:"))
        fields.erase("name");
      setFields(function, fields);
      for (OperatorOp op : function.getOps<OperatorOp>())
        stripOperator(op);
    }

    // Values with one index are one tensor, and must end with one record.
    SmallVector<Value> tensors = getTensors(function);
    DenseSet<int64_t> visible;
    for (Value tensor : tensors)
      if (std::optional<int64_t> number = getRecord(tensor).getIndex())
        if (isa<BlockArgument>(tensor) ||
            inSignature.contains({index, *number}) ||
            llvm::any_of(tensor.getUsers(), llvm::IsaPred<func::ReturnOp>))
          visible.insert(*number);
    auto strip = [&](Value tensor) {
      return stripTensor(
          tensor, visible.contains(getRecord(tensor).getIndex().value_or(-1)));
    };
    setArgumentRecords(function,
                       llvm::map_to_vector(function.getArguments(), strip));
    for (Value tensor : tensors)
      if (!isa<BlockArgument>(tensor))
        setRecord(tensor, strip(tensor));
  }

  void stripOperator(OperatorOp op) {
    Fields fields = getFields(op).erase("debug_metadata_index");
    SmallVector<Value> dropped;
    if (stripsOperands) {
      fields.erase("mutating_variable_inputs");
      if (hasFixedReshape(op)) {
        fields.erase("builtin_options", "builtin_options_type");
        dropped = op.getInputs().drop_front();
        op.getInputsMutable().erase(1, dropped.size());
      } else if (op.is({"UNIDIRECTIONAL_SEQUENCE_LSTM"})) {
        // TFLM's kernels derive these scales from the operands.
        dropped = op.getIntermediates();
        op.getIntermediatesMutable().clear();
      }
    }
    setFields(op, fields);
    for (Value tensor : llvm::SetVector<Value>(llvm::from_range, dropped))
      if (tensor.use_empty() &&
          isa_and_present<ConstantOp, TensorOp>(tensor.getDefiningOp()))
        tensor.getDefiningOp()->erase();
  }

  /// TFLM has one kernel for each operator, whatever the version.
  void stripVersions(Fields &model) {
    SmallVector<Attribute> codes;
    for (Fields code : model.getTables("operator_codes"))
      codes.push_back(code.erase("version").getAttr(context));
    if (!codes.empty())
      model.set("operator_codes", ArrayAttr::get(context, codes));
  }

  /// Returns the record that `tensor` should have.
  RecordAttr stripTensor(Value tensor, bool isVisible) {
    RecordAttr record = getRecord(tensor);
    if (all || !isVisible)
      record = record.withName(nullptr);
    Fields fields = record.getFields();
    if (all && tflm)
      fields.erase("shape_signature", "has_rank");

    Fields quantization = fields.getTable("quantization").erase("min", "max");
    ArrayRef<int64_t> zeroPoints =
        quantization.getVector<int64_t>("zero_point");
    if (cutsZeroPoints && zeroPoints.size() > 1 && llvm::all_equal(zeroPoints))
      quantization.setVector(context, "zero_point", zeroPoints.take_front());
    bool isUnused = quantization.getVector<float>("scale").empty() &&
                    zeroPoints.empty() && !quantization.has("details");
    if (isUnused || (all && stripsOperands && isOnlyConvolutionBias(tensor)))
      fields.erase("quantization");
    else
      fields.set("quantization", quantization.getAttr(context));

    if (auto constant = tensor.getDefiningOp<ConstantOp>())
      if (!fields.has("quantization"))
        constant.removeChannelsAttr();
    return record.withFields(fields.getAttr(context));
  }

  ModuleOp module;
  MLIRContext *context;
  bool all;
  bool tflm;
  bool stripsOperands;
  bool cutsZeroPoints;
  DenseSet<std::pair<int64_t, int64_t>> inSignature;
};

struct Strip : crimp::tfl::impl::StripPassBase<Strip> {
  using Base::Base;

  void runOnOperation() override {
    if (level != StripLevel::None)
      Stripper(getOperation(), level).run();
  }
};
} // namespace
