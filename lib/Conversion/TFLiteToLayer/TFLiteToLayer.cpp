//===- TFLiteToLayer.cpp - From TFLite operators to layers ----------------===//

#include "Operator.h"

#include "crimp/Conversion/TFLiteToLayer/Internal/Passes.h"
#include "mlir/IR/TypeUtilities.h"
#include "llvm/ADT/MapVector.h"

#include <map>

namespace crimp {
#define GEN_PASS_DEF_CONVERTTFLITETOLAYERPASS
#include "crimp/Conversion/TFLiteToLayer/Internal/Passes.h.inc"
} // namespace crimp

using namespace mlir;
using namespace crimp;
using namespace crimp::tfl;

namespace {
/// The element types of an operator's data and results.
enum class Types : uint8_t { Int8, Alike, Any };

constexpr unsigned kMany = UINT_MAX;

struct Rule {
  StringLiteral code;
  void (*lower)(Operator &);
  /// Its table in the schema, if any option counts.
  StringLiteral options;
  Types types;
  unsigned leastInputs;
  unsigned mostInputs;
  /// The inputs that may be computed. The others are constants, or ignored.
  unsigned dataInputs = 1;
  unsigned firstDataInput = 0;
  unsigned mostOutputs = 1;

  ValueRange getData(OperatorOp op) const {
    ValueRange inputs = op.getInputs();
    return inputs.drop_front(std::min<size_t>(firstDataInput, inputs.size()))
        .take_front(dataInputs);
  }
};

/// What cannot be converted, grouped by subject and cause.
class Refusals {
public:
  void add(StringRef subject, StringRef cause, StringRef name) {
    Group &group = groups[(subject + " " + cause).str()];
    if (group.count++ == 0)
      group.firstName = name.str();
  }
  LogicalResult report(Location loc) const;

  /// Whether an operator was refused only for not being int8.
  bool needsInt8 = false;

private:
  struct Group {
    size_t count = 0;
    std::string firstName;
  };
  llvm::MapVector<std::string, Group, std::map<std::string, unsigned>> groups;
};
} // namespace

// clang-format off
constexpr Rule kRules[] = {
    {"ADD", lowerAdd, "AddOptions", Types::Int8, 2, 2, 2},
    {"ASSIGN_VARIABLE", lowerAssignVariable, "", Types::Any, 2, 2, 1, 1, 0},
    {"AVERAGE_POOL_2D", lowerPool, "Pool2DOptions", Types::Int8, 1, 1},
    {"CALL_ONCE", lowerCallOnce, "CallOnceOptions", Types::Any, 0, 0, 0, 0, 0},
    {"CONCATENATION", lowerJoin, "ConcatenationOptions", Types::Alike, 1, kMany, kMany},
    {"CONV_2D", lowerConvolution, "Conv2DOptions", Types::Int8, 2, 3},
    {"DEPTHWISE_CONV_2D", lowerConvolution, "DepthwiseConv2DOptions", Types::Int8, 2, 3},
    {"DEQUANTIZE", lowerDequantize, "", Types::Any, 1, 1},
    {"EXPAND_DIMS", lowerReshape, "", Types::Alike, 2, 2},
    {"FULLY_CONNECTED", lowerFullyConnected, "FullyConnectedOptions", Types::Int8, 2, 3},
    {"HARD_SWISH", lowerHardSwish, "", Types::Int8, 1, 1},
    {"LEAKY_RELU", lowerLeakyRelu, "LeakyReluOptions", Types::Int8, 1, 1},
    {"LOGISTIC", lowerSigmoid, "", Types::Int8, 1, 1},
    {"LOG_SOFTMAX", lowerSoftmax, "", Types::Int8, 1, 1},
    {"MAXIMUM", lowerExtremum, "", Types::Int8, 2, 2, 2},
    {"MAX_POOL_2D", lowerPool, "Pool2DOptions", Types::Int8, 1, 1},
    {"MEAN", lowerSum, "", Types::Int8, 2, 2},
    {"MINIMUM", lowerExtremum, "", Types::Int8, 2, 2, 2},
    {"MUL", lowerMultiply, "MulOptions", Types::Int8, 2, 2, 2},
    {"PACK", lowerJoin, "PackOptions", Types::Alike, 1, kMany, kMany},
    {"PAD", lowerPad, "", Types::Alike, 2, 3},
    {"PADV2", lowerPad, "", Types::Alike, 2, 3},
    {"PRELU", lowerPrelu, "", Types::Int8, 2, 2, 2},
    {"QUANTIZE", lowerQuantize, "", Types::Any, 1, 1},
    {"READ_VARIABLE", lowerReadVariable, "", Types::Any, 1, 1, 0},
    {"RELU", lowerRelu, "", Types::Int8, 1, 1},
    {"RELU6", lowerRelu6, "", Types::Int8, 1, 1},
    {"RESHAPE", lowerReshape, "", Types::Alike, 1, 2},
    {"RESIZE_BILINEAR", lowerResize, "ResizeBilinearOptions", Types::Int8, 2, 2},
    {"RESIZE_NEAREST_NEIGHBOR", lowerResize, "ResizeNearestNeighborOptions", Types::Int8, 2, 2},
    {"SLICE", lowerSlice, "", Types::Alike, 3, 3},
    {"SOFTMAX", lowerSoftmax, "SoftmaxOptions", Types::Any, 1, 1},
    {"SPLIT", lowerSplit, "", Types::Alike, 2, 2, 1, 1, kMany},
    {"SPLIT_V", lowerSplit, "", Types::Alike, 3, 3, 1, 0, kMany},
    {"SQUEEZE", lowerReshape, "", Types::Alike, 1, 1},
    {"STRIDED_SLICE", lowerStridedSlice, "StridedSliceOptions", Types::Alike, 4, 4},
    {"SUB", lowerAdd, "SubOptions", Types::Int8, 2, 2, 2},
    {"SUM", lowerSum, "", Types::Int8, 2, 2},
    {"SVDF", lowerSvdf, "SVDFOptions", Types::Int8, 5, 5},
    {"TANH", lowerSigmoid, "", Types::Int8, 1, 1},
    {"TRANSPOSE", lowerTranspose, "", Types::Alike, 2, 2},
    {"UNIDIRECTIONAL_SEQUENCE_LSTM", lowerLstm, "UnidirectionalSequenceLSTMOptions", Types::Int8, 24, 24},
    {"UNPACK", lowerUnpack, "UnpackOptions", Types::Alike, 1, 1, 1, 0, kMany},
};
// clang-format on

