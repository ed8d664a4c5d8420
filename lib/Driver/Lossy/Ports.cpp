//===- Ports.cpp - What a model takes as inputs ---------------------------===//

#include "Lossy/Ports.h"

#include "crimp/Dialect/ExecuTorch/Internal/MethodEditor.h"
#include "crimp/Dialect/TFLite/IR/TFLite.h"

using namespace mlir;
using namespace crimp;

func::FuncOp crimp::getMainGraph(const Model &model) {
  return et::getMainMethod(model.getModule());
}

SmallVector<func::FuncOp> crimp::getEntryPoints(const Model &model) {
  if (et::getProgram(model.getModule()))
    return llvm::to_vector(model.getModule().getOps<func::FuncOp>());
  return {getMainGraph(model)};
}

bool crimp::hasOtherSignatures(const Model &model) {
  tfl::ModelOp root = tfl::getModel(model.getModule());
  return root && llvm::any_of(tfl::getFields(root).getTables("signature_defs"),
                              [](const Fields &signature) {
                                return signature.getInt("subgraph_index") != 0;
                              });
}

std::optional<ArrayType> crimp::getArrayType(Type tensor) {
  auto type = dyn_cast_if_present<RankedTensorType>(tensor);
  Type element = type ? type.getElementType() : nullptr;
  if (!type || !getByteSize(type) || !element.isIntOrFloat() ||
      element.isBF16() ||
      !llvm::is_contained({1, 8, 16, 32, 64}, type.getElementTypeBitWidth()))
    return std::nullopt;
  char kind = element.isUnsignedInteger() ? 'u' : 'i';
  if (element.isFloat() || element.isInteger(1))
    kind = element.isFloat() ? 'f' : 'b';
  return ArrayType{kind, llvm::divideCeil(type.getElementTypeBitWidth(), 8),
                   llvm::to_vector<4>(type.getShape())};
}

/// The names that `input` may have in a .npz file: those of its signatures
/// first, then its own, then NumPy's for its position.
static SmallVector<std::string> getNames(ModuleOp model, BlockArgument input) {
  SmallVector<std::string> names;
  RecordAttr record = getRecord(input);
  for (Fields signature :
       tfl::getFields(tfl::getModel(model)).getTables("signature_defs"))
    for (Fields entry : signature.getTables("inputs"))
      if (signature.getInt("subgraph_index") == 0 &&
          entry.getInt("tensor_index") == record.getIndex())
        names.push_back(entry.getString("name").str());
  if (record.getName() && !record.getName().empty())
    names.push_back(record.getName().str());
  names.push_back("arr_" + std::to_string(input.getArgNumber()));
  return names;
}

static SmallVector<Fields> getInputValues(func::FuncOp method) {
  Fields fields = et::getFields(method);
  ArrayRef<Attribute> values = fields.getTables("values");
  return llvm::map_to_vector(
      fields.getVector<int32_t>("inputs"), [&](int32_t slot) {
        return size_t(slot) < values.size() ? Fields(values[slot]) : Fields();
      });
}

std::vector<InputPort> crimp::getInputPorts(func::FuncOp graph) {
  std::vector<InputPort> ports;
  for (BlockArgument input : graph.getArguments()) {
    InputPort &port = ports.emplace_back(
        InputPort{getNames(graph->getParentOfType<ModuleOp>(), input),
                  getArrayType(input.getType())});
    if (tfl::getQuantization(input).has("scale"))
      port.quantization = tfl::getScaleAndZeroPoint(input);
  }
  for (const Fields &value : getInputValues(graph))
    if (Fields tensor = et::getTensor(value); !tensor.empty())
      ports.push_back(
          {{"arr_" + std::to_string(ports.size())},
           getArrayType(et::getTensorType(graph.getContext(), tensor)),
           tensor.has("shape_dynamism")});
  return ports;
}

/// An argument that is no tensor must have the value that it was exported with.
llvm::json::Array crimp::describeArguments(func::FuncOp method) {
  llvm::json::Array arguments;
  for (const Fields &value : getInputValues(method)) {
    StringRef kind = value.getString("val_type");
    Fields member = value.getTable("val");
    auto real = member.get<FloatAttr>("double_val");
    if (kind == "Tensor")
      arguments.push_back(
          llvm::json::Array(member.getVector<int8_t>("dim_order")));
    else if (kind == "Int")
      arguments.push_back(member.getInt("int_val"));
    else if (kind == "Bool")
      arguments.push_back(member.has("bool_val"));
    else if (kind == "Double")
      arguments.push_back(real ? real.getValueAsDouble() : 0.0);
    else
      arguments.push_back(nullptr);
  }
  return arguments;
}
