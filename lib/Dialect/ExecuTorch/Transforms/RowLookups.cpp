//===- RowLookups.cpp - Decode only the rows that are read ----------------===//

#include "RowLookups.h"

#include "crimp/Dialect/ExecuTorch/Internal/RowScratch.h"
#include "crimp/Runtime/Ancillary.h"
#include "llvm/ADT/MapVector.h"

using namespace mlir;
using namespace crimp;
using namespace crimp::et;

/// Row `v` holds the values that the byte `v` stands for, top bits first. Rows
/// past the largest byte in `packed` are left out.
static std::vector<uint8_t> buildRows(ArrayRef<uint8_t> packed,
                                      ArrayRef<uint8_t> palette, unsigned width,
                                      size_t elementSize) {
  std::vector<uint8_t> rows;
  for (unsigned byte = 0, last = *llvm::max_element(packed); byte <= last;
       ++byte) {
    for (unsigned shift = 8; shift != 0;) {
      shift -= width;
      size_t start = ((byte >> shift) & ((1U << width) - 1)) * elementSize;
      if (start + elementSize <= palette.size())
        llvm::append_range(rows, palette.slice(start, elementSize));
      else
        rows.resize(rows.size() + elementSize);
    }
  }
  return rows;
}

Value et::addByteTable(const DecodedTensor &tensor, MethodEditor &editor,
                       BufferTable &buffers) {
  auto stream = tensor.stream.getDefiningOp<ConstantOp>();
  BufferOp packed = buffers.lookup(stream);
  const unsigned width = buffers.getLutWidth(tensor);
  const auto valuesPerByte = int32_t(8 / width);
  size_t elementSize =
      llvm::divideCeil(tensor.type.getElementTypeBitWidth(), 8);
  std::vector<uint8_t> rows =
      buildRows(packed.getBytes(),
                buffers.lookup(tensor.ancillary.getDefiningOp<ConstantOp>())
                    .getBytes()
                    .drop_front(sizeof(runtime::AncillaryHeader)),
                width, elementSize);
  Fields table = editor.makeTensor(
      Fields(tensor.record.getFields()).getInt("scalar_type"),
      {int32_t(rows.size() / elementSize / valuesPerByte), valuesPerByte});
  OpBuilder builder(stream);
  return editor.addConstant(builder, stream.getLoc(),
                            buffers.create(stream.getLoc(), "rows",
                                           std::move(rows),
                                           int64_t(packed.getAlignment())),
                            table);
}

static DecodedTensor getDecoded(OpOperand &use) {
  auto result = cast<OpResult>(use.get());
  return cast<DecodeOp>(result.getOwner()).getTensor(result.getResultNumber());
}

static void lowerReader(OpOperand &use, const RowScratch &scratch, Value packed,
                        Value table, MethodEditor &editor, int64_t offset) {
  auto reader = cast<InstructionOp>(use.getOwner());
  MLIRContext *context = reader.getContext();
  SmallVector<int32_t> sizes(scratch.result.getVector<int32_t>("sizes"));
  auto addScratch = [&](int64_t scalarType, int64_t bytes) {
    Fields tensor = editor.makeTensor(scalarType, sizes)
                        .setInt(context, "shape_dynamism",
                                scratch.result.getInt("shape_dynamism"));
    return editor.addValue(
        "Tensor",
        editor.allocate(tensor, std::exchange(offset, offset + bytes), bytes));
  };
  const auto valuesPerByte =
      int32_t(cast<ShapedType>(table.getType()).getDimSize(1));
  sizes.back() /= valuesPerByte;
  const int32_t bytes = addScratch(kByteType, scratch.packedBytes);
  const int32_t indices = addScratch(kInt32Type, scratch.indexBytes);
  sizes.push_back(valuesPerByte);
  const int32_t values =
      addScratch(scratch.result.getInt("scalar_type"), scratch.decodedBytes);
  auto items = llvm::map_to_vector(scratch.shape, [&](int64_t size) -> int64_t {
    return editor.getInt(size);
  });
  const int32_t shape = editor.getSharedValue(
      "IntList", Fields().setVector<int64_t>(context, "items", items));
  const int32_t no = editor.getSharedValue("Bool", {});

  ArrayRef<int32_t> args = getArgs(reader);
  SmallVector<Value> constants = reader.getConstants();
  constants[use.getOperandNumber()] = packed;
  editor.call(reader, kLookUp,
              {args[0], args[1], args[2], args[3], args[4], bytes, bytes},
              constants);
  editor.call(reader, kWiden,
              {bytes, no, editor.getSharedValue("Null", {}), indices, indices},
              {});
  editor.call(
      reader, kLookUp,
      {getSlot(table), indices, editor.getInt(-1), no, no, values, values},
      table);
  editor.call(reader, kReshape, {values, shape, args[5], args[5]}, {});
  Operation *decode = use.get().getDefiningOp();
  reader.erase();
  decode->erase();
}

/// The packed rows take the table's own slot.
static void lowerTable(int32_t slot, ArrayRef<OpOperand *> uses,
                       MethodEditor &editor, BufferTable &buffers,
                       int64_t scratchStart) {
  const DecodedTensor tensor = getDecoded(*uses.front());
  const unsigned width = buffers.getLutWidth(tensor);
  auto stream = tensor.stream.getDefiningOp<ConstantOp>();
  if (tensor.channels.getCount() != 1 || tensor.type.getNumElements() == 0 ||
      int64_t(buffers.lookup(stream).getBytes().size()) * 8 !=
          tensor.type.getNumElements() * width ||
      !llvm::all_of(uses, [&](OpOperand *use) {
        return use->get().getDefiningOp()->getNumResults() == 1 &&
               RowScratch::get(*use, width);
      }))
    return;
  MLIRContext *context = stream.getContext();
  Fields fields =
      Fields(tensor.record.getFields())
          .erase("data_buffer_idx", "scalar_type")
          .setVector<int32_t>(context, "sizes",
                              {int32_t(tensor.type.getDimSize(0)),
                               int32_t(tensor.type.getDimSize(1) * width / 8)});
  if (fields.has("extra_tensor_info"))
    fields.set("extra_tensor_info", fields.getTable("extra_tensor_info")
                                        .erase("fully_qualified_name")
                                        .getAttr(context));
  OpBuilder builder(stream);
  Value packed = ConstantOp::create(
      builder, stream.getLoc(), getTensorType(context, fields),
      buffers.lookup(stream), makeRecord(context, slot, fields));
  Value table = addByteTable(tensor, editor, buffers);
  for (OpOperand *use : uses)
    lowerReader(*use, *RowScratch::get(*use, width), packed, table, editor,
                scratchStart);
}

void et::lowerRowLookups(ModuleOp module, BufferTable &buffers) {
  const int64_t scratchStart = getScratchStart(module);
  for (auto method : module.getOps<func::FuncOp>()) {
    llvm::MapVector<int32_t, SmallVector<OpOperand *>> usesOf;
    for (InstructionOp op : method.getOps<InstructionOp>())
      for (OpOperand &use : op->getOpOperands())
        if (use.get().getDefiningOp<DecodeOp>())
          usesOf[op.getSlotsAttr()[use.getOperandNumber()]].push_back(&use);
    if (usesOf.empty())
      continue;
    MethodEditor editor(method);
    for (const auto &[slot, uses] : usesOf)
      lowerTable(slot, uses, editor, buffers, scratchStart);
    editor.commit();
  }
}
