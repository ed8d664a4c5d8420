//===- ImportSubgraph.cpp - From a subgraph to a function -----------------===//

#include "ImportSubgraph.h"

#include "crimp/Host/Limits.h"

using namespace mlir;
using namespace crimp;
using namespace crimp::tfl;
using llvm::Error;
using llvm::Expected;

/// Removes and returns a list of tensor indices. An empty list stays, since
/// nothing else tells it from an absent one.
static ArrayRef<int32_t> takeIndices(Fields &fields, StringRef name) {
  ArrayRef<int32_t> indices = fields.getVector<int32_t>(name);
  if (!indices.empty())
    fields.erase(name);
  return indices;
}

namespace {
struct Tensor {
  RankedTensorType type;
  RecordAttr record;
  /// Null unless the file has data for it.
  BufferOp buffer;
  bool isVariable = false;
  unsigned writes = 0;
  /// Whether anything but a DECODE reads it, which ignores type and shape.
  bool isReadAsTyped = false;
  /// Its latest version.
  Value value;
};

class SubgraphImporter {
public:
  SubgraphImporter(OpBuilder &builder, ImportContext &model)
      : builder(builder), context(builder.getContext()), model(model) {}

  Error run(Fields subgraph, size_t index);

private:
  Error addTensor(Fields fields);
  Error countUses(const Fields &subgraph);
  Error createConstant(Tensor &tensor);
  Error createOperator(Fields fields);
  Error createDecode(ArrayRef<int32_t> inputs, ArrayRef<int32_t> outputs,
                     const Fields &fields);
  Value read(int32_t index);
  SmallVector<Value> read(ArrayRef<int32_t> indices) {
    return llvm::map_to_vector(indices,
                               [&](int32_t index) { return read(index); });
  }

  OpBuilder &builder;
  MLIRContext *context;
  ImportContext &model;
  std::vector<Tensor> tensors;
  Value absent;
};
} // namespace

static std::string describe(const Tensor &tensor) {
  StringAttr name = tensor.record.getName();
  return llvm::formatv("tensor {0}{1}", tensor.record.getIndex().value_or(0),
                       name ? " \"" + name.str() + "\"" : "");
}

Error SubgraphImporter::addTensor(Fields fields) {
  Tensor tensor;
  tensor.isVariable = fields.getInt("is_variable") != 0;
  SmallVector<int64_t> shape;
  for (int32_t size : fields.getVector<int32_t>("shape"))
    shape.push_back(size < 0 ? ShapedType::kDynamic : size);
  tensor.type = RankedTensorType::get(
      shape, getElementType(context, fields.getInt("type")));
  if (!shape.empty() && tensor.type.hasStaticShape())
    fields.erase("shape");

  if (!model.offlineOffsets.empty()) {
    if (model.offlineOffsets.front() != -1)
      fields.setVector(context, "offline_offset",
                       model.offlineOffsets.take_front());
    model.offlineOffsets = model.offlineOffsets.drop_front();
  }

  auto name = fields.get<StringAttr>("name");
  auto buffer = size_t(fields.getInt("buffer"));
  fields.erase("name", "type", "buffer");
  if (buffer != 0 && buffer < model.buffers.size()) {
    if (model.buffers[buffer].getBytes().empty())
      fields.set("buffer", FlatSymbolRefAttr::get(model.buffers[buffer]));
    else
      tensor.buffer = model.buffers[buffer];
  }
  tensor.record = RecordAttr::get(context, tensors.size(), name,
                                  fields.getAttrOrNull(context));
  tensors.push_back(tensor);
  if (buffer != 0 && buffer >= model.buffers.size())
    return makeError("{0} uses buffer {1}, but there are {2}", describe(tensor),
                     buffer, model.buffers.size());
  if (Error error = checkRank(shape.size()))
    return makeError("{0} {1}", describe(tensor), toString(std::move(error)));
  return Error::success();
}

