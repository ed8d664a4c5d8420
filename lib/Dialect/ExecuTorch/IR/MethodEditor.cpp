//===- MethodEditor.cpp - Adding to a method ------------------------------===//

#include "crimp/Dialect/ExecuTorch/Internal/MethodEditor.h"

#include "llvm/ADT/SetVector.h"

using namespace mlir;
using namespace crimp;
using namespace crimp::et;

ArrayRef<int32_t> et::getArgs(InstructionOp op) {
  return Fields(op.getFields()).getVector<int32_t>("args");
}

int32_t et::getSlot(Value constant) {
  return int32_t(getRecord(constant).getIndex().value_or(0));
}

func::FuncOp et::getMainMethod(ModuleOp program) {
  func::FuncOp main;
  for (auto method : program.getOps<func::FuncOp>())
    if (!main || getFields(method).getString("name") == "forward")
      main = method;
  return main;
}

MethodEditor::MethodEditor(func::FuncOp method)
    : fields(getFields(method)), method(method), context(method.getContext()),
      values(fields.getTables("values")),
      operators(fields.getTables("operators")) {}

Fields MethodEditor::getTensorAt(int32_t slot) const {
  return size_t(slot) < values.size() ? getTensor(values[slot]) : Fields();
}

void MethodEditor::setTensorAt(int32_t slot, const Fields &tensor) {
  values[slot] = makeValue(context, "Tensor", tensor);
}

int32_t MethodEditor::addValue(StringRef kind, const Fields &value) {
  values.push_back(makeValue(context, kind, value));
  return int32_t(values.size() - 1);
}

int32_t MethodEditor::getSharedValue(StringRef kind, const Fields &value) {
  auto [place, isNew] = shared.try_emplace(makeValue(context, kind, value));
  return isNew ? place->second = addValue(kind, value) : place->second;
}

int32_t MethodEditor::getInt(int64_t value) {
  return getSharedValue("Int", Fields().setInt(context, "int_val", value));
}

Fields MethodEditor::makeTensor(int64_t scalarType,
                                ArrayRef<int32_t> sizes) const {
  return Fields()
      .setInt(context, "scalar_type", scalarType)
      .setVector(context, "sizes", sizes)
      .setVector<int8_t>(context, "dim_order",
                         llvm::to_vector_of<int8_t>(llvm::seq(sizes.size())));
}

Fields MethodEditor::allocate(Fields tensor, int64_t offset, int64_t bytes) {
  scratchEnd = std::max(scratchEnd, offset + bytes);
  Fields allocation;
  allocation.setInt(context, "memory_id", kScratchArena)
      .setInt(context, "memory_offset_low", offset & UINT32_MAX)
      .setInt(context, "memory_offset_high", offset >> 32);
  return tensor.set("allocation_info", allocation.getAttr(context));
}

ConstantOp MethodEditor::addConstant(OpBuilder &builder, Location loc,
                                     BufferOp buffer, const Fields &tensor) {
  return ConstantOp::create(builder, loc, getTensorType(context, tensor),
                            buffer,
                            RecordAttr::get(context, addValue("Null", {}), {},
                                            tensor.getAttr(context)));
}

void MethodEditor::call(InstructionOp next, StringRef callee,
                        ArrayRef<int32_t> args, ValueRange constants) {
  OpBuilder builder(next);
  auto [name, overload] = callee.split('.');
  Attribute entry = Fields()
                        .set("name", builder.getStringAttr(name))
                        .set("overload", builder.getStringAttr(overload))
                        .getAttr(context);
  if (!llvm::is_contained(operators, entry))
    operators.push_back(entry);
  Fields arguments;
  arguments
      .setInt(context, "op_index",
              llvm::find(operators, entry) - operators.begin())
      .setVector(context, "args", args);
  InstructionOp::create(
      builder, next.getLoc(), builder.getStringAttr("KernelCall"),
      arguments.getAttr(context), builder.getStringAttr(callee), constants,
      constants.empty() ? nullptr
                        : builder.getDenseI32ArrayAttr(
                              llvm::map_to_vector(constants, getSlot)),
      next.getFramesAttr());
}

void MethodEditor::dropUnusedOperators() {
  llvm::SetVector<Attribute> called;
  for (InstructionOp op : method.getOps<InstructionOp>()) {
    Fields arguments = op.getFields();
    auto index = size_t(arguments.getInt("op_index"));
    if (op.getKind() != "KernelCall" || index >= operators.size())
      continue;
    called.insert(operators[index]);
    arguments.setInt(context, "op_index",
                     llvm::find(called, operators[index]) - called.begin());
    op.setFieldsAttr(arguments.getAttr(context));
  }
  operators.assign(called.begin(), called.end());
}

void MethodEditor::commit() {
  if (scratchEnd != 0) {
    SmallVector<int64_t> arenas(
        fields.getVector<int64_t>("non_const_buffer_sizes"));
    arenas.resize(std::max<size_t>(arenas.size(), kScratchArena + 1));
    arenas[kScratchArena] = std::max(arenas[kScratchArena], scratchEnd);
    fields.setVector<int64_t>(context, "non_const_buffer_sizes", arenas);
  }
  setFields(method, fields.set("values", ArrayAttr::get(context, values))
                        .set("operators", ArrayAttr::get(context, operators)));
}
