//===- Tables.cpp - Embedding tables in a program -------------------------===//

#include "Tables.h"

using namespace mlir;
using namespace crimp;
using namespace crimp::et;

constexpr int64_t kTableGroup = 32;

std::optional<WideWeight> et::asWideTable(ConstantOp constant,
                                          const MethodEditor &editor,
                                          const BufferTable &buffers) {
  RankedTensorType type = constant.getType();
  RecordAttr record = getRecord(constant);
  ArrayRef<uint8_t> bytes = buffers.lookup(constant).getBytes();
  if (constant.use_empty() || constant.getOpaque() || type.getRank() != 2 ||
      !type.getElementType().isF32() || bytes.empty() ||
      int64_t(bytes.size()) != getByteSize(type) ||
      !llvm::is_sorted(
          Fields(record.getFields()).getVector<int8_t>("dim_order")))
    return std::nullopt;

  bool hasLongIndices = true;
  int64_t mostRead = 0;
  for (Operation *user : constant->getUsers()) {
    auto reader = dyn_cast<InstructionOp>(user);
    if (!reader || reader.getCallee() != kLookUp)
      return std::nullopt;
    ArrayRef<int32_t> args = getArgs(reader);
    if (args.size() != 7 || args[0] != getSlot(constant) ||
        !getTensorType(type.getContext(), editor.getTensorAt(args[5])))
      return std::nullopt;
    mostRead = std::max(
        mostRead, getTensorType(type.getContext(), editor.getTensorAt(args[5]))
                      .getNumElements());
    Fields indices = editor.getTensorAt(args[1]);
    for (Value operand : reader.getConstants())
      if (operand != constant)
        indices = getRecord(operand).getFields();
    hasLongIndices &= indices.getInt("scalar_type") == kInt64Type;
  }

  WideWeight table{record.getName() ? record.getName().str()
                                    : describeTensor(constant),
                   kLookUp.str(),
                   type,
                   viewAsRows(bytes, type),
                   {}};
  // Halves need scratch space for the rows, which must not outweigh the saving.
  if (mostRead < type.getNumElements())
    table.grids.push_back({Precision::Fp16});
  // The quantized kernels take no other indices.
  if (hasLongIndices)
    table.grids.push_back({Precision::Int8});
  if (hasLongIndices && table.rows.columns % kTableGroup == 0)
    table.grids.push_back({Precision::Int4, kTableGroup});
  return table.grids.empty() ? std::nullopt : std::optional(table);
}

void et::narrowTable(ConstantOp table, const Narrowed &form,
                     MethodEditor &editor, BufferTable &buffers,
                     int64_t scratchStart) {
  MLIRContext *context = table.getContext();
  const auto rows = int32_t(table.getType().getDimSize(0));
  const auto columns = int32_t(table.getType().getDimSize(1));
  const Precision precision = form.grid.precision;
  OpBuilder builder(table);
  auto add = [&](std::vector<uint8_t> bytes, int64_t type,
                 ArrayRef<int32_t> sizes) -> Value {
    BufferOp buffer =
        buffers.getOrCreate(table.getLoc(), "narrow", std::move(bytes),
                            int64_t(buffers.lookup(table).getAlignment()));
    return editor.addConstant(builder, table.getLoc(), buffer,
                              editor.makeTensor(type, sizes));
  };
  SmallVector<Value, 2> narrow;
  if (precision == Precision::Fp16)
    narrow = {add(form.values, kHalfType, {rows, columns})};
  else if (precision == Precision::Int8)
    narrow = {add(form.values, kInt8Type, {rows, columns}),
              add(form.getScaleBytes(), kFloatType, {rows})};
  else
    narrow = {add(form.packNibbles(8, /*firstIsHigh=*/true), kByteType,
                  {rows, columns / 2}),
              add(form.getScaleBytes(), kFloatType,
                  {rows, int32_t(columns / form.grid.group)})};

  const int32_t none = editor.getSharedValue("Null", {});
  for (Operation *user : llvm::to_vector(table->getUsers())) {
    auto reader = cast<InstructionOp>(user);
    ArrayRef<int32_t> args = getArgs(reader);
    const int32_t result = args[5];
    SmallVector<Value, 2> constants = narrow;
    llvm::copy_if(reader.getConstants(), std::back_inserter(constants),
                  [&](Value operand) { return operand != table; });
    if (precision == Precision::Fp16) {
      Fields wide = editor.getTensorAt(result);
      Fields halves =
          editor.makeTensor(kHalfType, wide.getVector<int32_t>("sizes"))
              .setInt(context, "shape_dynamism", wide.getInt("shape_dynamism"));
      int32_t found = editor.addValue(
          "Tensor",
          editor.allocate(
              halves, scratchStart,
              getByteSize(getTensorType(context, halves)).value_or(0)));
      editor.call(reader, kLookUp,
                  {getSlot(narrow[0]), args[1], args[2], args[3], args[4],
                   found, found},
                  constants);
      editor.call(
          reader, kWiden,
          {found, editor.getSharedValue("Bool", {}), none, result, result}, {});
    } else {
      const bool isByte = precision == Precision::Int8;
      editor.call(reader,
                  isByte ? "quantized_decomposed::embedding_byte.out"
                         : "quantized_decomposed::embedding_4bit.out",
                  {getSlot(narrow[0]), getSlot(narrow[1]), none,
                   editor.getInt(isByte ? -128 : -8),
                   editor.getInt(isByte ? 127 : 7), args[1], result, result},
                  constants);
    }
    reader.erase();
  }
  table.erase();
}
