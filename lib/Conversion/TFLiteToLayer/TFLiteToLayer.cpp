//===- TFLiteToLayer.cpp - From TFLite operators to layers ----------------===//

#include "Rules.h"

#include "crimp/Conversion/TFLiteToLayer/Internal/Passes.h"
#include "llvm/ADT/SmallVectorExtras.h"

namespace crimp {
#define GEN_PASS_DEF_CONVERTTFLITETOLAYERPASS
#include "crimp/Conversion/TFLiteToLayer/Internal/Passes.h.inc"
} // namespace crimp

using namespace mlir;
using namespace crimp;
using namespace crimp::tfl;

/// Each may become a layer, as the inputs of ADD_N do.
constexpr size_t kMostOperands = 200'000;

/// TFLM ignores the options of another operator.
static Fields getOptions(OperatorOp op, const Rule &rule) {
  StringRef table =
      getFields(op.getOperation()).getString("builtin_options_type");
  return !rule.options.empty() && (table.empty() || table == rule.options)
             ? op.getOptions()
             : Fields();
}

/// Those that a result depends on, and those that exist for their effects.
static DenseSet<Operation *> findLiveOps(Block &body) {
  DenseSet<Operation *> live;
  for (Operation &op : llvm::reverse(body)) {
    auto source = dyn_cast<OperatorOp>(op);
    if (op.getNumResults() == 0 ||
        (source && (source.getCustom() || source.is({"IF", "WHILE"}))))
      live.insert(&op);
    if (!live.contains(&op))
      continue;
    // Their other inputs only repeat a shape, or name a variable.
    const bool readsOnlyData =
        source && source.is({"RESHAPE", "EXPAND_DIMS", "BROADCAST_TO", "FILL",
                             "TRANSPOSE_CONV", "ZEROS_LIKE", "READ_VARIABLE",
                             "ASSIGN_VARIABLE"});
    for (Value input : readsOnlyData ? findRule(source)->getData(source)
                                     : ValueRange(op.getOperands()))
      live.insert(input.getDefiningOp());
  }
  return live;
}

static StringAttr getNameOr(Value tensor, Builder builder,
                            const Twine &fallback) {
  StringAttr name = tensor ? getTensorName(tensor) : nullptr;
  return name && !name.empty() ? name : builder.getStringAttr(fallback);
}

static void convertOperator(OperatorOp source, size_t number, Destination &to) {
  // Its readers take the constant itself.
  if (Value output = source.getOutput(0); to.getStored(output) != output)
    return;
  StringAttr name = getNameOr(source.getOutput(0), to.builder,
                              source.getCode() + " " + Twine(number));
  to.operands += source->getNumOperands() + source->getNumResults();
  if (to.operands > kMostOperands)
    to.refuseSize("has operators with over 200,000 inputs and outputs in all",
                  name);
  if (to.isTooLarge)
    return;
  const Rule *rule = findRule(source);
  if (!rule)
    return to.refusals.add(source.getCode(), "is not supported", name);
  Operator op(source, getOptions(source, *rule),
              NameLoc::get(name, source.getLoc()), to);
  rule->apply(op);
  if (op.isRefused())
    to.refusals.add(source.getCode(), op.getCause(), name);
}

SmallVector<Value> Destination::convert(func::FuncOp subgraph,
                                        ValueRange inputs) {
  // A subgraph may be converted twice, and sees nothing of its caller's.
  DenseMap<Value, Value> outer =
      std::exchange(values, DenseMap<Value, Value>());
  Block &body = subgraph.front();
  for (auto [argument, input] : llvm::zip_equal(body.getArguments(), inputs))
    values[argument] = input;
  const DenseSet<Operation *> live = findLiveOps(body);
  for (auto [number, op] : llvm::enumerate(body.getOps<OperatorOp>()))
    if (live.contains(op))
      convertOperator(op, number, *this);

  SmallVector<Value> outputs;
  for (auto [number, output] :
       llvm::enumerate(body.getTerminator()->getOperands())) {
    // An operator answers for its own results.
    if (std::string cause = whyNotHeld(output);
        !cause.empty() && !output.getDefiningOp<OperatorOp>())
      refusals.add("an output", cause,
                   getNameOr(output, builder, "output " + Twine(number)));
    outputs.push_back(read(output));
  }
  values = std::move(outer);
  return outputs;
}

