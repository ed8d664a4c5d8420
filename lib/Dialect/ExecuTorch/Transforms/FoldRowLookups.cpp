//===- FoldRowLookups.cpp - From packed rows back to a table --------------===//
//
// This is what verifies `lowerRowLookups`, so it assumes nothing of it.
//
//===----------------------------------------------------------------------===//

#include "RowLookups.h"

#include "crimp/Dialect/Crimp/Internal/Origins.h"
#include "llvm/ADT/MapVector.h"

using namespace mlir;
using namespace crimp;
using namespace crimp::et;

namespace {
struct RowLookup {
  /// The look-up of the packed rows, and the three instructions after it.
  std::array<InstructionOp, 4> ops;
  ConstantOp packed;
  ConstantOp table;
  /// The results of the first three.
  std::array<int32_t, 3> scratch;

  RankedTensorType getPlainType() {
    return table.getType().clone(
        {packed.getType().getDimSize(0),
         packed.getType().getDimSize(1) * table.getType().getDimSize(1)});
  }
};

class RowFolder {
public:
  RowFolder(func::FuncOp method, const BufferTable &buffers);

  /// Whether there are look-ups, and nothing else touches what they use.
  bool isSound();
  void fold(BufferTable &table);

  /// By their packed rows.
  llvm::MapVector<Operation *, SmallVector<RowLookup>> lookups;

private:
  std::optional<RowLookup> match(InstructionOp first) const;
  bool haveFittingTypes(RowLookup lookup) const;
  Fields getTensorAt(int32_t slot) const {
    return size_t(slot) < values.size() ? getTensor(values[slot]) : Fields();
  }
  /// Where the value starts and ends in the scratch arena; 0 if it is not
  /// there.
  Range getPlace(int32_t slot) const {
    return getTensorRange(context, getTensorAt(slot)).value_or(Range());
  }
  void dropTail();

  func::FuncOp method;
  MLIRContext *context;
  const BufferTable &buffers;
  Fields fields;
  ArrayRef<Attribute> values;
  /// The first value and the first address that only look-ups use.
  int32_t firstAdded = INT32_MAX;
  int64_t scratchStart = INT64_MAX;
};
} // namespace

RowFolder::RowFolder(func::FuncOp method, const BufferTable &buffers)
    : method(method), context(method.getContext()), buffers(buffers),
      fields(getFields(method)), values(fields.getTables("values")) {
  for (InstructionOp op : method.getOps<InstructionOp>())
    if (std::optional<RowLookup> lookup = match(op);
        lookup && haveFittingTypes(*lookup))
      lookups[lookup->packed].push_back(*lookup);
}

std::optional<RowLookup> RowFolder::match(InstructionOp first) const {
  constexpr std::pair<llvm::StringLiteral, size_t> calls[] = {
      {kLookUp, 7}, {kWiden, 5}, {kLookUp, 7}, {kReshape, 4}};
  RowLookup lookup = {};
  Operation *next = first;
  for (auto [op, call] : llvm::zip_equal(lookup.ops, calls)) {
    op = dyn_cast<InstructionOp>(next);
    if (!op || op.getCallee() != call.first ||
        getArgs(op).size() != call.second ||
        getArgs(op).back() != getArgs(op).drop_back().back())
      return std::nullopt;
    next = op->getNextNode();
  }
  auto findConstant = [](InstructionOp op) -> ConstantOp {
    for (Value operand : op.getConstants())
      if (getSlot(operand) == getArgs(op).front())
        return operand.getDefiningOp<ConstantOp>();
    return nullptr;
  };
  auto [rows, widen, lookUp, reshape] = lookup.ops;
  lookup.packed = findConstant(rows);
  lookup.table = findConstant(lookUp);
  lookup.scratch = {getArgs(rows).back(), getArgs(widen).back(),
                    getArgs(lookUp).back()};
  if (!lookup.packed || !lookup.table ||
      lookup.scratch != std::array{getArgs(widen)[0], getArgs(lookUp)[1],
                                   getArgs(reshape)[0]})
    return std::nullopt;
  return lookup;
}

bool RowFolder::haveFittingTypes(RowLookup lookup) const {
  RankedTensorType packed = lookup.packed.getType();
  RankedTensorType table = lookup.table.getType();
  ArrayRef<uint8_t> bytes = buffers.lookup(lookup.packed).getBytes();
  ArrayRef<int32_t> last = getArgs(lookup.ops.back());
  RankedTensorType result = getTensorType(context, getTensorAt(last.back()));
  if (packed.getRank() != 2 || !packed.getElementType().isUnsignedInteger(8) ||
      table.getRank() != 2 || table.getDimSize(1) > 8 ||
      lookup.packed.getOpaque() || lookup.table.getOpaque() || bytes.empty() ||
      buffers.lookup(lookup.table).getBytes().empty() ||
      *llvm::max_element(bytes) >= table.getDimSize(0) || !result ||
      result.getRank() == 0 ||
      result.getElementType() != table.getElementType() ||
      result.getShape().back() != lookup.getPlainType().getDimSize(1) ||
      size_t(last[1]) >= values.size())
    return false;
  auto isStated = [&](int64_t item, int64_t size) {
    int64_t stated =
        size_t(item) < values.size()
            ? Fields(values[item]).getTable("val").getInt("int_val")
            : 0;
    return stated == size || stated == -1;
  };
  RankedTensorType rows =
      withDim(result, result.getRank() - 1, packed.getDimSize(1));
  SmallVector<int64_t> widened(rows.getShape());
  widened.push_back(table.getDimSize(1));
  const std::array<Type, 3> types = {rows.clone(packed.getElementType()),
                                     rows.clone(IntegerType::get(context, 32)),
                                     table.clone(widened)};
  return llvm::equal(Fields(values[last[1]])
                         .getTable("val")
                         .getVector<int64_t>("items"),
                     result.getShape(), isStated) &&
         llvm::equal(lookup.scratch, types, [&](int32_t slot, Type type) {
           return getTensorType(context, getTensorAt(slot)) == type;
         });
}

