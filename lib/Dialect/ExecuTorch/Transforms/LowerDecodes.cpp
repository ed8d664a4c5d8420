//===- LowerDecodes.cpp - Decode with standard operators ------------------===//

#include "RowLookups.h"
#include "crimp/Dialect/ExecuTorch/Transforms/Passes.h"
#include "llvm/ADT/MapVector.h"

namespace crimp::et {
#define GEN_PASS_DEF_LOWERDECODESPASS
#include "crimp/Dialect/ExecuTorch/Transforms/Passes.h.inc"
} // namespace crimp::et

using namespace mlir;
using namespace crimp;
using namespace crimp::et;

namespace {
/// One value of the method, however many consumers decode it.
struct Weight {
  DecodedTensor tensor;
  unsigned width = 0;
  /// The weights that some consumer reads together with it.
  SmallVector<int32_t> companions;
  std::optional<int64_t> offset;
  Value packed;
  Value table;
  int32_t rowsSlot = 0;

  LookupSizes getSizes() const { return {tensor.type, width}; }
};

class MethodLowering {
public:
  MethodLowering(func::FuncOp method, BufferTable &buffers,
                 int64_t scratchStart)
      : method(method), context(method.getContext()), buffers(buffers),
        scratchStart(scratchStart), editor(method) {}

  LogicalResult run();

private:
  LogicalResult collect(InstructionOp consumer);
  void place(int32_t slot, Weight &weight);
  void addConstants(Weight &weight);
  void lower(InstructionOp consumer);

  func::FuncOp method;
  MLIRContext *context;
  BufferTable &buffers;
  int64_t scratchStart;
  MethodEditor editor;
  llvm::MapVector<int32_t, Weight> weights;
};
} // namespace

static SmallVector<int32_t> getDecodedSlots(InstructionOp consumer) {
  SmallVector<int32_t> slots;
  for (OpOperand &operand : consumer->getOpOperands())
    if (operand.get().getDefiningOp<DecodeOp>())
      slots.push_back(consumer.getSlotsAttr()[operand.getOperandNumber()]);
  return slots;
}

LogicalResult MethodLowering::collect(InstructionOp consumer) {
  for (OpOperand &operand : consumer->getOpOperands()) {
    auto decode = operand.get().getDefiningOp<DecodeOp>();
    if (!decode)
      continue;
    int32_t slot = consumer.getSlotsAttr()[operand.getOperandNumber()];
    Weight &weight = weights[slot];
    llvm::append_range(weight.companions, getDecodedSlots(consumer));
    weight.tensor =
        decode.getTensor(cast<OpResult>(operand.get()).getResultNumber());
    weight.width = buffers.getLutWidth(weight.tensor);
    size_t streamBytes =
        buffers.lookup(weight.tensor.stream.getDefiningOp<ConstantOp>())
            .getBytes()
            .size();
    if (size_t(slot) >= editor.fields.getTables("values").size() ||
        weight.tensor.channels.getCount() != 1 ||
        weight.tensor.type.getNumElements() > INT32_MAX || streamBytes == 0 ||
        int64_t(streamBytes) != weight.getSizes().packedBytes)
      return emitError(decode.getLoc())
             << "cannot lower the decode of " << describeTensor(operand.get())
             << ": it needs a slot, one channel, an exact stream and fewer "
                "than 2^31 elements";
  }
  return success();
}

/// Takes the lowest address that is clear of the weight's companions.
void MethodLowering::place(int32_t slot, Weight &weight) {
  SmallVector<std::pair<int64_t, int64_t>> taken;
  for (int32_t companion : weight.companions)
    if (const Weight &other = weights[companion]; other.offset)
      taken.emplace_back(*other.offset, other.getSizes().decodedBytes);
  llvm::sort(taken);
  LookupSizes sizes = weight.getSizes();
  int64_t offset = scratchStart;
  for (auto [start, bytes] : taken)
    if (start < offset + sizes.decodedBytes)
      offset = std::max(offset, start + bytes);
  weight.offset = offset;

  // The weight lies on the rows, which saves a reshape.
  Fields tensor =
      Fields(weight.tensor.record.getFields()).erase("data_buffer_idx");
  // A caller that asks for it by name should get an error, not scratch space.
  if (tensor.has("extra_tensor_info"))
    tensor.set("extra_tensor_info", tensor.getTable("extra_tensor_info")
                                        .erase("fully_qualified_name")
                                        .getAttr(context));
  editor.setTensorAt(slot, editor.allocate(tensor, offset, sizes.decodedBytes));
  Fields rows = editor.makeTensor(
      tensor.getInt("scalar_type"),
      {int32_t(sizes.packedBytes), int32_t(sizes.valuesPerByte)});
  weight.rowsSlot = editor.getSharedValue(
      "Tensor", editor.allocate(rows, offset, sizes.decodedBytes));
}

