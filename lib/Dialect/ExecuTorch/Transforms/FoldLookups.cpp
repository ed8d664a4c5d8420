//===- FoldLookups.cpp - Turn look-ups back into constants ----------------===//

#include "RowLookups.h"
#include "crimp/Dialect/Crimp/Internal/Origins.h"
#include "crimp/Dialect/ExecuTorch/Transforms/Passes.h"

#include <map>

namespace crimp::et {
#define GEN_PASS_DEF_FOLDLOOKUPSPASS
#include "crimp/Dialect/ExecuTorch/Transforms/Passes.h.inc"
} // namespace crimp::et

using namespace mlir;
using namespace crimp;
using namespace crimp::et;

namespace {
/// Two instructions that fill `rows` from constants.
struct Lookup {
  InstructionOp widen;
  InstructionOp lookUp;
  Range indices;
  Range rows;
};

/// Folds a method only if doing so provably changes nothing: every look-up runs
/// directly before its reader, in space that nothing else uses. This is what
/// verifies the lowering, so it assumes nothing of it.
class MethodFolder {
public:
  MethodFolder(func::FuncOp method, BufferTable &buffers)
      : method(method), context(method.getContext()), buffers(buffers),
        fields(getFields(method)), values(fields.getTables("values")) {}

  /// Finds the look-ups, and returns whether there are any and all are sound.
  bool match();
  llvm::Error spendOnWeights(Allowance &allowance) const;
  void fold();

private:
  Fields getTensorAt(int32_t slot) const {
    return size_t(slot) < values.size() ? getTensor(values[slot]) : Fields();
  }
  std::optional<Range> getRange(int32_t slot) const {
    return getTensorRange(context, getTensorAt(slot));
  }
  std::optional<Lookup> matchPair(InstructionOp widen) const;
  SmallVector<int32_t> expandLists(ArrayRef<int32_t> slots) const;
  bool matchReader(InstructionOp reader, ArrayRef<Lookup> pending);
  void findLookups();
  void dropUnusedTail();

  func::FuncOp method;
  MLIRContext *context;
  BufferTable &buffers;
  int64_t scratchStart = INT64_MAX;
  Fields fields;
  SmallVector<Attribute> values;
  SmallVector<Lookup> lookups;
  /// For each weight, a look-up that fills it, and its readers.
  std::map<int32_t, std::pair<Lookup, SmallVector<InstructionOp>>> weights;
};
} // namespace

bool et::hasDelegateScratchBeyond(func::FuncOp method, int64_t address) {
  for (InstructionOp op : method.getOps<InstructionOp>())
    for (Fields scratch : Fields(op.getFields()).getTables("scratch"))
      if (getScratchRange(scratch.getTable("allocation"),
                          scratch.getInt("size"))
              .value_or(Range())
              .end > address)
        return true;
  return false;
}

void et::shrinkMethod(func::FuncOp method, ArrayRef<Attribute> values,
                      int64_t scratchBytes) {
  MLIRContext *context = method.getContext();
  Fields fields = getFields(method);
  SmallVector<int64_t> arenas(
      fields.getVector<int64_t>("non_const_buffer_sizes"));
  arenas[kScratchArena] = scratchBytes;
  int64_t called = 0;
  for (InstructionOp op : method.getOps<InstructionOp>())
    if (op.getCallee())
      called = std::max(called, Fields(op.getFields()).getInt("op_index") + 1);
  auto operators =
      ArrayAttr::get(context, fields.getTables("operators").take_front(called));
  setFields(method,
            fields.setVector<int64_t>(context, "non_const_buffer_sizes", arenas)
                .set("values", ArrayAttr::get(context, values))
                .set("operators", operators));
}

std::optional<Lookup> MethodFolder::matchPair(InstructionOp widen) const {
  auto lookUp = dyn_cast<InstructionOp>(widen->getNextNode());
  if (!lookUp || widen.getCallee() != kWiden || lookUp.getCallee() != kLookUp ||
      widen.getNumOperands() != 1 || lookUp.getNumOperands() != 1)
    return std::nullopt;
  ArrayRef<int32_t> first = getArgs(widen);
  ArrayRef<int32_t> second = getArgs(lookUp);
  auto packed = widen.getOperand(0).getDefiningOp<ConstantOp>();
  auto table = lookUp.getOperand(0).getDefiningOp<ConstantOp>();
  if (first.size() != 5 || second.size() != 7 || !packed || !table ||
      first[0] != widen.getSlotsAttr()[0] ||
      second[0] != lookUp.getSlotsAttr()[0] || first[3] != first[4] ||
      second[1] != first[3] || second[5] != second[6] || packed.getOpaque() ||
      table.getOpaque() || packed.getType().getRank() != 1 ||
      !packed.getType().getElementType().isUnsignedInteger(8) ||
      table.getType().getRank() != 2)
    return std::nullopt;

  // The bytes of an external buffer are not at hand, and so are empty.
  ArrayRef<uint8_t> bytes = buffers.lookup(packed).getBytes();
  if (bytes.empty() || buffers.lookup(table).getBytes().empty() ||
      *llvm::max_element(bytes) >= table.getType().getDimSize(0))
    return std::nullopt;

  int64_t count = packed.getType().getDimSize(0);
  std::optional<Range> indices = getRange(first[3]);
  std::optional<Range> rows = getRange(second[5]);
  if (!indices || !rows || indices->overlaps(*rows) ||
      getTensorType(context, getTensorAt(first[3])) !=
          packed.getType().clone(IntegerType::get(context, 32)) ||
      getTensorType(context, getTensorAt(second[5])) !=
          withDim(table.getType(), 0, count))
    return std::nullopt;
  return Lookup{widen, lookUp, *indices, *rows};
}