bool RowFolder::isSound() {
  ArrayRef<int64_t> arenas =
      fields.getVector<int64_t>("non_const_buffer_sizes");
  if (lookups.empty() || arenas.size() <= kScratchArena)
    return false;
  DenseSet<Operation *> members;
  SmallVector<int32_t> named(fields.getVector<int32_t>("inputs"));
  llvm::append_range(named, fields.getVector<int32_t>("outputs"));
  for (auto &[packed, readers] : lookups) {
    if (!llvm::hasNItems(packed->getUses(), readers.size()))
      return false;
    for (RowLookup &lookup : readers) {
      int64_t end = 0;
      for (int32_t slot : lookup.scratch) {
        auto [start, stop] = getPlace(slot);
        if (start < std::exchange(end, stop) || stop == 0 ||
            stop > arenas[kScratchArena])
          return false;
        scratchStart = std::min(scratchStart, start);
        firstAdded = std::min({firstAdded, slot, getSlot(lookup.table)});
      }
      if (lookup.table != readers.front().table)
        return false;
      members.insert_range(lookup.ops);
      llvm::append_range(named, getArgs(lookup.ops.front()).take_front(5));
      named.push_back(getArgs(lookup.ops.back()).back());
    }
  }
  if (hasDelegateScratchBeyond(method, scratchStart))
    return false;
  for (InstructionOp op : method.getOps<InstructionOp>())
    if (!members.contains(op))
      llvm::append_range(named, getNamedValues(op.getKind(), op.getFields()));
  for (ConstantOp constant : method.getOps<ConstantOp>())
    for (Operation *user : constant->getUsers())
      if (!members.contains(user))
        named.push_back(getSlot(constant));
  for (int32_t slot = 0; slot < firstAdded && size_t(slot) < values.size();
       ++slot) {
    llvm::append_range(named, getListedTensors(values[slot]));
    if (getPlace(slot).end > scratchStart)
      return false;
  }
  return llvm::all_of(named, [&](int32_t slot) { return slot < firstAdded; });
}

void RowFolder::fold(BufferTable &table) {
  for (SmallVector<RowLookup> &readers : llvm::make_second_range(lookups)) {
    RowLookup first = readers.front();
    RankedTensorType type = first.getPlainType();
    ArrayRef<uint8_t> rows = buffers.lookup(first.table).getBytes();
    const size_t rowBytes = rows.size() / first.table.getType().getDimSize(0);
    std::vector<uint8_t> bytes;
    for (uint8_t row : buffers.lookup(first.packed).getBytes())
      llvm::append_range(bytes, rows.slice(row * rowBytes, rowBytes));
    ConstantOp plain = first.packed;
    plain.setBufferAttr(FlatSymbolRefAttr::get(
        table.getOrCreate(plain.getLoc(), "decoded", std::move(bytes),
                          int64_t(buffers.lookup(plain).getAlignment()))));
    plain.getResult().setType(type);
    Fields tensor =
        Fields(getRecord(plain).getFields())
            .setInt(context, "scalar_type",
                    Fields(getRecord(first.table).getFields())
                        .getInt("scalar_type"))
            .setVector<int32_t>(context, "sizes",
                                llvm::to_vector_of<int32_t>(type.getShape()));
    setRecord(plain, makeRecord(context, getSlot(plain), tensor));
    addOrigins(plain, getOrigins(first.table));

    for (RowLookup &lookup : readers) {
      InstructionOp reader = lookup.ops.front();
      SmallVector<int32_t> args(getArgs(reader));
      args[5] = args[6] = getArgs(lookup.ops.back()).back();
      reader.setFieldsAttr(Fields(reader.getFields())
                               .setVector<int32_t>(context, "args", args)
                               .getAttr(context));
      for (InstructionOp op : llvm::drop_begin(lookup.ops))
        op.erase();
    }
  }
  dropTail();
}

/// Drops the values, operators and arena that only the look-ups used.
void RowFolder::dropTail() {
  for (ConstantOp constant :
       llvm::make_early_inc_range(method.getOps<ConstantOp>()))
    if (getSlot(constant) >= firstAdded && constant.use_empty())
      constant.erase();
  shrinkMethod(method, values.take_front(firstAdded), scratchStart);
}

void et::foldRowLookups(ModuleOp module, BufferTable &buffers) {
  for (auto method : module.getOps<func::FuncOp>())
    if (RowFolder folder(method, buffers); folder.isSound())
      folder.fold(buffers);
}

llvm::Error et::spendOnRowLookups(ModuleOp module, const BufferTable &buffers,
                                  Allowance &allowance) {
  for (auto method : module.getOps<func::FuncOp>()) {
    RowFolder folder(method, buffers);
    for (auto &[packed, readers] : folder.lookups)
      if (!allowance.spend(
              getByteSize(readers.front().getPlainType()).value_or(INT64_MAX)))
        return allowance.refuse("with " + describeTensor(packed->getResult(0)) +
                                ", its constants would decode to");
  }
  return llvm::Error::success();
}
