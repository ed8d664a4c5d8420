//===- TosaToLayer.cpp - From TOSA to layers ------------------------------===//

#include "Converter.h"

#include "crimp/Conversion/TosaToCrimp/TosaToCrimp.h"
#include "crimp/Conversion/TosaToLayer/Internal/Passes.h"
#include "crimp/Dialect/Layer/Internal/Refusals.h"
#include "mlir/Dialect/Quant/IR/QuantTypes.h"
#include "mlir/Dialect/Tosa/Transforms/Passes.h"
#include "llvm/ADT/SmallVectorExtras.h"
#include "llvm/ADT/TypeSwitch.h"

namespace crimp {
#define GEN_PASS_DEF_CONVERTTOSATOLAYERPASS
#include "crimp/Conversion/TosaToLayer/Internal/Passes.h.inc"
} // namespace crimp

using namespace mlir;
using namespace crimp;
using namespace crimp::layer;

/// Why layers cannot hold a tensor of `type`; empty if they can.
static StringRef findTypeFault(Type type) {
  auto tensor = dyn_cast<RankedTensorType>(type);
  if (!tensor || !tensor.hasStaticShape() ||
      llvm::is_contained(tensor.getShape(), 0))
    return "has an empty tensor, or one without a fixed shape";
  Type element = tensor.getElementType();
  if (!element.isF32() && !element.isInteger(1) && !element.isInteger(8) &&
      !element.isSignlessInteger(16) && !element.isSignlessInteger(32) &&
      !element.isSignlessInteger(64))
    return "has tensors that are neither float32 nor integers";
  return getByteSize(type).value_or(INT64_MAX) > kLargestTensorBytes
             ? "has a tensor of over 256 MiB"
             : "";
}

static std::vector<uint8_t> readElements(ElementsAttr elements, Value tensor) {
  std::vector<uint8_t> bytes;
  auto dense = dyn_cast<DenseElementsAttr>(elements);
  if (dense && holdsIntegers(tensor, 1)) {
    llvm::append_range(bytes, dense.getValues<bool>());
    return bytes;
  }
  if (dense && dense.getElementType().isF64())
    return toBytes<float>(llvm::to_vector_of<float>(dense.getValues<double>()));
  ArrayRef<uint8_t> stored =
      getRawBytes(elements).value_or(ArrayRef<uint8_t>());
  // A splat has only one.
  while (!stored.empty() && int64_t(bytes.size()) < getBytes(tensor))
    llvm::append_range(bytes, stored);
  return bytes;
}

Value TosaConverter::read(Value tensor) {
  if (ArrayRef<uint8_t> bytes = constants.getBytes(tensor); !bytes.empty())
    return createConstant(getElementTypeOrSelf(tensor), getShape(tensor),
                          bytes);
  return values.lookup(tensor);
}

/// Weights are rearranged now, and not each time the model runs.
bool TosaConverter::foldMovement(Operation *op) {
  Value result = op->getResult(0);
  std::vector<uint8_t> bytes;
  ArrayRef<uint8_t> whole;
  if (op->getNumOperands() != 0 &&
      getBytes(result) <= getBytes(op->getOperand(0)))
    whole = constants.getBytes(op->getOperand(0));
  if (ElementsAttr elements = getInlineElements(op))
    bytes = readElements(elements, result);
  else if (whole.empty())
    return false;
  else if (isa<tosa::ReshapeOp, tosa::IdentityOp>(op))
    bytes = whole;
  else if (std::optional<Walk> walk = getWalk(op))
    bytes = walk->apply(whole, getElementBytes(result));
  if (int64_t(bytes.size()) != getBytes(result))
    return false;
  constants.set(result, std::move(bytes));
  return true;
}

