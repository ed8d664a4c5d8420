//===- Values.cpp - The entries of a method's table of values -------------===//

#include "crimp/Dialect/ExecuTorch/IR/ExecuTorch.h"
#include "mlir/IR/Builders.h"

using namespace mlir;
using namespace crimp;
using namespace crimp::et;

Fields et::getTensor(const Fields &value) {
  return value.getString("val_type") == "Tensor" ? value.getTable("val")
                                                 : Fields();
}

DictionaryAttr et::makeValue(MLIRContext *context, StringRef kind,
                             const Fields &fields) {
  return Fields()
      .set("val_type", StringAttr::get(context, kind))
      .set("val", fields.getAttr(context))
      .getAttr(context);
}

Type et::getElementType(MLIRContext *context, int64_t scalarType) {
  Builder b(context);
  auto ui = [&](unsigned width) { return b.getIntegerType(width, false); };
  const std::pair<int64_t, Type> types[] = {
      {0, ui(8)},
      {1, b.getI8Type()},
      {2, b.getI16Type()},
      {3, b.getI32Type()},
      {4, b.getI64Type()},
      {5, b.getF16Type()},
      {6, b.getF32Type()},
      {7, b.getF64Type()},
      {11, b.getI1Type()},
      {12, b.getI8Type()},
      {13, ui(8)},
      {14, b.getI32Type()},
      {15, b.getBF16Type()},
      {22, ui(16)},
      {23, b.getType<Float8E5M2Type>()},
      {24, b.getType<Float8E4M3FNType>()},
      {25, b.getType<Float8E5M2FNUZType>()},
      {26, b.getType<Float8E4M3FNUZType>()},
      {27, ui(16)},
      {28, ui(32)},
      {29, ui(64)}};
  for (auto [code, type] : types)
    if (code == scalarType)
      return type;
  return nullptr;
}

RankedTensorType et::getTensorType(MLIRContext *context, const Fields &tensor) {
  Type element = getElementType(context, tensor.getInt("scalar_type"));
  SmallVector<int64_t> shape(tensor.getVector<int32_t>("sizes"));
  if (!element || llvm::any_of(shape, [](int64_t size) { return size < 0; }))
    return nullptr;
  auto type = RankedTensorType::get(shape, element);
  return getByteSize(type) ? type : nullptr;
}

DictionaryAttr et::getLayout(MLIRContext *context, const Fields &tensor) {
  return Fields()
      .setInt(context, "scalar_type", tensor.getInt("scalar_type"))
      .setVector(context, "sizes", tensor.getVector<int32_t>("sizes"))
      .setVector(context, "dim_order", tensor.getVector<int8_t>("dim_order"))
      .getAttr(context);
}

SmallVector<int32_t> et::getNamedValues(StringRef kind,
                                        const Fields &instruction) {
  auto field = [&](StringRef name) {
    return int32_t(instruction.getInt(name));
  };
  if (kind == "MoveCall")
    return {field("move_from"), field("move_to")};
  if (kind == "JumpFalseCall")
    return {field("cond_value_index")};
  if (kind == "FreeCall")
    return {field("value_index")};
  return SmallVector<int32_t>(instruction.getVector<int32_t>("args"));
}

ArrayRef<int32_t> et::getListedTensors(const Fields &value) {
  if (!value.getString("val_type").ends_with("TensorList"))
    return {};
  return value.getTable("val").getVector<int32_t>("items");
}

RecordAttr et::makeRecord(MLIRContext *context, int64_t slot,
                          const Fields &tensor) {
  auto name = tensor.getTable("extra_tensor_info")
                  .get<StringAttr>("fully_qualified_name");
  return RecordAttr::get(context, slot, name, tensor.getAttrOrNull(context));
}