static ArrayAttr getPorts(ValueRange tensors, Builder builder) {
  return builder.getArrayAttr(
      llvm::map_to_vector(tensors, [&](Value tensor) -> Attribute {
        return builder.getDictionaryAttr(
            builder.getNamedAttr(layer::kPortAttr, getPort(tensor)));
      }));
}

/// Builds a function before `subgraph`. After a refusal it is not valid.
static func::FuncOp convertMain(func::FuncOp subgraph, Destination &to) {
  to.builder.setInsertionPoint(subgraph);
  to.model =
      func::FuncOp::create(to.builder, subgraph.getLoc(), subgraph.getName(),
                           subgraph.getFunctionType());
  to.builder.setInsertionPointToStart(to.model.addEntryBlock());
  SmallVector<Value> results = to.convert(subgraph, to.model.getArguments());
  for (auto [number, input] : llvm::enumerate(subgraph.getArguments()))
    if (std::string cause = to.whyNotHeld(input); !cause.empty())
      to.refusals.add("an input", cause,
                      getNameOr(input, to.builder, "input " + Twine(number)));
  to.model.setArgAttrsAttr(getPorts(subgraph.getArguments(), to.builder));
  to.model.setResAttrsAttr(
      getPorts(subgraph.front().getTerminator()->getOperands(), to.builder));
  // The caller looks for each output in the arena.
  for (Value &result : results)
    if (to.refusals.empty() &&
        layer::getStorage(result).getDefiningOp<ConstantOp>())
      result = layer::broadcast(to.builder, result.getLoc(), result,
                                layer::getShape(result));
  func::ReturnOp::create(to.builder, subgraph.getLoc(), results);
  return to.model;
}

static LogicalResult convertModel(ModuleOp module) {
  Destination to(module);
  auto isKnown = [](func::FuncOp subgraph) {
    return subgraph.getBody().hasOneBlock() &&
           llvm::all_of(
               subgraph.getOps(),
               llvm::IsaPred<OperatorOp, TensorOp, AbsentOp, ConstantOp,
                             DecodeOp, KeepOp, func::ReturnOp>);
  };
  if (to.subgraphs.empty() || to.subgraphs.front().getNumResults() == 0 ||
      !llvm::all_of(to.subgraphs, isKnown))
    return emitError(
        module.getLoc(),
        "expected a TFLite model whose first subgraph has an output");
  func::FuncOp model = convertMain(to.subgraphs.front(), to);
  if (failed(to.refusals.report(
          module.getLoc(), "keep it on its runtime with `crimp compress`"))) {
    model.erase();
    return failure();
  }
  layer::eraseAllBut(model);
  for (Operation &op : module.getOps()) {
    op.removeAttr(kFieldsAttr);
    op.removeAttr(kOutsideAttr);
  }
  return success();
}

bool crimp::widenHybridWeights(ModuleOp module) {
  Destination to(module);
  auto isHybrid = [](Operation *user) {
    auto op = dyn_cast<OperatorOp>(user);
    return op && op.getOutput(0) && layer::holdsFloats(op.getOutput(0)) &&
           op.is({"CONV_2D", "DEPTHWISE_CONV_2D", "FULLY_CONNECTED",
                  "TRANSPOSE_CONV", "BATCH_MATMUL", "SVDF",
                  "UNIDIRECTIONAL_SEQUENCE_LSTM", "EMBEDDING_LOOKUP"});
  };
  bool hasAny = false;
  module.walk([&](ConstantOp weights) {
    if (layer::holdsFloats(weights) ||
        llvm::none_of(weights->getUsers(), isHybrid))
      return;
    if (std::optional<SmallVector<float>> floats = to.getFloats(weights)) {
      weights.setBuffer(to.buffers
                            .create(weights.getLoc(), "floats",
                                    layer::toBytes<float>(*floats), 16)
                            .getSymName());
      weights.getResult().setType(
          weights.getType().clone(to.builder.getF32Type()));
      weights.setRecordAttr(weights.getRecordAttr().withFields(
          getFields(weights.getResult())
              .erase("quantization", "buffer")
              .getAttr(module.getContext())));
      weights.removeChannelsAttr();
      hasAny = true;
    }
  });
  return hasAny;
}

namespace {
struct ConvertTFLiteToLayer
    : crimp::impl::ConvertTFLiteToLayerPassBase<ConvertTFLiteToLayer> {
  void runOnOperation() override {
    if (failed(convertModel(getOperation())))
      signalPassFailure();
  }
};
} // namespace