Value TosaConverter::lower(Operation *op) {
  Value result = op->getResult(0);
  if (std::optional<ByteFunction> function = functions.follow(op);
      function && getElementTypeOrSelf(result).isInteger(8) &&
      getElementTypeOrSelf(function->source).isInteger(8) &&
      !isa<tosa::ReshapeOp>(op))
    return createLookup(*function, result.getType());
  if (std::optional<Walk> walk = getWalk(op))
    return gather(read(op->getOperand(0)), *walk);
  return llvm::TypeSwitch<Operation *, Value>(op)
      .Case<tosa::ReshapeOp, tosa::IdentityOp>(
          [&](Operation *) { return read(op->getOperand(0)); })
      .Case([&](tosa::ConcatOp concat) {
        return join(llvm::map_to_vector(concat.getInput1(),
                                        [&](Value part) { return read(part); }),
                    concat.getAxis());
      })
      .Case([&](tosa::PadOp own) { return lowerPad(own); })
      .Case([&](tosa::GatherOp own) { return lowerGather(own); })
      .Case([&](tosa::ResizeOp own) { return lowerResize(own); })
      .Case([&](tosa::RescaleOp own) { return lowerRescale(own); })
      .Case([&](tosa::CastOp own) { return lowerCast(own); })
      .Case<tosa::Conv2DOp, tosa::DepthwiseConv2DOp, tosa::TransposeConv2DOp,
            tosa::MatMulOp>([&](Operation *) {
        return holdsFloats(result)
                   ? lowerWeighted(op, nullptr)
                   : refuse(
                         "is not of int8 with constant weights that have no "
                         "zero "
                         "point, straight into a DOUBLE_ROUND rescale to int8");
      })
      .Case<tosa::AvgPool2dOp, tosa::MaxPool2dOp>(
          [&](Operation *) { return lowerPool(op); })
      .Case<tosa::ReduceSumOp, tosa::ReduceMaxOp, tosa::ReduceMinOp,
            tosa::ReduceAllOp, tosa::ReduceAnyOp, tosa::ArgMaxOp>(
          [&](Operation *) { return lowerReduction(op); })
      .Default([&](Operation *) { return lowerElementwise(op); });
}

void TosaConverter::convert(Operation *op) {
  if (isa<tosa::ConstShapeOp>(op))
    return;
  cause = "";
  for (Type type :
       llvm::concat<Type>(op->getResultTypes(), op->getOperandTypes()))
    if (cause.empty() && !isa<tosa::shapeType>(type))
      cause = findTypeFault(type);
  const bool isSimple = cause.empty() && op->getNumResults() == 1 &&
                        isa<TensorType>(op->getResult(0).getType());
  if (isSimple && foldMovement(op))
    return;

  loc = op->getLoc();
  if (!loc->findInstanceOf<NameLoc>())
    loc = NameLoc::get(builder.getStringAttr(op->getName().stripDialect() +
                                             " " + Twine(values.size())),
                       loc);
  Block *block = builder.getInsertionBlock();
  Operation *before = block->empty() ? nullptr : &block->back();
  if (Value result = isSimple ? lower(op) : nullptr) {
    result = reshape(result, getShape(op->getResult(0)));
    // The verifiers know the kernels' limits, though not in a user's words.
    ScopedDiagnosticHandler quiet(getContext(), [](Diagnostic &) {});
    if (std::all_of(before ? std::next(before->getIterator()) : block->begin(),
                    block->end(), [](Operation &made) {
                      return succeeded(made.getName().verifyInvariants(&made));
                    }))
      return bind(op->getResult(0), result);
    cause = "has sizes, types or scales that the kernels do not take";
  }
  SmallVector<Value> needed;
  for (Value operand : op->getOperands())
    if (Value own = values.lookup(operand))
      needed.push_back(own);
  auto gap = create<UnrealizedConversionCastOp>(op->getResultTypes(), needed);
  gap->setAttr(kSubjectAttr, op->getName().getIdentifier());
  gap->setAttr(kCauseAttr, builder.getStringAttr(
                               cause.empty() ? "is not supported" : cause));
  for (auto [own, result] : llvm::zip_equal(op->getResults(), gap.getResults()))
    bind(own, result);
}

