//===- LiteRt.cpp - Narrow the weights of a float model for LiteRT --------===//

#include "crimp/Dialect/Crimp/IR/Buffers.h"
#include "crimp/Dialect/TFLite/IR/TFLite.h"
#include "crimp/Narrow/Internal/Narrower.h"
#include "mlir/IR/IRMapping.h"

using namespace mlir;
using namespace crimp;
using namespace crimp::tfl;

namespace {
struct WeightedKernel {
  llvm::StringLiteral code;
  unsigned operand;
  Precision narrowest;
  /// The first version that takes float inputs with such weights.
  int64_t version;

  bool looksUpRows() const {
    return code == "GATHER" || code == "EMBEDDING_LOOKUP";
  }
};

class LiteRtNarrower : public Narrower {
public:
  explicit LiteRtNarrower(ModuleOp model);

  OwningOpRef<ModuleOp>
  rewrite(ArrayRef<const Narrowed *> chosen) const override;
  Probe probe() const override;

private:
  ModuleOp model;
  /// Each constant, with the index of its weight.
  std::vector<std::pair<ConstantOp, size_t>> sites;
};
} // namespace

constexpr WeightedKernel kWeightedKernels[] = {
    {"FULLY_CONNECTED", 1, Precision::Int4, 12},
    {"CONV_2D", 1, Precision::Int8, 5},
    {"DEPTHWISE_CONV_2D", 1, Precision::Fp16, 0},
    {"TRANSPOSE_CONV", 1, Precision::Fp16, 0},
    {"BATCH_MATMUL", 1, Precision::Fp16, 0},
    {"EMBEDDING_LOOKUP", 1, Precision::Int8, 3},
    {"GATHER", 0, Precision::Int8, 3}};

/// Null unless `use` is the weights of a float layer.
static const WeightedKernel *findKernel(OpOperand &use) {
  auto op = dyn_cast<OperatorOp>(use.getOwner());
  if (!op || op.getCustom() || op.getNumResults() != 1 ||
      op.getInputs().size() < 2 ||
      !isa<RankedTensorType>(op.getOperand(0).getType()) ||
      !isa<RankedTensorType>(op.getOperand(1).getType()) ||
      !getElementTypeOrSelf(op.getResult(0)).isF32())
    return nullptr;
  for (const WeightedKernel &kernel : kWeightedKernels)
    if (op.getCode() == kernel.code && use.getOperandNumber() == kernel.operand)
      return &kernel;
  return nullptr;
}

/// The shape, with -1 where a size may change.
static SmallVector<int32_t> getSignature(Value tensor) {
  ArrayRef<int32_t> stated =
      getFields(tensor).getVector<int32_t>("shape_signature");
  return stated.empty() ? llvm::to_vector_of<int32_t>(
                              cast<ShapedType>(tensor.getType()).getShape())
                        : SmallVector<int32_t>(stated);
}

static Precision getNarrowestFor(OpOperand &use) {
  const WeightedKernel *kernel = findKernel(use);
  if (!kernel)
    return Precision::Fp32;
  auto weights = cast<RankedTensorType>(use.get().getType());
  Operation *op = use.getOwner();
  if (kernel->looksUpRows()) {
    // Integer rows are read by EMBEDDING_LOOKUP, whose indices are int32.
    Fields options = getFields(op).getTable("builtin_options");
    Value indices = op->getOperand(1 - kernel->operand);
    return weights.getRank() == 2 &&
                   getElementTypeOrSelf(indices).isSignlessInteger(32) &&
                   llvm::count(getSignature(op->getResult(0)), -1) <= 1 &&
                   options.empty()
               ? Precision::Int8
               : Precision::Fp16;
  }
  // The kernels for integer weights need a bias in CONV_2D, and have no groups.
  auto input = dyn_cast<RankedTensorType>(op->getOperand(0).getType());
  if (kernel->code == "CONV_2D" &&
      (!input || input.getRank() != 4 || !cast<OperatorOp>(op).getInput(2) ||
       input.getDimSize(3) != weights.getShape().back()))
    return Precision::Fp16;
  // A row of 4-bit weights must end with its byte.
  return weights.getShape().back() % 2 == 0
             ? kernel->narrowest
             : std::min(kernel->narrowest, Precision::Int8);
}