SmallVector<int32_t> MethodFolder::expandLists(ArrayRef<int32_t> slots) const {
  SmallVector<int32_t> expanded(slots);
  for (int32_t slot : slots)
    if (size_t(slot) < values.size())
      llvm::append_range(expanded, getListedTensors(values[slot]));
  return expanded;
}

bool MethodFolder::matchReader(InstructionOp reader, ArrayRef<Lookup> pending) {
  for (auto [position, lookup] : llvm::enumerate(pending))
    for (const Lookup &later : pending.drop_front(position + 1))
      if (lookup.rows.overlaps(later.rows) ||
          lookup.rows.overlaps(later.indices))
        return false;

  for (int32_t slot :
       expandLists(getNamedValues(reader.getKind(), reader.getFields()))) {
    std::optional<Range> range = getRange(slot);
    if (!range || range->end <= scratchStart)
      continue;
    const Lookup *source = llvm::find_if(pending, [&](const Lookup &lookup) {
      return lookup.rows.start == range->start &&
             range->end <= lookup.rows.end &&
             slot != getArgs(lookup.lookUp).back();
    });
    if (source == pending.end() || slot == getArgs(reader).back() ||
        getTensorAt(slot).has("buffer") ||
        !getTensorType(context, getTensorAt(slot)))
      return false;
    auto &[first, readers] =
        weights.try_emplace(slot, *source, SmallVector<InstructionOp>())
            .first->second;
    Lookup again = *source;
    if (first.widen.getOperand(0) != again.widen.getOperand(0) ||
        first.lookUp.getOperand(0) != again.lookUp.getOperand(0))
      return false;
    if (!llvm::is_contained(readers, reader))
      readers.push_back(reader);
  }
  return true;
}

/// A model may have such pairs of its own. The added ones fill values that come
/// after all that the rest of the method names.
void MethodFolder::findLookups() {
  SmallVector<int32_t> named(fields.getVector<int32_t>("outputs"));
  for (InstructionOp op : method.getOps<InstructionOp>()) {
    if (std::optional<Lookup> lookup = matchPair(op))
      lookups.push_back(*lookup);
    else if (lookups.empty() || lookups.back().lookUp != op)
      llvm::append_range(named, getNamedValues(op.getKind(), op.getFields()));
  }
  int32_t last = named.empty() ? -1 : *llvm::max_element(named);
  llvm::erase_if(lookups, [&](const Lookup &lookup) {
    return getArgs(lookup.lookUp).back() <= last;
  });
}

bool MethodFolder::match() {
  findLookups();
  DenseMap<Operation *, Lookup> startingAt;
  for (const Lookup &lookup : lookups) {
    startingAt[lookup.widen] = lookup;
    scratchStart =
        std::min({scratchStart, lookup.rows.start, lookup.indices.start});
  }
  ArrayRef<int64_t> arenas =
      fields.getVector<int64_t>("non_const_buffer_sizes");
  if (lookups.empty() || arenas.size() <= kScratchArena ||
      llvm::any_of(lookups, [&](const Lookup &lookup) {
        return std::max(lookup.rows.end, lookup.indices.end) >
               arenas[kScratchArena];
      }))
    return false;
  if (hasDelegateScratchBeyond(method, scratchStart))
    return false;
  for (StringRef side : {"inputs", "outputs"})
    for (int32_t slot : expandLists(fields.getVector<int32_t>(side)))
      if (getRange(slot).value_or(Range()).end > scratchStart)
        return false;

  SmallVector<Lookup> pending;
  for (Operation *op = &method.front().front(); op; op = op->getNextNode()) {
    if (auto found = startingAt.find(op); found != startingAt.end()) {
      pending.push_back(found->second);
      op = op->getNextNode();
      continue;
    }
    auto reader = dyn_cast<InstructionOp>(op);
    // A jump may land on anything that follows a label.
    if ((!pending.empty() && !(reader && reader.getKind() == "KernelCall")) ||
        (reader && !matchReader(reader, pending)))
      return false;
    pending.clear();
  }
  return !weights.empty();
}