LogicalResult Refusals::report(Location loc) const {
  if (groups.empty())
    return success();
  InFlightDiagnostic error =
      emitError(loc, "cannot generate C for this model: ");
  for (const auto &[text, group] : groups) {
    error << text << " (";
    if (group.count > 1)
      error << group.count << " times, first ";
    error << "at \"" << group.firstName << "\"); ";
  }
  return error << (needsInt8 ? "quantize the model to int8"
                             : "change those parts of the model")
               << ", or keep it on TFLM with `crimp compress`";
}

static const Rule *findRule(OperatorOp op) {
  const Rule *rule = llvm::find_if(
      kRules, [&](const Rule &rule) { return op.is({rule.code}); });
  return rule == std::end(kRules) ? nullptr : rule;
}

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
    if (op.getNumResults() == 0)
      live.insert(&op);
    if (!live.contains(&op))
      continue;
    const Rule *rule = source ? findRule(source) : nullptr;
    for (Value input :
         rule ? rule->getData(source) : ValueRange(op.getOperands()))
      live.insert(input.getDefiningOp());
  }
  return live;
}

/// Whether TFLM would overwrite elements of an input that it has yet to read.
static bool overwritesInput(OperatorOp op, ValueRange data) {
  if (op.is({"ADD", "SUB", "MUL", "MAXIMUM", "MINIMUM", "PRELU", "RELU",
             "RELU6", "LEAKY_RELU", "HARD_SWISH", "LOGISTIC", "TANH",
             "QUANTIZE", "RESHAPE", "SOFTMAX", "LOG_SOFTMAX"}))
    return false;
  DenseSet<int64_t> read;
  for (Value input : data)
    if (auto index = getRecord(input).getIndex())
      read.insert(*index);
  return llvm::any_of(op.getResults(), [&](Value result) {
    return read.contains(getRecord(result).getIndex().value_or(-1));
  });
}

/// Checks what `rule` promises to its function.
static bool checkOperands(Operator &op, const Rule &rule) {
  const size_t inputs = op.source.getInputs().size(),
               outputs = op.source.getNumResults();
  if (!op.expect(inputs >= rule.leastInputs && inputs <= rule.mostInputs &&
                     outputs >= std::min(rule.mostOutputs, 1U) &&
                     outputs <= rule.mostOutputs,
                 "has the wrong number of inputs or outputs"))
    return false;
  SmallVector<Value> tensors(rule.getData(op.source));
  llvm::append_range(tensors, op.source.getResults());
  for (Value tensor : tensors) {
    const std::string cause = op.to.whyNotHeld(tensor);
    Type type = getElementTypeOrSelf(tensor);
    op.expect(cause.empty(), cause);
    op.expect(rule.types != Types::Int8 || type.isSignlessInteger(8),
              describeElements(tensor));
    op.expect(rule.types != Types::Alike ||
                  type == getElementTypeOrSelf(tensors.front()),
              "mixes element types");
  }
  return op.expect(!overwritesInput(op.source, rule.getData(op.source)),
                   "overwrites its own input");
}

static StringAttr getNameOr(Value tensor, Builder builder,
                            const Twine &fallback) {
  StringAttr name = tensor ? getTensorName(tensor) : nullptr;
  return name && !name.empty() ? name : builder.getStringAttr(fallback);
}