LiteRtNarrower::LiteRtNarrower(ModuleOp model) : model(model) {
  BufferTable buffers(model);
  std::map<std::tuple<const uint8_t *, const void *, Precision>, size_t> known;
  model.walk([&](ConstantOp constant) {
    RankedTensorType type = constant.getType();
    ArrayRef<uint8_t> bytes = buffers.lookup(constant).getBytes();
    if (constant.use_empty() || constant.getOpaque() || type.getRank() < 2 ||
        !type.getElementType().isF32() || bytes.empty() ||
        getByteSize(type) != int64_t(bytes.size()))
      return;
    Precision narrowest = Precision::Int4;
    for (OpOperand &use : constant->getUses())
      narrowest = std::min(narrowest, getNarrowestFor(use));
    if (narrowest == Precision::Fp32)
      return;
    auto [place, isNew] = known.try_emplace(
        {bytes.data(), type.getAsOpaquePointer(), narrowest}, weights.size());
    sites.emplace_back(constant, place->second);
    if (!isNew)
      return;
    StringAttr name = getTensorName(constant);
    weights.push_back(
        {name ? name.str() : describeTensor(constant),
         findKernel(*constant->use_begin())->code.str(),
         type,
         viewAsRows(bytes, type),
         {{Precision::Fp16}, {Precision::Int8}, {Precision::Int4}}});
    weights.back().grids.truncate(size_t(narrowest));
  });
}

/// Gives `op` an operator code of at least `version`, which is how an older
/// runtime knows to refuse it.
static void requireVersion(OperatorOp op, int64_t version) {
  setFields(op, getFields(op).setInt(op.getContext(), kLeastVersion, version));
}

/// Widens `halves` directly after `place`.
static Value addDequantize(Operation *place, Value halves, RecordAttr record) {
  OpBuilder builder(place->getContext());
  builder.setInsertionPointAfter(place);
  auto op = OperatorOp::create(
      builder, place->getLoc(),
      cast<RankedTensorType>(halves.getType()).clone(builder.getF32Type()),
      "DEQUANTIZE", /*custom=*/false, halves, {}, builder.getArrayAttr(record),
      DictionaryAttr());
  requireVersion(op, 3);
  return op.getResult(0);
}

static Value addReshape(OpBuilder &builder, Value tensor,
                        ArrayRef<int64_t> shape, ArrayRef<int32_t> signature,
                        RecordAttr record) {
  MLIRContext *context = builder.getContext();
  Fields fields;
  fields.set("builtin_options_type", builder.getStringAttr("ReshapeOptions"))
      .set(
          "builtin_options",
          Fields().setVector(context, "new_shape", signature).getAttr(context));
  return OperatorOp::create(
             builder, tensor.getLoc(),
             cast<RankedTensorType>(tensor.getType()).clone(shape), "RESHAPE",
             /*custom=*/false, tensor, {}, builder.getArrayAttr(record),
             fields.getAttr(context))
      .getResult(0);
}

/// EMBEDDING_LOOKUP takes only a vector of indices.
static void flattenIndices(OperatorOp op) {
  auto indices = cast<RankedTensorType>(op.getOperand(0).getType());
  if (indices.getRank() == 1)
    return;
  OpBuilder builder(op);
  auto unnamed = RecordAttr::get(op.getContext(), {}, {}, {});
  op->setOperand(0, addReshape(builder, op.getOperand(0),
                               indices.getNumElements(), -1, unnamed));
  builder.setInsertionPointAfter(op);
  auto rows = op.getOutput(0);
  RankedTensorType type = rows.getType();
  Value shaped = addReshape(builder, rows, type.getShape(), getSignature(rows),
                            getRecord(rows));
  rows.replaceAllUsesExcept(shaped, shaped.getDefiningOp());
  setRecord(rows, unnamed);
  rows.setType(type.clone({indices.getNumElements(), type.getShape().back()}));
}

/// Has a table's reader look rows up first, so that only those are widened.
static void readNarrowRows(OperatorOp op, Value table, Precision precision) {
  MLIRContext *context = op.getContext();
  Value indices = op.getOperand(op.getOperand(0) == table ? 1 : 0);
  const bool isHalf = precision == Precision::Fp16;
  if (StringRef code = isHalf ? "GATHER" : "EMBEDDING_LOOKUP";
      code != op.getCode()) {
    op.setCode(code);
    op->setOperand(isHalf ? 0 : 1, table);
    op->setOperand(isHalf ? 1 : 0, indices);
    setFields(op,
              getFields(op).erase("builtin_options_type", "builtin_options"));
  }
  requireVersion(op, 3);
  if (!isHalf)
    return flattenIndices(op);
  auto rows = op.getOutput(0);
  RecordAttr record = getRecord(rows);
  setRecord(rows, record.withIndex(std::nullopt).withName(nullptr));
  rows.setType(rows.getType().clone(Float16Type::get(context)));
  Value wide = addDequantize(op, rows, record);
  rows.replaceAllUsesExcept(wide, wide.getDefiningOp());
}

