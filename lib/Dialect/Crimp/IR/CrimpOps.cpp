//===- CrimpOps.cpp - The operations of the crimp dialect -----------------===//

#include "crimp/Dialect/Crimp/IR/Buffers.h"
#include "crimp/Dialect/Crimp/IR/RuntimeModel.h"
#include "crimp/Dialect/Crimp/IR/Tensors.h"
#include "mlir/IR/Builders.h"

using namespace mlir;
using namespace crimp;

#include "crimp/Dialect/Crimp/IR/CrimpInterfaces.cpp.inc"

#define GET_OP_CLASSES
#include "crimp/Dialect/Crimp/IR/CrimpOps.cpp.inc"

RecordAttr crimp::detail::getArrayRecord(ArrayAttr records, unsigned result) {
  return records ? cast<RecordAttr>(records[result]) : nullptr;
}

ArrayAttr crimp::detail::setArrayRecord(ArrayAttr records, unsigned resultCount,
                                        unsigned result, RecordAttr record) {
  MLIRContext *context = record.getContext();
  SmallVector<Attribute> updated(resultCount,
                                 RecordAttr::get(context, {}, {}, {}));
  if (records)
    llvm::copy(records, updated.begin());
  updated[result] = record;
  return ArrayAttr::get(context, updated);
}

LogicalResult crimp::detail::verifyOnePerResult(Operation *op, ArrayAttr array,
                                                StringRef what) {
  if (array && array.size() != op->getNumResults())
    return op->emitOpError()
           << "expected " << op->getNumResults() << " " << what
           << ", one for each result, found " << array.size();
  return success();
}

uint64_t crimp::getSegmentAlignment(ModuleOp module) {
  auto alignment = module->getAttrOfType<IntegerAttr>(kSegmentAlignmentAttr);
  return alignment ? alignment.getValue().getLimitedValue() : 128;
}

void crimp::setSegmentAlignment(ModuleOp module, uint64_t alignment) {
  module->setAttr(kSegmentAlignmentAttr,
                  Builder(module).getI64IntegerAttr(int64_t(alignment)));
}

std::unique_ptr<RuntimeModel> RuntimeModel::create(ModuleOp module) {
  if (TargetAttr target = TargetAttr::lookup(module))
    for (Dialect *dialect : module->getContext()->getLoadedDialects())
      if (auto *provider = dyn_cast<RuntimeModelInterface>(dialect))
        if (auto model = provider->create(module, target))
          return model;
  return std::make_unique<RuntimeModel>();
}

//===----------------------------------------------------------------------===//
// BufferOp
//===----------------------------------------------------------------------===//

ArrayRef<uint8_t> BufferOp::getBytes() {
  if (!getDataAttr())
    return {};
  return getRawBytes(getDataAttr()).value_or(ArrayRef<uint8_t>());
}

LogicalResult BufferOp::verify() {
  if (!llvm::isPowerOf2_64(getAlignment()))
    return emitOpError() << "expected an alignment that is a power of two, "
                         << "found " << getAlignment();
  if (bool(getDataAttr()) == bool(getKeyAttr()) ||
      bool(getKeyAttr()) != bool(getExternalSizeAttr()))
    return emitOpError("expected either bytes, or an external key and a size");
  if (getKeyAttr())
    return success();
  std::optional<ArrayRef<uint8_t>> bytes = getRawBytes(getDataAttr());
  if (!bytes)
    return emitOpError("has no bytes: expected a resource that was not elided, "
                       "or dense elements of whole bytes");
  if (getByteSize(getDataAttr().getType()) != int64_t(bytes->size()))
    return emitOpError() << "holds " << bytes->size()
                         << " bytes, which is not the size of "
                         << getDataAttr().getType();
  return success();
}

//===----------------------------------------------------------------------===//
// ConstantOp
//===----------------------------------------------------------------------===//