void MethodLowering::addConstants(Weight &weight) {
  auto stream = weight.tensor.stream.getDefiningOp<ConstantOp>();
  LookupSizes sizes = weight.getSizes();
  OpBuilder builder(stream);
  weight.packed = editor.addConstant(
      builder, stream.getLoc(), buffers.lookup(stream),
      editor.makeTensor(kByteType, {int32_t(sizes.packedBytes)}));
  weight.table = addByteTable(weight.tensor, editor, buffers);
}

void MethodLowering::lower(InstructionOp consumer) {
  SmallVector<int32_t> slots = getDecodedSlots(consumer);
  // The indices are dead after each look-up, so all go past the last weight.
  int64_t indexOffset = 0;
  for (int32_t slot : slots)
    indexOffset =
        std::max(indexOffset, weights[slot].offset.value_or(0) +
                                  weights[slot].getSizes().decodedBytes);

  OpBuilder builder(consumer);
  for (int32_t slot : slots) {
    const Weight &weight = weights[slot];
    LookupSizes sizes = weight.getSizes();
    int32_t no = editor.getSharedValue("Bool", {});
    int32_t none = editor.getSharedValue("Null", {});
    int32_t noPadding = editor.getInt(-1);
    int32_t indices = editor.getSharedValue(
        "Tensor", editor.allocate(editor.makeTensor(
                                      kInt32Type, {int32_t(sizes.packedBytes)}),
                                  indexOffset, sizes.indexBytes));
    editor.call(consumer, kWiden,
                {getSlot(weight.packed), no, none, indices, indices},
                weight.packed);
    editor.call(consumer, kLookUp,
                {getSlot(weight.table), indices, noPadding, no, no,
                 weight.rowsSlot, weight.rowsSlot},
                weight.table);
  }

  SmallVector<Value> constants;
  SmallVector<int32_t> constantSlots;
  for (auto [operand, slot] : llvm::zip_equal(
           consumer.getConstants(), consumer.getSlotsAttr().asArrayRef())) {
    if (!operand.getDefiningOp<DecodeOp>()) {
      constants.push_back(operand);
      constantSlots.push_back(slot);
    }
  }
  consumer.getConstantsMutable().assign(constants);
  consumer.setSlotsAttr(constants.empty()
                            ? nullptr
                            : builder.getDenseI32ArrayAttr(constantSlots));
}

LogicalResult MethodLowering::run() {
  auto consumers = llvm::filter_to_vector(
      method.getOps<InstructionOp>(),
      [](InstructionOp op) { return !getDecodedSlots(op).empty(); });
  if (consumers.empty())
    return success();
  for (InstructionOp consumer : consumers)
    if (failed(collect(consumer)))
      return failure();
  for (auto &[slot, weight] : weights) {
    place(slot, weight);
    addConstants(weight);
  }
  for (InstructionOp consumer : consumers)
    lower(consumer);
  for (DecodeOp decode : llvm::make_early_inc_range(method.getOps<DecodeOp>()))
    if (decode->use_empty())
      decode.erase();

  editor.commit();
  return success();
}

namespace {
struct LowerDecodes : crimp::et::impl::LowerDecodesPassBase<LowerDecodes> {
  void runOnOperation() override {
    ModuleOp module = getOperation();
    if (llvm::Error error = checkDecodes(
            module, TargetAttr::getPreset(&getContext(), kTargetName))) {
      emitError(module.getLoc(), toString(std::move(error)));
      return signalPassFailure();
    }
    BufferTable buffers(module);
    lowerRowLookups(module, buffers);
    int64_t scratchStart = getScratchStart(module);
    for (auto method : module.getOps<func::FuncOp>())
      if (failed(MethodLowering(method, buffers, scratchStart).run()))
        return signalPassFailure();
  }
};
} // namespace