static void readNarrowWeights(OpOperand &use, const WeightedKernel &kernel,
                              Precision precision) {
  auto op = cast<OperatorOp>(use.getOwner());
  MLIRContext *context = op.getContext();
  if (kernel.looksUpRows())
    return readNarrowRows(op, use.get(), precision);
  if (precision == Precision::Fp16)
    return use.set(addDequantize(op->getPrevNode(), use.get(),
                                 RecordAttr::get(context, {}, {}, {})));
  requireVersion(op, kernel.version);
  if (kernel.code != "FULLY_CONNECTED")
    return;
  Fields fields = getFields(op);
  Fields options =
      fields.getTable("builtin_options")
          .set("asymmetric_quantize_inputs", BoolAttr::get(context, true));
  setFields(op, fields.set("builtin_options", options.getAttr(context))
                    .set("builtin_options_type",
                         StringAttr::get(context, "FullyConnectedOptions")));
}

static void narrowConstant(ConstantOp constant, const Narrowed &form,
                           BufferTable &buffers) {
  Builder builder(constant.getContext());
  MLIRContext *context = builder.getContext();
  const Precision precision = form.grid.precision;
  BufferOp buffer = buffers.getOrCreate(
      constant.getLoc(), "narrow",
      precision == Precision::Int4 ? form.packNibbles(0, /*firstIsHigh=*/false)
                                   : form.values,
      int64_t(buffers.lookup(constant).getAlignment()));
  Type element = builder.getF16Type();
  Fields fields = getFields(constant.getResult()).erase("quantization");
  if (precision != Precision::Fp16) {
    element = builder.getIntegerType(precision == Precision::Int8 ? 8 : 4);
    fields.set("quantization",
               Fields()
                   .setVector<float>(context, "scale", form.scales)
                   .setVector<int64_t>(context, "zero_point",
                                       std::vector<int64_t>(form.scales.size()))
                   .getAttr(context));
  }
  constant.setBufferAttr(FlatSymbolRefAttr::get(buffer));
  constant.getResult().setType(constant.getType().clone(element));
  setRecord(constant,
            getRecord(constant).withFields(fields.getAttrOrNull(context)));
  for (OpOperand *use :
       llvm::to_vector(llvm::make_pointer_range(constant->getUses())))
    readNarrowWeights(*use, *findKernel(*use), precision);
}

OwningOpRef<ModuleOp>
LiteRtNarrower::rewrite(ArrayRef<const Narrowed *> chosen) const {
  IRMapping mapping;
  OwningOpRef<ModuleOp> copy = cast<ModuleOp>(model->clone(mapping));
  BufferTable buffers(*copy);
  for (auto [constant, weight] : sites)
    if (chosen[weight])
      narrowConstant(cast<ConstantOp>(mapping.lookup(constant.getOperation())),
                     *chosen[weight], buffers);
  return copy;
}

Probe LiteRtNarrower::probe() const {
  IRMapping mapping;
  Probe result{cast<ModuleOp>(model->clone(mapping)), {}};
  func::FuncOp main = *result.module->getOps<func::FuncOp>().begin();
  Operation *end = main.front().getTerminator();
  for (auto [original, weight] : sites) {
    Operation *constant = mapping.lookup(original.getOperation());
    if (constant->getParentOp() != main ||
        weights[weight].grids.back().precision != Precision::Int4)
      continue;
    Value input = constant->user_begin()->getOperand(0);
    end->insertOperands(end->getNumOperands(), input);
    result.sampleBytes += getByteSize(input.getType()).value_or(0);
    result.weights.push_back(weight);
  }
  main.setType(FunctionType::get(main.getContext(), main.getArgumentTypes(),
                                 end->getOperandTypes()));
  return result;
}

std::unique_ptr<Narrower> crimp::createLiteRtNarrower(ModuleOp model) {
  return std::make_unique<LiteRtNarrower>(model);
}
