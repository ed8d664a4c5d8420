//===- Stages.cpp - A function as the modules of a pipeline ---------------===//

#include "Compile/Stages.h"

#include "Compile/CompiledLibrary.h"
#include "Model/Model.h"
#include "crimp/Conversion/CrimpToLLVM/CrimpToLLVM.h"
#include "crimp/Dialect/Crimp/IR/Tensors.h"

using namespace mlir;
using namespace crimp;
using pipeline::Connections;

static RecordAttr makeRecord(MLIRContext *context, StringRef name) {
  return RecordAttr::get(context, {}, StringAttr::get(context, name), {});
}

/// Names the inputs of the stage that `call` runs, and connects them.
static void connectInputs(func::CallOp call, func::FuncOp stage,
                          ArrayRef<std::string> inputNames,
                          const DenseMap<Operation *, size_t> &indices,
                          Connections &connections) {
  for (auto [operand, argument] :
       llvm::zip_equal(call.getOperands(), stage.getArguments())) {
    auto result = dyn_cast<OpResult>(operand);
    setRecord(
        argument,
        makeRecord(
            call.getContext(),
            result ? llvm::formatv("stage{0}.{1}",
                                   indices.lookup(result.getOwner()),
                                   result.getResultNumber())
                         .str()
                   : inputNames[cast<BlockArgument>(operand).getArgNumber()]));
  }
  for (auto [operand, name] :
       llvm::zip_equal(call.getOperands(), getInputNames(stage))) {
    Connections::StageInput target{indices.lookup(call), name, ""};
    if (auto result = dyn_cast<OpResult>(operand)) {
      connections.stages[indices.lookup(result.getOwner())]
          .outputs[result.getResultNumber()]
          .consumers.push_back(target);
      continue;
    }
    unsigned number = cast<BlockArgument>(operand).getArgNumber();
    connections.inputs[number] = {inputNames[number], target};
  }
}

static OwningOpRef<ModuleOp> isolate(func::FuncOp stage, ModuleOp module) {
  ModuleOp own = module.cloneWithoutRegions();
  Block &body = own.getBodyRegion().emplaceBlock();
  for (Operation &op : module.getOps())
    if (!isa<func::FuncOp>(op))
      body.push_back(op.clone());
  stage->moveBefore(&body, body.end());
  stage.setName("main");
  stage.setPublic();
  return own;
}

FailureOr<Stages> Stages::split(ModuleOp module, unsigned count) {
  auto functions = llvm::to_vector(module.getOps<func::FuncOp>());
  if (functions.size() != 1)
    return emitError(module.getLoc())
           << "a pipeline is made of one function, but there are "
           << functions.size() << "; choose one with --function";
  func::FuncOp whole = functions.front();
  if (failed(runPipeline(module, [&](OpPassManager &pm) {
        pm.addPass(createSplitStagesPass({count}));
      })))
    return failure();

  Stages stages;
  Connections &connections = stages.connections;
  connections.inputs.resize(whole.getNumArguments());
  DenseMap<Operation *, size_t> indices;
  func::FuncOp stage;
  for (auto call : whole.getOps<func::CallOp>()) {
    indices[call] = connections.stages.size();
    Connections::Stage &config = connections.stages.emplace_back();
    for (size_t i = 0; i < call.getNumResults(); ++i)
      config.outputs.push_back({i, {}, {}, ""});
    stage = module.lookupSymbol<func::FuncOp>(call.getCallee());
    connectInputs(call, stage, getInputNames(whole), indices, connections);
    stages.modules.push_back(isolate(stage, module));
  }
  // The last stage returns just what the function did.
  for (auto [index, name] : llvm::enumerate(getOutputNames(whole))) {
    connections.stages.back().outputs[index].pipelineOutput = index;
    stage.setResultAttr(index, kRecordAttr,
                        makeRecord(module.getContext(), name));
  }
  return stages;
}