static void convertOperator(OperatorOp source, size_t number, Destination &to,
                            Refusals &refusals) {
  StringAttr name = getNameOr(source.getOutput(0), to.builder,
                              source.getCode() + " " + Twine(number));
  const Rule *rule = findRule(source);
  if (!rule) {
    refusals.add(
        source.getCode(),
        source.getCustom() ? "is a custom operator" : "is not supported", name);
    return;
  }
  Operator op(source, getOptions(source, *rule),
              NameLoc::get(name, source.getLoc()), to);
  if (checkOperands(op, *rule))
    rule->lower(op);
  if (!op.isRefused())
    return;
  refusals.add(source.getCode(), op.getCause(), name);
  refusals.needsInt8 |= llvm::any_of(rule->getData(source), [&](Value input) {
    return op.getCause() == describeElements(input);
  });
}

static Attribute getPort(Value tensor, Builder builder) {
  NamedAttrList port;
  if (StringAttr name = getTensorName(tensor))
    port.set("name", name);
  const Quantization stored = Quantization::getStored(tensor);
  if (std::isfinite(stored.scale) && stored.scale > 0 &&
      getElementTypeOrSelf(tensor).isInteger()) {
    port.set("scale", builder.getF32FloatAttr(stored.scale));
    port.set("zero_point", builder.getI64IntegerAttr(stored.zero));
  }
  return builder.getDictionaryAttr(builder.getNamedAttr(
      layer::kPortAttr, port.getDictionary(builder.getContext())));
}

static ArrayAttr getPorts(ValueRange tensors, StringRef role, Destination &to,
                          Refusals &refusals) {
  SmallVector<Attribute> ports;
  for (auto [number, tensor] : llvm::enumerate(tensors)) {
    // An operator answers for its own results.
    if (std::string cause = to.whyNotHeld(tensor);
        !cause.empty() && !tensor.getDefiningOp<OperatorOp>())
      refusals.add("an " + role.str(), cause,
                   getNameOr(tensor, to.builder, role + " " + Twine(number)));
    ports.push_back(getPort(tensor, to.builder));
  }
  return to.builder.getArrayAttr(ports);
}

/// Builds a function before `subgraph`. After a refusal it is not valid.
static func::FuncOp convertSubgraph(func::FuncOp subgraph, Destination &to,
                                    Refusals &refusals) {
  Block &body = subgraph.front();
  ValueRange outputs = body.getTerminator()->getOperands();
  to.builder.setInsertionPoint(subgraph);
  auto model =
      func::FuncOp::create(to.builder, subgraph.getLoc(), subgraph.getName(),
                           subgraph.getFunctionType());
  to.builder.setInsertionPointToStart(model.addEntryBlock());
  for (auto [input, argument] :
       llvm::zip_equal(body.getArguments(), model.getArguments()))
    to.values[input] = argument;

  const DenseSet<Operation *> live = findLiveOps(body);
  for (auto [number, op] : llvm::enumerate(body.getOps<OperatorOp>()))
    if (live.contains(op))
      convertOperator(op, number, to, refusals);

  model.setArgAttrsAttr(getPorts(body.getArguments(), "input", to, refusals));
  model.setResAttrsAttr(getPorts(outputs, "output", to, refusals));
  auto results = llvm::map_to_vector(outputs, [&](Value output) {
    Value result = to.read(output);
    // The caller looks for each output in the arena.
    if (to.whyNotHeld(output).empty() &&
        layer::getStorage(result).getDefiningOp<ConstantOp>())
      return layer::broadcast(to.builder, result.getLoc(), result,
                              layer::getShape(result));
    return result;
  });
  func::ReturnOp::create(to.builder, subgraph.getLoc(), results);
  return model;
}

/// Leaves `model`, without its unused ops, and the buffers that it reads.
static void eraseAllBut(func::FuncOp model, ModuleOp module) {
  DenseSet<StringRef> used;
  for (Operation &op :
       llvm::make_early_inc_range(llvm::reverse(model.front()))) {
    if (op.use_empty() && !isa<func::ReturnOp, layer::StoreOp>(op))
      op.erase();
    else if (auto constant = dyn_cast<ConstantOp>(op))
      used.insert(constant.getBuffer());
  }
  for (Operation &op : llvm::make_early_inc_range(module.getOps())) {
    if (auto buffer = dyn_cast<BufferOp>(op);
        buffer && used.contains(buffer.getSymName())) {
      op.removeAttr(kFieldsAttr);
      op.removeAttr(kOutsideAttr);
    } else if (&op != model) {
      op.erase();
    }
  }
}

static LogicalResult convertModel(ModuleOp module) {
  auto subgraphs = module.getOps<func::FuncOp>();
  func::FuncOp first = subgraphs.empty() ? nullptr : *subgraphs.begin();
  auto isKnown = [](Operation &op) {
    return isa<OperatorOp, TensorOp, AbsentOp, ConstantOp, DecodeOp, KeepOp,
               func::ReturnOp>(op);
  };
  if (!first || !first.getBody().hasOneBlock() || first.getNumResults() == 0 ||
      !llvm::all_of(first.getOps(), isKnown))
    return emitError(
        module.getLoc(),
        "expected a TFLite model whose first subgraph has an output");
  Destination to(module);
  Refusals refusals;
  func::FuncOp model = convertSubgraph(first, to, refusals);
  if (failed(refusals.report(module.getLoc()))) {
    model.erase();
    return failure();
  }
  eraseAllBut(model, module);
  return success();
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