llvm::Error MethodFolder::spendOnWeights(Allowance &allowance) const {
  for (int32_t slot : llvm::make_first_range(weights))
    if (!allowance.spend(getByteSize(getTensorType(context, getTensorAt(slot)))
                             .value_or(INT64_MAX)))
      return allowance.refuse("with tensor " + Twine(slot) +
                              " of the method \"" + fields.getString("name") +
                              "\", its constants would decode to");
  return llvm::Error::success();
}

void MethodFolder::fold() {
  OpBuilder builder = OpBuilder::atBlockBegin(&method.front());
  for (auto &[slot, use] : weights) {
    auto packed = use.first.widen.getOperand(0).getDefiningOp<ConstantOp>();
    auto table = use.first.lookUp.getOperand(0).getDefiningOp<ConstantOp>();
    ArrayRef<uint8_t> rows = buffers.lookup(table).getBytes();
    size_t rowBytes = rows.size() / table.getType().getDimSize(0);
    Fields tensor = getTensorAt(slot).erase("allocation_info");
    RankedTensorType type = getTensorType(context, tensor);
    size_t size = getByteSize(type).value_or(0);

    std::vector<uint8_t> bytes;
    bytes.reserve(size);
    for (uint8_t row : buffers.lookup(packed).getBytes())
      llvm::append_range(
          bytes,
          rows.slice(row * rowBytes, rowBytes).take_front(size - bytes.size()));
    bytes.resize(size);
    BufferOp buffer =
        buffers.getOrCreate(packed.getLoc(), "decoded", std::move(bytes),
                            int64_t(buffers.lookup(packed).getAlignment()));
    auto constant = ConstantOp::create(
        builder, builder.getFusedLoc({packed.getLoc(), table.getLoc()}), type,
        buffer, makeRecord(context, slot, tensor));
    addOrigins(constant, getOrigins(packed));
    addOrigins(constant, getOrigins(table));
    values[slot] = makeValue(context, "Null", {});
    for (InstructionOp reader : use.second) {
      SmallVector<int32_t> slots(
          reader.getSlots().value_or(ArrayRef<int32_t>()));
      slots.push_back(slot);
      reader.setSlots(slots);
      reader.getConstantsMutable().append(constant.getResult());
    }
  }
  dropUnusedTail();
}

/// Erases the look-ups, and the values, operators and arena that only they
/// used.
void MethodFolder::dropUnusedTail() {
  DenseSet<int32_t> dropped;
  for (const Lookup &lookup : lookups) {
    for (InstructionOp op : {lookup.widen, lookup.lookUp}) {
      dropped.insert_range(getArgs(op));
      Operation *constant = op.getOperand(0).getDefiningOp();
      op.erase();
      if (constant->use_empty())
        constant->erase();
    }
  }

  auto keep = [&](ArrayRef<int32_t> slots) {
    for (int32_t slot : expandLists(slots))
      dropped.erase(slot);
  };
  for (InstructionOp op : method.getOps<InstructionOp>())
    keep(getNamedValues(op.getKind(), op.getFields()));
  keep(fields.getVector<int32_t>("inputs"));
  keep(fields.getVector<int32_t>("outputs"));
  for (Fields value : values)
    if (value.getString("val_type") == "IntList")
      for (int64_t slot : value.getTable("val").getVector<int64_t>("items"))
        dropped.erase(int32_t(slot));

  for (int32_t slot : dropped)
    if (size_t(slot) < values.size())
      values[slot] = makeValue(context, "Null", {});
  while (dropped.contains(int32_t(values.size()) - 1))
    values.pop_back();
  int64_t scratchEnd = scratchStart;
  for (size_t slot = 0; slot < values.size(); ++slot)
    scratchEnd =
        std::max(scratchEnd, getRange(int32_t(slot)).value_or(Range()).end);
  shrinkMethod(method, values, scratchEnd);
}

llvm::Error et::spendOnLookups(ModuleOp module, Allowance &allowance) {
  BufferTable buffers(module);
  for (auto method : module.getOps<func::FuncOp>())
    if (MethodFolder folder(method, buffers); !method.empty() && folder.match())
      if (llvm::Error error = folder.spendOnWeights(allowance))
        return error;
  return spendOnRowLookups(module, buffers, allowance);
}

namespace {
struct FoldLookups : crimp::et::impl::FoldLookupsPassBase<FoldLookups> {
  void runOnOperation() override {
    BufferTable buffers(getOperation());
    for (auto method : getOperation().getOps<func::FuncOp>())
      if (MethodFolder folder(method, buffers);
          !method.empty() && folder.match())
        folder.fold();
    foldRowLookups(getOperation(), buffers);
  }
};
} // namespace
