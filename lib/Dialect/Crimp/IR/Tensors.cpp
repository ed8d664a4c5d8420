//===- Tensors.cpp - Records, sizes and names of tensors ------------------===//

#include "crimp/Dialect/Crimp/IR/Tensors.h"

#include "llvm/Support/CheckedArithmetic.h"

using namespace mlir;
using namespace crimp;

RecordAttr crimp::getRecord(Value value) {
  RecordAttr record;
  if (auto argument = dyn_cast<BlockArgument>(value)) {
    if (auto function =
            dyn_cast<func::FuncOp>(argument.getOwner()->getParentOp()))
      record = function.getArgAttrOfType<RecordAttr>(argument.getArgNumber(),
                                                     kRecordAttr);
  } else if (auto op = value.getDefiningOp<RecordOpInterface>()) {
    record = op.getResultRecord(cast<OpResult>(value).getResultNumber());
  }
  return record ? record : RecordAttr::get(value.getContext(), {}, {}, {});
}

void crimp::setRecord(Value value, RecordAttr record) {
  if (auto argument = dyn_cast<BlockArgument>(value))
    cast<func::FuncOp>(argument.getOwner()->getParentOp())
        .setArgAttr(argument.getArgNumber(), kRecordAttr, record);
  else
    cast<RecordOpInterface>(value.getDefiningOp())
        .setResultRecord(cast<OpResult>(value).getResultNumber(), record);
}

void crimp::setArgumentRecords(func::FuncOp function,
                               ArrayRef<RecordAttr> records) {
  SmallVector<DictionaryAttr> all;
  for (auto [index, record] : llvm::enumerate(records)) {
    NamedAttrList attributes = function.getArgAttrDict(index);
    attributes.set(kRecordAttr, record);
    all.push_back(attributes.getDictionary(function.getContext()));
  }
  function.setAllArgAttrs(all);
}

SmallVector<Value> crimp::getTensors(func::FuncOp function) {
  SmallVector<Value> tensors(function.getArguments());
  function.walk([&](RecordOpInterface op) {
    llvm::append_range(tensors, op->getResults());
  });
  llvm::erase_if(tensors, [](Value value) {
    return !isa<RankedTensorType>(value.getType());
  });
  return tensors;
}

std::optional<int64_t> crimp::getByteSize(Type type) {
  auto tensor = dyn_cast<RankedTensorType>(type);
  if (!tensor || !tensor.hasStaticShape())
    return std::nullopt;
  Type element = tensor.getElementType();
  auto complex = dyn_cast<ComplexType>(element);
  if (complex)
    element = complex.getElementType();
  if (!element.isIntOrFloat())
    return std::nullopt;

  // A bool takes a byte; other narrow types are packed.
  int64_t bits = element.isInteger(1) ? 8 : element.getIntOrFloatBitWidth();
  if (complex)
    bits *= 2;
  // The bound leaves room to add up the sizes of any number of tensors.
  constexpr int64_t maxBits = int64_t{1} << 43;
  for (int64_t size : tensor.getShape()) {
    bits = llvm::checkedMul(bits, size).value_or(maxBits);
    if (bits >= maxBits)
      return std::nullopt;
  }
  return (bits + 7) / 8;
}

RankedTensorType crimp::withDim(RankedTensorType type, int64_t axis,
                                int64_t size) {
  SmallVector<int64_t> shape(type.getShape());
  shape[axis] = size;
  return type.clone(shape);
}

StringAttr crimp::getTensorName(Value value) {
  StringAttr name = getRecord(value).getName();
  if (!name && value.getDefiningOp<ConstantOp>())
    if (auto loc = value.getLoc()->findInstanceOf<NameLoc>())
      return loc.getName();
  return name;
}

std::string crimp::describeTensor(Value value) {
  // Buffers come first and are many, so the count stops at them.
  size_t subgraph = 0;
  Operation *op = value.getParentRegion()->getParentOfType<func::FuncOp>();
  while (op && (op = op->getPrevNode()) && !isa<BufferOp>(op))
    subgraph += isa<func::FuncOp>(op);
  return describeTensor(value, subgraph);
}

std::string crimp::describeTensor(Value value, size_t subgraph) {
  RecordAttr record = getRecord(value);
  StringAttr name = getTensorName(value);
  std::string text;
  llvm::raw_string_ostream os(text);
  os << "tensor";
  if (std::optional<int64_t> index = record.getIndex())
    os << " " << *index;
  if (name && !name.empty())
    os << " \"" << name.getValue() << "\"";
  if (subgraph != 0)
    os << " in subgraph " << subgraph;
  return text;
}

bool crimp::isUnread(ConstantOp constant) {
  return llvm::all_of(constant->getUsers(), llvm::IsaPred<KeepOp>);
}
