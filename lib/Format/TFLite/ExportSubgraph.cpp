//===- ExportSubgraph.cpp - From a function to a subgraph -----------------===//

#include "ExportSubgraph.h"

#include "crimp/Dialect/Crimp/IR/Buffers.h"
#include "mlir/IR/Builders.h"

using namespace mlir;
using namespace crimp;
using namespace crimp::tfl;
using llvm::Error;
using llvm::Expected;

namespace {
class SubgraphExporter {
public:
  SubgraphExporter(func::FuncOp function, ExportContext &model)
      : function(function), context(function.getContext()), builder(context),
        model(model) {}

  Expected<DictionaryAttr> run(ArrayRef<int64_t> named);

private:
  Error placeIndexed(ArrayRef<Value> values);
  Error checkReferences(ArrayRef<int64_t> named) const;
  void placeNew(ArrayRef<Value> values);
  Expected<Attribute> exportTensor(Value value);
  Expected<Attribute> exportOperator(Operation *op);
  Expected<int64_t> getOpcodeIndex(const OperatorKind &kind,
                                   const Fields &fields);

  void setIndices(Fields &fields, StringRef name, ValueRange values) const {
    if (!values.empty())
      fields.set(name,
                 DenseI32ArrayAttr::get(
                     context, llvm::map_to_vector(values, [&](Value value) {
                       return indexOf.lookup_or(value, -1);
                     })));
  }

  func::FuncOp function;
  MLIRContext *context;
  Builder builder;
  ExportContext &model;
  /// The value that describes each tensor; null where one was dropped.
  std::vector<Value> slots;
  llvm::DenseMap<Value, int32_t> indexOf;
};
} // namespace

Error SubgraphExporter::placeIndexed(ArrayRef<Value> values) {
  auto limit = int64_t(values.size() + (1 << 20));
  for (Value value : values) {
    std::optional<int64_t> index = getRecord(value).getIndex();
    if (!index)
      continue;
    if (*index < 0 || *index > limit)
      return makeError("the index of {0} is out of range",
                       describeTensor(value));
    indexOf[value] = int32_t(*index);
    slots.resize(std::max<size_t>(slots.size(), *index + 1));
    Value &slot = slots[*index];
    if (slot &&
        (getRecord(slot) != getRecord(value) ||
         slot.getType() != value.getType() || slot.getDefiningOp<DecodeOp>() ||
         value.getDefiningOp<DecodeOp>() ||
         (slot.getDefiningOp<ConstantOp>() &&
          value.getDefiningOp<ConstantOp>())))
      return makeError("{0} has the index of a different tensor",
                       describeTensor(value));
    if (!slot || value.getDefiningOp<ConstantOp>())
      slot = value;
  }
  return Error::success();
}

/// Signatures and block-wise quantization name tensors by index.
Error SubgraphExporter::checkReferences(ArrayRef<int64_t> named) const {
  SmallVector<int64_t> indices(named);
  for (Value value : slots) {
    Fields quantization = value ? getQuantization(value) : Fields();
    if (quantization.has("details") &&
        quantization.getString("details_type") != "CustomQuantization")
      for (StringRef field : {"scales", "zero_points"})
        indices.push_back(quantization.getTable("details").getInt(field));
  }
  for (int64_t index : indices)
    if (index >= 0 && (size_t(index) >= slots.size() || !slots[index]))
      return makeError(
          "a signature or block-wise quantization refers to tensor "
          "{0}, which does not exist",
          index);
  return Error::success();
}

/// Old tensors never move. New constants fill the places of dropped ones, and
/// the rest follow in program order, which the arena model counts on.
void SubgraphExporter::placeNew(ArrayRef<Value> values) {
  size_t vacant = 0;
  for (Value value : values) {
    if (indexOf.contains(value))
      continue;
    size_t index = slots.size();
    if (value.getDefiningOp<ConstantOp>()) {
      while (vacant < slots.size() && slots[vacant])
        ++vacant;
      index = vacant;
    }
    slots.resize(std::max(slots.size(), index + 1));
    slots[index] = value;
    indexOf[value] = int32_t(index);
  }
}

Expected<Attribute> SubgraphExporter::exportTensor(Value value) {
  Fields fields = value ? getFields(value) : Fields();
  // A decoded tensor may have been a constant, whose planned offset meant
  // nothing.
  ArrayRef<int32_t> planned = fields.getVector<int32_t>("offline_offset");
  model.offlineOffsets.push_back(
      planned.empty() || value.getDefiningOp<DecodeOp>() ? -1
                                                         : planned.front());
  fields.erase("offline_offset");
  if (!value)
    return fields.setVector<int32_t>(context, "shape", {0}).getAttr(context);

  auto type = cast<RankedTensorType>(value.getType());
  std::optional<int64_t> code = getElementTypeCode(type.getElementType());
  if (!code)
    return makeError("TFLite has no element type for {0}",
                     describeTensor(value));
  fields.setInt(context, "type", *code);
  if (StringAttr name = getRecord(value).getName())
    fields.set("name", name);

  if (type.getRank() > 0 && (type.hasStaticShape() || !fields.has("shape"))) {
    SmallVector<int32_t> shape;
    for (int64_t size : type.getShape()) {
      if (size > INT32_MAX)
        return makeError("{0} is too large for TFLite", describeTensor(value));
      shape.push_back(ShapedType::isDynamic(size) ? -1 : int32_t(size));
    }
    fields.setVector<int32_t>(context, "shape", shape);
  }
  // TFLM's RESHAPE resolves such a shape in place, so no one else may share it.
  if (llvm::any_of(fields.getVector<int32_t>("shape"),
                   [](int32_t size) { return size < 1; }))
    fields.set("shape", DistinctAttr::create(fields.get("shape")));

  auto constant = value.getDefiningOp<ConstantOp>();
  if (Attribute symbol =
          constant ? constant.getBufferAttr() : fields.get("buffer")) {
    Expected<int64_t> index = model.getBufferIndex(symbol);
    if (!index)
      return index.takeError();
    fields.setInt(context, "buffer", *index);
  }
  return fields.getAttr(context);
}

