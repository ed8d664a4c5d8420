//===- Control.cpp - Branches, loops and custom operators -----------------===//

#include "Rules.h"

#include "llvm/ADT/SmallVectorExtras.h"
#include "llvm/Support/SaveAndRestore.h"

using namespace mlir;
using namespace crimp;
using namespace crimp::layer;
using namespace crimp::tfl;

/// Each use of a subgraph is a copy of it, so these bound the code's size.
constexpr size_t kDeepestNesting = 16;
constexpr size_t kMostNestedOperators = 20'000;

/// The subgraph that `option` names, if it takes and gives those types.
static func::FuncOp getSubgraph(Operator &op, StringRef option,
                                TypeRange inputs,
                                std::optional<TypeRange> outputs) {
  const auto number = size_t(op.options.getInt(option));
  if (!op.expect(number > 0 && number < op.to.subgraphs.size(),
                 "names no other subgraph"))
    return nullptr;
  func::FuncOp subgraph = op.to.subgraphs[number];
  op.to.nestedOperators += subgraph.front().getOperations().size();
  op.expect(op.to.depth < kDeepestNesting &&
                op.to.nestedOperators <= kMostNestedOperators,
            "nests over 16 deep, or over 20,000 operators and constants");
  op.expect(TypeRange(subgraph.getArgumentTypes()) == inputs &&
                (!outputs || TypeRange(subgraph.getResultTypes()) == *outputs),
            "has a subgraph whose shapes or types are not its own");
  return subgraph;
}

static bool isCondition(Type type) {
  auto tensor = dyn_cast<RankedTensorType>(type);
  return tensor && tensor.getElementType().isInteger(1) &&
         getByteSize(tensor) == 1;
}

static SmallVector<Value> readAll(Operator &op, ValueRange tensors) {
  return llvm::map_to_vector(tensors,
                             [&](Value tensor) { return op.to.read(tensor); });
}

/// Makes the operator's outputs variables.
static SmallVector<Value> writeVariables(Operator &op) {
  SmallVector<Value> variables;
  for (auto [position, type] : llvm::enumerate(op.source.getResultTypes()))
    op.write(variables.emplace_back(op.create<VariableOp>(type)), position);
  return variables;
}

static void fillWithSubgraph(Operator &op, Region &region,
                             func::FuncOp subgraph, ValueRange inputs,
                             ValueRange variables) {
  llvm::SaveAndRestore depth(op.to.depth, op.to.depth + 1);
  op.fillRegion(region, [&] {
    SmallVector<Value> results = op.to.convert(subgraph, inputs);
    if (!op.to.refusals.empty())
      return;
    if (variables.empty()) {
      op.create<ConditionOp>(results.front());
      return;
    }
    // A loop may swap its variables, so none changes before all are read.
    for (auto [result, variable] : llvm::zip_equal(results, variables))
      if (getStorage(result) != variable &&
          llvm::is_contained(variables, getStorage(result)))
        result = op.broadcast(result, getShape(result));
    for (auto [result, variable] : llvm::zip_equal(results, variables))
      if (getStorage(result) != variable)
        op.store(result, variable);
  });
}

void tfl::lowerIf(Operator &op) {
  ValueRange tensors = op.source.getInputs().drop_front();
  TypeRange types = op.source.getResultTypes();
  func::FuncOp first = getSubgraph(op, "then_subgraph_index", tensors, types),
               second = getSubgraph(op, "else_subgraph_index", tensors, types);
  if (!op.expect(isCondition(op.getInput().getType()),
                 "has a condition that is not one bool"))
    return;
  const SmallVector<Value> inputs = readAll(op, tensors);
  const SmallVector<Value> results = writeVariables(op);
  auto branch = op.create<IfOp>(op.read());
  fillWithSubgraph(op, branch.getThenBranch(), first, inputs, results);
  fillWithSubgraph(op, branch.getElseBranch(), second, inputs, results);
}

void tfl::lowerWhile(Operator &op) {
  TypeRange types = op.source.getResultTypes();
  func::FuncOp test =
                   getSubgraph(op, "cond_subgraph_index", types, std::nullopt),
               body = getSubgraph(op, "body_subgraph_index", types, types);
  if (!op.expectShapes(TypeRange(op.source.getInputs()) == types) ||
      !op.expect(test.getNumResults() == 1 &&
                     isCondition(test.getResultTypes()[0]),
                 "has a condition that is not one bool"))
    return;
  // What the body hands on unchanged needs no variable.
  SmallVector<Value> carried = readAll(op, op.source.getInputs());
  Operation *end = body.front().getTerminator();
  for (auto [position, value] : llvm::enumerate(carried)) {
    if (end->getOperand(position) != body.getArgument(position))
      value = op.createVariable(value);
    op.write(value, position);
  }
  auto loop = op.create<WhileOp>();
  fillWithSubgraph(op, loop.getTest(), test, carried, {});
  fillWithSubgraph(op, loop.getLoop(), body, carried, carried);
}

void tfl::lowerCustom(Operator &op) {
  StringRef code = op.source.getCode();
  op.expect(!code.starts_with("Flex") &&
                !llvm::is_contained(
                    {"ethos-u", "edgetpu-custom-op", "DISPATCH_OP"}, code),
            "needs an accelerator or TensorFlow itself");
  op.expect(!code.empty() && code.size() <= 100,
            "has no name of up to 100 characters");
  SmallVector<Attribute> ports;
  for (Value tensor :
       llvm::concat<Value>(op.source.getInputs(), op.source.getResults())) {
    const std::string cause = op.to.whyNotHeld(tensor);
    if (!op.expect(cause.empty(), cause))
      return;
    ports.push_back(getPort(tensor));
  }
  for (Value output : op.source.getResults())
    op.expect(!getShape(output).empty() ||
                  getFields(output).getInt("has_rank") != 0,
              "has an output whose shape the model does not state");
  Fields fields = getFields(op.source.getOperation());
  op.expect(!fields.has("large_custom_options"),
            "has options outside the FlatBuffer");
  if (op.isRefused())
    return;
  const SmallVector<Value> inputs = readAll(op, op.source.getInputs());
  op.create<CustomOp>(op.getEmptyType(), inputs, writeVariables(op), code,
                      fields.getVector<int8_t>("custom_options"),
                      op.builder.getArrayAttr(ports));
}
