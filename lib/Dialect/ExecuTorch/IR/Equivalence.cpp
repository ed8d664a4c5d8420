//===- Equivalence.cpp - Whether two programs compute the same ------------===//

#include "crimp/Dialect/Crimp/IR/Buffers.h"
#include "crimp/Dialect/ExecuTorch/IR/ExecuTorch.h"

#include <map>

using namespace mlir;
using namespace crimp;
using namespace crimp::et;
using llvm::createStringError;
using llvm::Error;

/// An instruction's kind, callee and fields; all null at the start of a chain.
using Step = std::tuple<StringAttr, StringAttr, DictionaryAttr>;

/// Jumps count steps here, since labels are numbered differently in each
/// module.
static SmallVector<Step> getSteps(func::FuncOp function) {
  DenseMap<std::pair<size_t, int64_t>, int64_t> labels;
  SmallVector<std::pair<size_t, InstructionOp>> ops;
  size_t chain = 0;
  for (Operation &op : function.getOps()) {
    chain += isa<ChainOp>(op);
    if (auto label = dyn_cast<LabelOp>(op))
      labels[{chain, label.getId()}] = int64_t(ops.size());
    else if (isa<ChainOp, InstructionOp>(op))
      ops.emplace_back(chain, dyn_cast<InstructionOp>(op));
  }

  SmallVector<Step> steps(ops.size());
  for (auto [entry, step] : llvm::zip_equal(ops, steps)) {
    InstructionOp op = entry.second;
    if (!op)
      continue;
    Fields fields = Fields(op.getFields()).erase("op_index");
    if (op.getKind() == "JumpFalseCall")
      fields.setInt(op.getContext(), "destination_instruction",
                    labels.lookup({entry.first,
                                   fields.getInt("destination_instruction")}));
    step = {op.getKindAttr(), op.getCalleeAttr(),
            fields.getAttr(op.getContext())};
  }
  return steps;
}

namespace {
/// A method with its constants put back among its values.
struct Method {
  explicit Method(func::FuncOp function)
      : fields(getFields(function)), values(fields.getTables("values")),
        steps(getSteps(function)) {
    MLIRContext *context = function.getContext();
    for (Attribute &value : values)
      if (Fields tensor = getTensor(value); tensor.has("buffer"))
        value = makeValue(context, "Tensor", tensor.erase("data_buffer_idx"));
    for (ConstantOp constant : function.getOps<ConstantOp>()) {
      RecordAttr record = getRecord(constant);
      auto index = size_t(record.getIndex().value_or(-1));
      if (index >= values.size())
        continue;
      // A constant's name says only where its bytes were found.
      Fields tensor = Fields(record.getFields())
                          .set("buffer", constant.getBufferAttr())
                          .erase("data_buffer_idx");
      Fields extra =
          tensor.getTable("extra_tensor_info").erase("fully_qualified_name");
      values[index] =
          makeValue(context, "Tensor",
                    tensor.set("extra_tensor_info", extra.getAttr(context)));
      // A caller can ask for a tensor that has a name.
      if (isUnread(constant) && !record.getName())
        unread.insert(index);
      descriptions[index] = describeTensor(constant);
    }
  }

  Fields fields;
  SmallVector<Attribute> values;
  SmallVector<Step> steps;
  DenseSet<size_t> unread;
  DenseMap<size_t, std::string> descriptions;
};

class Comparer {
public:
  Comparer(ModuleOp a, ModuleOp b) : symbolsA(a), symbolsB(b) {}

  /// Equality that follows references to buffers.
  bool isEqual(Attribute a, Attribute b) const {
    return haveEqualContents(
        a, b, [&](FlatSymbolRefAttr x, FlatSymbolRefAttr y) {
          auto first = symbolsA.lookup<BufferOp>(x.getAttr());
          auto second = symbolsB.lookup<BufferOp>(y.getAttr());
          return first && second && first.getKeyAttr() == second.getKeyAttr() &&
                 first.getBytes() == second.getBytes();
        });
  }

  Error compare(const Method &a, const Method &b) const {
    for (StringRef field : {"name", "container_meta_type", "inputs", "outputs",
                            "non_const_buffer_device"})
      if (!isEqual(a.fields.get(field), b.fields.get(field)))
        return createStringError("its " + field + " differs");
    if (!llvm::equal(
            a.fields.getTables("delegates"), b.fields.getTables("delegates"),
            [&](Attribute x, Attribute y) { return isSameDelegate(x, y); }))
      return createStringError("its delegates differ");

    // Values that only one has are unused there, or else the instructions
    // differ.
    for (auto [index, x, y] :
         llvm::enumerate(ArrayRef(a.values).take_front(b.values.size()),
                         ArrayRef(b.values).take_front(a.values.size())))
      if (!a.unread.contains(index) && !b.unread.contains(index) &&
          !isEqual(x, y))
        return createStringError(
            a.descriptions.lookup_or(index, "value " + std::to_string(index)) +
            " differs");
    if (a.steps != b.steps)
      return createStringError("its instructions differ");
    return Error::success();
  }

private:
  bool isSameDelegate(const Fields &a, const Fields &b) const {
    return a.get("id") == b.get("id") &&
           isEqual(a.get("compile_specs"), b.get("compile_specs")) &&
           isEqual(a.getTable("processed").get("buffer"),
                   b.getTable("processed").get("buffer"));
  }

  SymbolTable symbolsA;
  SymbolTable symbolsB;
};
} // namespace

static std::map<StringRef, NamedDataOp> getKeys(ModuleOp module) {
  std::map<StringRef, NamedDataOp> keys;
  for (NamedDataOp op : module.getOps<NamedDataOp>())
    keys.try_emplace(op.getKey(), op);
  return keys;
}

Error et::checkEquivalent(ModuleOp a, ModuleOp b) {
  Comparer comparer(a, b);
  auto methodsA = llvm::to_vector(a.getOps<func::FuncOp>());
  auto methodsB = llvm::to_vector(b.getOps<func::FuncOp>());
  if (methodsA.size() != methodsB.size())
    return createStringError("one has %zu methods, the other %zu",
                             methodsA.size(), methodsB.size());
  for (auto [x, y] : llvm::zip_equal(methodsA, methodsB))
    if (Error error = comparer.compare(Method(x), Method(y)))
      return createStringError("method \"" + getFields(x).getString("name") +
                               "\": " + toString(std::move(error)));

  std::map<StringRef, NamedDataOp> keysA = getKeys(a);
  std::map<StringRef, NamedDataOp> keysB = getKeys(b);
  for (auto [key, op] :
       llvm::concat<std::pair<const StringRef, NamedDataOp>>(keysA, keysB)) {
    if (!keysA.count(key) || !keysB.count(key))
      return createStringError("only one has the key \"" + key + "\"");
    NamedDataOp x = keysA[key];
    NamedDataOp y = keysB[key];
    bool haveLayouts = x.getLayout() && y.getLayout();
    if ((haveLayouts && x.getLayout() != y.getLayout()) ||
        (op == x && !comparer.isEqual(x.getBufferAttr(), y.getBufferAttr())))
      return createStringError("the key \"" + key + "\" differs");
  }
  return Error::success();
}