/// Checks every index, and notes how each tensor is used.
Error SubgraphImporter::countUses(const Fields &subgraph) {
  std::optional<int32_t> stray;
  auto forEach = [&](const Fields &owner, StringRef list, bool optional,
                     llvm::function_ref<void(Tensor &)> note) {
    for (int32_t index : owner.getVector<int32_t>(list)) {
      if (size_t(index) < tensors.size())
        note(tensors[index]);
      else if (!optional || index != -1)
        stray = index;
    }
  };
  auto write = [](Tensor &tensor) { ++tensor.writes; };
  auto readAsTyped = [](Tensor &tensor) { tensor.isReadAsTyped = true; };

  forEach(subgraph, "inputs", false, write);
  forEach(subgraph, "outputs", false, readAsTyped);
  for (Fields op : subgraph.getTables("operators")) {
    auto opcode = size_t(op.getInt("opcode_index"));
    if (opcode >= model.kinds.size())
      return makeError("an operator has code {0}, but there are {1}", opcode,
                       model.kinds.size());
    bool isDecode = model.kinds[opcode].isDecode();
    forEach(op, "inputs", !isDecode,
            [&](Tensor &tensor) { tensor.isReadAsTyped |= !isDecode; });
    forEach(op, "outputs", !isDecode, write);
    forEach(op, "intermediates", true, readAsTyped);
  }
  if (stray)
    return makeError("tensor {0} is used, but there are {1}", *stray,
                     tensors.size());
  return Error::success();
}

Error SubgraphImporter::createConstant(Tensor &tensor) {
  bool isWritten = tensor.isVariable || tensor.writes != 0;
  if (isWritten)
    tensor.buffer.setIsMutable(true);
  std::optional<int64_t> needed = getByteSize(tensor.type);
  auto stored = int64_t(tensor.buffer.getBytes().size());
  Fields fields = tensor.record.getFields();
  bool isDense = !fields.has("sparsity") && !fields.has("external_buffer");
  if (isDense && needed > stored && tensor.isReadAsTyped && !isWritten)
    return makeError("{0} needs {1} bytes, but its buffer has {2}",
                     describe(tensor), needed.value_or(0), stored);

  StringAttr name = tensor.record.getName();
  auto constant = ConstantOp::create(
      builder, name ? NameLoc::get(name, model.loc) : model.loc, tensor.type,
      tensor.buffer, tensor.record, getChannels(tensor.record));
  constant.setOpaque(!isDense || needed != stored);
  tensor.value = constant;
  return Error::success();
}

Value SubgraphImporter::read(int32_t index) {
  if (index < 0)
    return absent ? absent
                  : absent = AbsentOp::create(builder, model.loc,
                                              builder.getNoneType());
  Tensor &tensor = tensors[index];
  if (!tensor.value)
    tensor.value =
        TensorOp::create(builder, model.loc, tensor.type, tensor.record);
  return tensor.value;
}

Error SubgraphImporter::createDecode(ArrayRef<int32_t> inputs,
                                     ArrayRef<int32_t> outputs,
                                     const Fields &fields) {
  if (outputs.empty() || inputs.size() != 2 * outputs.size())
    return makeError("a DECODE has {0} inputs for {1} outputs", inputs.size(),
                     outputs.size());
  for (int32_t index : inputs)
    if (!tensors[index].buffer || tensors[index].buffer.getIsMutable())
      return makeError("a DECODE reads {0}, which is not a constant",
                       describe(tensors[index]));

  SmallVector<DecodedTensor> decoded;
  for (auto [pair, index] : llvm::enumerate(outputs)) {
    const Tensor &output = tensors[index];
    if (output.isVariable || output.writes != 1 || output.value ||
        !getByteSize(output.type))
      return makeError("a DECODE writes {0}, which is a variable, has another "
                       "source, or has no fixed size",
                       describe(output));
    decoded.push_back({read(inputs[2 * pair]), read(inputs[(2 * pair) + 1]),
                       output.type, getChannels(output.record), output.record});
  }
  auto decode = DecodeOp::create(builder, model.loc, decoded);
  setFields(decode, fields);
  for (auto [index, result] : llvm::zip_equal(outputs, decode.getResults()))
    tensors[index].value = result;
  return Error::success();
}