void ConstantOp::build(OpBuilder &builder, OperationState &state,
                       RankedTensorType type, BufferOp buffer,
                       RecordAttr record, ChannelsAttr channels) {
  if (channels == ChannelsAttr::getSingle(builder.getContext()))
    channels = nullptr;
  if (record == RecordAttr::get(builder.getContext(), {}, {}, {}))
    record = nullptr;
  build(builder, state, type, FlatSymbolRefAttr::get(buffer), record, channels,
        PlanAttr(), StringAttr(), UnitAttr());
}

ChannelsAttr ConstantOp::getChannelsOrSingle() {
  ChannelsAttr channels = getChannelsAttr();
  return channels ? channels : ChannelsAttr::getSingle(getContext());
}

LogicalResult ConstantOp::verifySymbolUses(SymbolTableCollection &symbols) {
  auto buffer =
      symbols.lookupNearestSymbolFrom<BufferOp>(*this, getBufferAttr());
  if (!buffer)
    return emitOpError() << getBufferAttr() << " is not a crimp.buffer";
  if (getPlan() && (getOpaque() || buffer.getIsMutable()))
    return emitOpError("cannot have a plan: it is opaque or mutable");
  uint64_t size = buffer.getSize();
  if (getOpaque() || getByteSize(getType()) == int64_t(size))
    return success();
  InFlightDiagnostic error = emitOpError()
                             << getType() << " is not the size of its buffer";
  error.attachNote(buffer.getLoc()) << "the buffer holds " << size << " bytes";
  return error;
}

//===----------------------------------------------------------------------===//
// DecodeOp
//===----------------------------------------------------------------------===//

void DecodeOp::build(OpBuilder &builder, OperationState &state,
                     ArrayRef<DecodedTensor> tensors) {
  SmallVector<Value> inputs;
  SmallVector<Type> types;
  SmallVector<Attribute> channels;
  SmallVector<Attribute> records;
  for (const DecodedTensor &tensor : tensors) {
    inputs.append({tensor.stream, tensor.ancillary});
    types.push_back(tensor.type);
    channels.push_back(tensor.channels);
    records.push_back(tensor.record);
  }
  auto unlessAll = [&](ArrayRef<Attribute> values, Attribute implied) {
    bool allImplied = llvm::all_equal(values) && values.front() == implied;
    return allImplied ? nullptr : builder.getArrayAttr(values);
  };
  MLIRContext *context = builder.getContext();
  build(builder, state, types, inputs,
        unlessAll(channels, ChannelsAttr::getSingle(context)),
        unlessAll(records, RecordAttr::get(context, {}, {}, {})));
}

DecodedTensor DecodeOp::getTensor(unsigned result) {
  ArrayAttr channels = getChannelsAttr();
  return {getOperand(2 * result), getOperand((2 * result) + 1),
          cast<RankedTensorType>(getResult(result).getType()),
          channels ? cast<ChannelsAttr>(channels[result])
                   : ChannelsAttr::getSingle(getContext()),
          getRecord(getResult(result))};
}

LogicalResult DecodeOp::verify() {
  if (getNumResults() == 0 || getNumOperands() != 2 * getNumResults())
    return emitOpError() << "expected a stream and ancillary data for each of "
                         << "one or more results, found " << getNumOperands()
                         << " operands for " << getNumResults();
  return crimp::detail::verifyOnePerResult(*this, getChannelsAttr(),
                                           "channels");
}

//===----------------------------------------------------------------------===//
// NamedDataOp
//===----------------------------------------------------------------------===//

LogicalResult NamedDataOp::verifySymbolUses(SymbolTableCollection &symbols) {
  auto buffer =
      symbols.lookupNearestSymbolFrom<BufferOp>(*this, getBufferAttr());
  if (!buffer || buffer.getKey())
    return emitOpError() << getBufferAttr()
                         << " is not a crimp.buffer with bytes";
  return success();
}
