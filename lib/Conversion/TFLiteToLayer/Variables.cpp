//===- Variables.cpp - Resource variables as states -----------------------===//

#include "Rules.h"

using namespace mlir;
using namespace crimp;
using namespace crimp::tfl;

using Key = std::pair<StringRef, StringRef>;

/// Of the variable that `op` reads or assigns.
static std::optional<Key> getKey(OperatorOp op) {
  auto handle =
      op.getInput(0) ? op.getInput(0).getDefiningOp<OperatorOp>() : nullptr;
  if (!handle || !handle.is({"VAR_HANDLE"}))
    return std::nullopt;
  Fields options = handle.getOptions();
  return Key(options.getString("container"), options.getString("shared_name"));
}

static bool assigns(Operation &op, Key key) {
  auto source = dyn_cast<OperatorOp>(op);
  return source && source.is({"ASSIGN_VARIABLE"}) && getKey(source) == key;
}

/// Null after a refusal. Every access must be of the type of `tensor`.
static Value getState(Operator &op, Value tensor) {
  std::optional<Key> key = getKey(op.source);
  if (!op.expect(key.has_value(), "has a variable that no VAR_HANDLE names"))
    return nullptr;
  // TFLM lets a missing container stand for any.
  auto isNamesake = [&](const auto &entry) {
    return entry.first.second == key->second && entry.first != *key;
  };
  op.expect(llvm::none_of(op.to.variables, isNamesake),
            "has a variable whose name is in two containers");
  Destination::Variable &variable = op.to.variables[*key];
  if (!variable.state) {
    Block &body = *op.source->getBlock();
    auto first = llvm::find_if(
        body, [&](Operation &other) { return assigns(other, *key); });
    Value assigned =
        first == body.end() ? Value() : cast<OperatorOp>(*first).getInput(1);
    op.expect(variable.initial || assigned,
              "has a variable that is never assigned");
    if (!op.expectShapes(!variable.initial ||
                         int64_t(variable.initial->size()) ==
                             layer::getBytes(tensor)))
      return nullptr;
    // Until it is assigned, TFLM has the zero point in every byte.
    SmallVector<int8_t> initial =
        variable.initial
            ? llvm::to_vector_of<int8_t>(*variable.initial)
            : SmallVector<int8_t>(
                  1, int8_t(Quantization::getStored(assigned).zero));
    initial.truncate(llvm::all_equal(initial) ? 1 : initial.size());
    variable.state = op.to.createState(op.loc, tensor.getType(), initial);
  }
  return op.expectShapes(layer::getBytes(variable.state) ==
                             layer::getBytes(tensor) &&
                         getElementTypeOrSelf(variable.state) ==
                             getElementTypeOrSelf(tensor))
             ? variable.state
             : nullptr;
}

void tfl::lowerCallOnce(Operator &op) {
  MutableArrayRef<func::FuncOp> subgraphs = op.to.subgraphs;
  const auto number = size_t(op.options.getInt("init_subgraph_index"));
  if (!op.expect(number > 0 && number < subgraphs.size(),
                 "names no other subgraph"))
    return;
  op.expect(
      llvm::none_of(op.to.variables,
                    [](const auto &entry) { return bool(entry.second.state); }),
      "comes after a variable is used");
  op.expect(op.to.depth == 0, "is in a branch or a loop");
  for (OperatorOp step : subgraphs[number].getOps<OperatorOp>()) {
    if (step.is({"VAR_HANDLE"}))
      continue;
    std::optional<Key> key =
        step.is({"ASSIGN_VARIABLE"}) ? getKey(step) : std::nullopt;
    std::optional<ArrayRef<uint8_t>> bytes =
        op.to.getFixedBytes(step.getInput(1));
    if (!op.expect(key && bytes,
                   "does more than assign constants to variables"))
      return;
    op.to.variables[*key].initial = bytes;
  }
}

/// Whether `use` copies the value before the variable can change.
static bool copiesInTime(OpOperand &use, OperatorOp read) {
  auto user = dyn_cast<OperatorOp>(use.getOwner());
  return user && user.is({"CONCATENATION"}) && user.getInputs().size() > 1 &&
         std::none_of(read->getIterator(), user->getIterator(),
                      [key = *getKey(read)](Operation &between) {
                        auto other = dyn_cast<OperatorOp>(between);
                        return assigns(between, key) ||
                               (other && other.is({"IF", "WHILE"}));
                      });
}

void tfl::lowerReadVariable(Operator &op) {
  Value state = getState(op, op.getOutput());
  if (!state)
    return;
  const bool needsCopy =
      !llvm::all_of(op.getOutput().getUses(), [&](OpOperand &use) {
        return copiesInTime(use, op.source);
      });
  op.write(needsCopy ? layer::broadcast(op.to.builder, op.loc, state,
                                        layer::getShape(state))
                     : state);
}

void tfl::lowerAssignVariable(Operator &op) {
  Value state = getState(op, op.getInput(1));
  if (!state)
    return;
  Value input = op.read(1);
  const int64_t count = llvm::product_of(layer::getShape(input));
  auto block = layer::BlockAttr::get(op.getContext(), count, 0, 1, 0, 1);
  // A slice goes straight to the state, unless it is of one that may have
  // changed.
  if (auto slice = layer::getStorage(input).getDefiningOp<layer::CopyOp>();
      slice && slice.getInputs().size() == 1 && !slice.getFill() &&
      !layer::getStorage(slice.getInputs().front())
           .getDefiningOp<layer::StateOp>()) {
    input = slice.getInputs().front();
    block = cast<layer::BlockAttr>(slice.getBlocks()[0]);
  }
  op.create<layer::StoreOp>(op.getEmptyType(), input, state, nullptr, block);
}
