//===- SplitStages.cpp - Cut a function into a chain of calls -------------===//

#include "StageCuts.h"
#include "crimp/Conversion/CrimpToLLVM/CrimpToLLVM.h"
#include "mlir/IR/IRMapping.h"
#include "llvm/ADT/SmallVectorExtras.h"

namespace crimp {
#define GEN_PASS_DEF_SPLITSTAGESPASS
#include "crimp/Conversion/CrimpToLLVM/Passes.h.inc"
} // namespace crimp

using namespace mlir;
using namespace crimp;

namespace {
struct Stage {
  SmallVector<Operation *> ops;
  llvm::SetVector<Value> inputs;
  /// The last stage has the function's return instead.
  llvm::SetVector<Value> outputs;
};
} // namespace

/// An argument goes to the first stage that reads it, and from there to the
/// others, since a pipeline's input has only one target.
static void connect(func::FuncOp function, MutableArrayRef<Stage> stages) {
  DenseMap<Value, Stage *> owners;
  for (Stage &stage : stages) {
    for (Operation *op : stage.ops) {
      for (Value value : getValuesRead(op)) {
        if (value.getDefiningOp() && isCopiedToStages(value.getDefiningOp()))
          continue;
        auto [owner, isNew] = owners.try_emplace(value, &stage);
        if (isNew || owner->second != &stage)
          stage.inputs.insert(value);
        if (owner->second != &stage)
          owner->second->outputs.insert(value);
      }
      for (Value result : op->getResults())
        owners[result] = &stage;
    }
  }
  for (Value argument : function.getArguments())
    if (argument.use_empty())
      stages.front().inputs.insert(argument);
}

static void cloneWithSources(OpBuilder &builder, Operation *op,
                             IRMapping &mapping) {
  for (Value value : getValuesRead(op))
    if (!mapping.contains(value))
      cloneWithSources(builder, value.getDefiningOp(), mapping);
  builder.clone(*op, mapping);
}

static func::FuncOp outline(const Stage &stage, Location loc,
                            const Twine &name) {
  OpBuilder builder(loc.getContext());
  ValueRange inputs = stage.inputs.getArrayRef();
  auto function = func::FuncOp::create(
      builder, loc, name.str(), builder.getFunctionType(inputs.getTypes(), {}));
  function.setPrivate();
  Block *body = function.addEntryBlock();
  builder.setInsertionPointToStart(body);
  IRMapping mapping;
  mapping.map(inputs, body->getArguments());
  for (Operation *op : stage.ops)
    cloneWithSources(builder, op, mapping);
  if (!isa<func::ReturnOp>(stage.ops.back()))
    func::ReturnOp::create(builder, loc,
                           llvm::map_to_vector(stage.outputs, [&](Value value) {
                             return mapping.lookup(value);
                           }));
  function.setType(builder.getFunctionType(
      inputs.getTypes(), body->getTerminator()->getOperandTypes()));
  return function;
}

static LogicalResult split(func::FuncOp function, unsigned count,
                           SymbolTable &symbols) {
  if (!function.getBody().hasOneBlock() || function.getNumResults() == 0)
    return emitError(function.getLoc(),
                     "a pipeline needs a function with one block and a result");
  std::vector<Stage> stages;
  for (SmallVector<Operation *> &ops : cutIntoStages(function, count))
    stages.push_back({std::move(ops), {}, {}});
  if (stages.size() != count)
    return emitError(function.getLoc())
           << "@" << function.getName() << " cannot be cut into " << count
           << " stages, but only into " << stages.size();
  connect(function, stages);

  Block calls;
  OpBuilder builder(function.getContext());
  builder.setInsertionPointToStart(&calls);
  Location loc = function.getLoc();
  IRMapping latest;
  func::CallOp call;
  for (auto [index, stage] : llvm::enumerate(stages)) {
    func::FuncOp callee =
        outline(stage, loc, function.getName() + "_stage" + Twine(index));
    symbols.insert(callee);
    call = func::CallOp::create(
        builder, loc, callee,
        llvm::map_to_vector(stage.inputs, [&](Value value) {
          return latest.lookupOrDefault(value);
        }));
    latest.map(stage.outputs, call.getResults());
  }
  func::ReturnOp::create(builder, loc, call.getResults());

  Block &body = function.front();
  body.clear();
  body.getOperations().splice(body.end(), calls.getOperations());
  return success();
}

namespace {
struct SplitStages : crimp::impl::SplitStagesPassBase<SplitStages> {
  using Base::Base;

  void runOnOperation() override {
    SymbolTable symbols(getOperation());
    for (auto function : llvm::to_vector(getOperation().getOps<func::FuncOp>()))
      if (function.isPublic() && failed(split(function, count, symbols)))
        return signalPassFailure();
  }
};
} // namespace