Expected<int64_t> SubgraphExporter::getOpcodeIndex(const OperatorKind &kind,
                                                   const Fields &fields) {
  SmallVector<Attribute> &codes = model.operatorCodes;
  const int64_t version = fields.getInt(kLeastVersion);
  auto matches = [&](Attribute code) {
    return OperatorKind::fromTable(code) == kind &&
           (version == 0 || Fields(code).getInt("version") >= version);
  };
  if (auto index = size_t(fields.getInt("opcode_index", -1));
      index < codes.size() && matches(codes[index]))
    return index;
  // A concatenation of slices must not pass for one of the model's own.
  int64_t first =
      kind.code == "CONCATENATION" ? getFirstAddedOpcode(codes).value_or(0) : 0;
  if (auto *found = llvm::find_if(llvm::drop_begin(codes, first), matches);
      found != codes.end())
    return found - codes.begin();
  std::optional<Fields> table = kind.toTable(context);
  if (!table)
    return makeError("there is no builtin operator {0}", kind.code);
  if (version != 0)
    table->setInt(context, "version", version);
  codes.push_back(table->getAttr(context));
  return codes.size() - 1;
}

Expected<Attribute> SubgraphExporter::exportOperator(Operation *op) {
  Fields fields = getFields(op);
  OperatorKind kind{kDecodeCode.str(), true};
  if (auto operatorOp = dyn_cast<OperatorOp>(op)) {
    kind = {operatorOp.getCode().str(), operatorOp.getCustom()};
    setIndices(fields, "inputs", operatorOp.getInputs());
    setIndices(fields, "intermediates", operatorOp.getIntermediates());
  } else {
    setIndices(fields, "inputs", op->getOperands());
    for (OpResult result : op->getResults()) {
      DecodedTensor tensor =
          cast<DecodeOp>(op).getTensor(result.getResultNumber());
      if (tensor.channels != getChannels(tensor.record))
        return makeError("the channels of {0} differ from those of its "
                         "quantization, which the runtime would use",
                         describeTensor(result));
    }
  }
  setIndices(fields, "outputs", op->getResults());

  Expected<int64_t> opcode = getOpcodeIndex(kind, fields);
  if (!opcode)
    return opcode.takeError();
  fields.erase(kLeastVersion).setInt(context, "opcode_index", *opcode);
  if (auto options = fields.get<ElementsAttr>("large_custom_options")) {
    if (std::optional<ArrayRef<uint8_t>> bytes = getRawBytes(options))
      fields.erase("large_custom_options")
          .setInt(context, "large_custom_options_offset",
                  model.placeOutside(*bytes))
          .setInt(context, "large_custom_options_size", int64_t(bytes->size()));
  }
  return fields.getAttr(context);
}

Expected<DictionaryAttr> SubgraphExporter::run(ArrayRef<int64_t> named) {
  auto isTensor = llvm::IsaPred<RankedTensorType>;
  if (!function.getBody().hasOneBlock() ||
      !llvm::all_of(function.getArgumentTypes(), isTensor) ||
      !llvm::all_of(function.getResultTypes(), isTensor))
    return makeError(
        "@{0} must be one block that takes and gives ranked tensors",
        function.getName());
  for (Operation &op : function.getOps())
    if (!isa<ConstantOp, DecodeOp, KeepOp, OperatorOp, TensorOp, AbsentOp,
             func::ReturnOp>(op))
      return makeError("TFLite cannot express {0}",
                       op.getName().getStringRef());

  SmallVector<Value> values = getTensors(function);
  if (Error error = placeIndexed(values))
    return error;
  if (Error error = checkReferences(named))
    return error;
  placeNew(values);

  SmallVector<Attribute> tensors(slots.size());
  for (auto [value, table] : llvm::zip_equal(slots, tensors))
    if (Error error = exportTensor(value).moveInto(table))
      return error;
  SmallVector<Attribute> operators;
  for (Operation &op : function.getOps())
    if (isa<OperatorOp, DecodeOp>(op))
      if (Error error = exportOperator(&op).moveInto(operators.emplace_back()))
        return error;

  Fields fields = getFields(function);
  if (!tensors.empty())
    fields.set("tensors", builder.getArrayAttr(tensors));
  if (!operators.empty())
    fields.set("operators", builder.getArrayAttr(operators));
  setIndices(fields, "inputs", function.getArguments());
  setIndices(fields, "outputs",
             function.front().getTerminator()->getOperands());
  return fields.getAttr(context);
}

Expected<DictionaryAttr> tfl::exportSubgraph(func::FuncOp function,
                                             ExportContext &model,
                                             ArrayRef<int64_t> named) {
  return SubgraphExporter(function, model).run(named);
}