static ArrayAttr getPorts(ArrayAttr attributes, size_t count, Builder builder) {
  SmallVector<Attribute> ports;
  for (size_t number = 0; number < count; ++number) {
    auto stored = attributes ? cast<DictionaryAttr>(attributes[number])
                                   .getAs<TypeAttr>(kQuantizedTypeAttr)
                             : nullptr;
    NamedAttrList port;
    if (auto type = dyn_cast_if_present<quant::UniformQuantizedType>(
            stored ? stored.getValue() : Type())) {
      port.set("scale", builder.getF32FloatAttr(float(type.getScale())));
      port.set("zero_point", builder.getI64IntegerAttr(type.getZeroPoint()));
    }
    ports.push_back(builder.getDictionaryAttr(builder.getNamedAttr(
        kPortAttr, port.getDictionary(builder.getContext()))));
  }
  return builder.getArrayAttr(ports);
}

static LogicalResult convertGraph(ModuleOp module) {
  auto graphs =
      llvm::filter_to_vector(module.getOps<func::FuncOp>(),
                             [](func::FuncOp own) { return own.isPublic(); });
  if (graphs.size() != 1 || !graphs[0].getBody().hasOneBlock() ||
      graphs[0].getNumResults() == 0)
    return emitError(
        module.getLoc(),
        "expected one public function, which has a result and no branches");
  func::FuncOp graph = graphs.front();
  OpBuilder builder(graph);
  BufferTable buffers(module);
  auto model = func::FuncOp::create(builder, graph.getLoc(), graph.getName(),
                                    graph.getFunctionType());
  builder.setInsertionPointToStart(model.addEntryBlock());
  model.setArgAttrsAttr(
      getPorts(graph.getArgAttrsAttr(), graph.getNumArguments(), builder));
  model.setResAttrsAttr(
      getPorts(graph.getResAttrsAttr(), graph.getNumResults(), builder));

  Refusals refusals;
  TosaConverter converter(builder, buffers, graph.getLoc());
  for (auto [number, own, input] :
       llvm::enumerate(graph.getArguments(), model.getArguments())) {
    converter.bind(own, input);
    if (StringRef fault = findTypeFault(own.getType()); !fault.empty())
      refusals.add("an input", fault, "input " + std::to_string(number));
  }
  if (llvm::any_of(graph.getResultTypes(), [](Type type) {
        return getElementTypeOrSelf(type).isF64();
      }))
    refusals.add("an output", "has float64 tensors", graph.getName());
  for (Operation &op : graph.front().without_terminator()) {
    // torch-mlir takes a variance in float64, which few microcontrollers have.
    for (Value result : op.getResults())
      if (auto type = dyn_cast<RankedTensorType>(result.getType());
          type && type.getElementType().isF64())
        result.setType(type.clone(builder.getF32Type()));
    converter.convert(&op);
    if (op.getNumResults() == 0)
      refusals.add(op.getName().getStringRef(), "is not supported",
                   graph.getName());
  }
  func::ReturnOp::create(
      builder, graph.getLoc(),
      llvm::map_to_vector(
          graph.front().getTerminator()->getOperands(),
          [&](Value output) { return converter.read(output); }));
  eraseAllBut(model);
  for (auto gap : model.getOps<UnrealizedConversionCastOp>())
    refusals.add(gap->getAttrOfType<StringAttr>(TosaConverter::kSubjectAttr),
                 gap->getAttrOfType<StringAttr>(TosaConverter::kCauseAttr),
                 gap.getLoc()->findInstanceOf<NameLoc>().getName());
  return refusals.report(module.getLoc(), "build it with `crimp-compile`");
}

namespace {
struct ConvertTosaToLayer
    : crimp::impl::ConvertTosaToLayerPassBase<ConvertTosaToLayer> {
  void runOnOperation() override {
    if (failed(convertGraph(getOperation())))
      signalPassFailure();
  }
};
} // namespace

void crimp::buildTosaPreparation(OpPassManager &pm) {
  buildTosaDecompression(pm);
  pm.addPass(createTosaStorageTypesPass());
  // PyTorch's graphs change the layout before and after each convolution.
  pm.addNestedPass<func::FuncOp>(tosa::createTosaReduceTransposes());
}