Error SubgraphImporter::createOperator(Fields fields) {
  int64_t opcode = fields.getInt("opcode_index");
  const OperatorKind &kind = model.kinds[opcode];
  fields.set("opcode_index", builder.getI64IntegerAttr(opcode));
  // An offset of 1 is a converter's placeholder.
  if (auto offset = uint64_t(fields.getInt("large_custom_options_offset"));
      offset > 1) {
    Expected<ElementsAttr> options =
        model.readOutside(offset, fields.getInt("large_custom_options_size"));
    if (!options)
      return options.takeError();
    fields.erase("large_custom_options_offset", "large_custom_options_size")
        .set("large_custom_options", *options);
  }

  ArrayRef<int32_t> inputs = takeIndices(fields, "inputs");
  ArrayRef<int32_t> outputs = takeIndices(fields, "outputs");
  if (kind.isDecode())
    return createDecode(inputs, outputs, fields);

  SmallVector<Value> operands = read(inputs);
  SmallVector<Value> intermediates = read(takeIndices(fields, "intermediates"));
  SmallVector<Type> types;
  SmallVector<Attribute> records;
  for (int32_t index : outputs) {
    types.push_back(index < 0 ? Type(builder.getNoneType())
                              : tensors[index].type);
    records.push_back(index < 0 ? RecordAttr::get(context, {}, {}, {})
                                : tensors[index].record);
  }
  auto op = OperatorOp::create(
      builder, model.loc, types, kind.code, kind.custom, operands,
      intermediates, records.empty() ? nullptr : builder.getArrayAttr(records),
      fields.getAttr(context));
  for (auto [index, result] : llvm::zip_equal(outputs, op.getResults()))
    if (index >= 0)
      tensors[index].value = result;
  return Error::success();
}

Error SubgraphImporter::run(Fields subgraph, size_t index) {
  for (Fields tensor : subgraph.getTables("tensors"))
    if (Error error = addTensor(tensor))
      return error;
  if (Error error = countUses(subgraph))
    return error;

  ArrayRef<int32_t> inputs = takeIndices(subgraph, "inputs");
  ArrayRef<int32_t> outputs = takeIndices(subgraph, "outputs");
  auto typesOf = [&](ArrayRef<int32_t> indices) {
    return llvm::map_to_vector(
        indices, [&](int32_t i) -> Type { return tensors[i].type; });
  };
  auto function = func::FuncOp::create(
      builder, model.loc, "subgraph" + std::to_string(index),
      builder.getFunctionType(typesOf(inputs), typesOf(outputs)));
  OpBuilder::InsertionGuard guard(builder);
  builder.setInsertionPointToStart(function.addEntryBlock());

  for (Tensor &tensor : tensors)
    if (tensor.buffer)
      if (Error error = createConstant(tensor))
        return error;
  SmallVector<RecordAttr> records;
  for (auto [input, argument] :
       llvm::zip_equal(inputs, function.getArguments())) {
    records.push_back(tensors[input].record);
    tensors[input].value = argument;
  }
  setArgumentRecords(function, records);
  for (Fields op : subgraph.getTables("operators"))
    if (Error error = createOperator(op))
      return error;
  for (size_t unused = 0; unused < tensors.size(); ++unused)
    read(int32_t(unused));
  auto exit = func::ReturnOp::create(builder, model.loc, read(outputs));

  builder.setInsertionPoint(exit);
  for (ConstantOp constant : function.getOps<ConstantOp>())
    if (constant.use_empty())
      KeepOp::create(builder, constant.getLoc(), constant);
  for (StringRef list : {"tensors", "operators"})
    if (!subgraph.getTables(list).empty())
      subgraph.erase(list);
  setFields(function, subgraph);
  return Error::success();
}

Error tfl::importSubgraph(OpBuilder &builder, ImportContext &model,
                          Fields subgraph, size_t index) {
  if (Error error =
          SubgraphImporter(builder, model).run(std::move(subgraph), index))
    return makeError("subgraph {0}: {1}", index, toString(std::move(error)));
  return Error::success();
}
