//===- CrimpToMemRef.cpp - Constants and signatures as buffers ------------===//

#include "crimp/Conversion/CrimpToLLVM/CrimpToLLVM.h"
#include "crimp/Dialect/Crimp/IR/Buffers.h"
#include "crimp/Dialect/Crimp/IR/Tensors.h"
#include "mlir/Dialect/Bufferization/IR/Bufferization.h"
#include "mlir/Dialect/MemRef/IR/MemRef.h"
#include "llvm/ADT/MapVector.h"

namespace crimp {
#define GEN_PASS_DEF_CONVERTCRIMPTOMEMREFPASS
#include "crimp/Conversion/CrimpToLLVM/Passes.h.inc"
} // namespace crimp

using namespace mlir;
using namespace crimp;

DictionaryAttr FetchedConstant::toAttribute() const {
  NamedAttrList fields;
  fields.append("type", TypeAttr::get(type));
  fields.append("data", data);
  if (name)
    fields.append("name", name);
  if (ancillary)
    fields.append("ancillary", ancillary);
  return fields.getDictionary(type.getContext());
}

FetchedConstant FetchedConstant::fromAttribute(DictionaryAttr attribute) {
  return {attribute.getAs<StringAttr>("name"),
          cast<RankedTensorType>(attribute.getAs<TypeAttr>("type").getValue()),
          attribute.getAs<FlatSymbolRefAttr>("data"),
          attribute.getAs<FlatSymbolRefAttr>("ancillary")};
}

/// Linalg is signless, so TOSA's lowering casts unsigned tensors.
static RankedTensorType getSignlessType(Type type) {
  auto tensor = cast<RankedTensorType>(type);
  auto integer = dyn_cast<IntegerType>(tensor.getElementType());
  return integer ? tensor.clone(
                       IntegerType::get(type.getContext(), integer.getWidth()))
                 : tensor;
}

static MemRefType getBufferType(Type type) {
  RankedTensorType tensor = getSignlessType(type);
  return MemRefType::get(tensor.getShape(), tensor.getElementType());
}

static Value castTo(OpBuilder &builder, Value value, Type type) {
  if (value.getType() == type)
    return value;
  return UnrealizedConversionCastOp::create(builder, value.getLoc(), type,
                                            value)
      .getResult(0);
}

static void replaceWithBuffer(OpBuilder &builder, Value tensor, Value buffer) {
  Value view = bufferization::ToTensorOp::create(
      builder, tensor.getLoc(), getSignlessType(tensor.getType()), buffer,
      /*restrict=*/true, /*writable=*/false);
  tensor.replaceAllUsesWith(castTo(builder, view, tensor.getType()));
}

static void convertSignature(func::FuncOp function) {
  Block &body = function.front();
  unsigned inputCount = body.getNumArguments();
  OpBuilder builder = OpBuilder::atBlockBegin(&body);
  for (unsigned i = 0; i < inputCount; ++i) {
    Value input = body.getArgument(i);
    replaceWithBuffer(
        builder, input,
        body.addArgument(getBufferType(input.getType()), input.getLoc()));
  }
  body.eraseArguments(0, inputCount);

  Operation *terminator = body.getTerminator();
  builder.setInsertionPoint(terminator);
  for (Value result : terminator->getOperands()) {
    Value output =
        body.addArgument(getBufferType(result.getType()), terminator->getLoc());
    bufferization::MaterializeInDestinationOp::create(
        builder, terminator->getLoc(), Type(),
        castTo(builder, result, getSignlessType(result.getType())), output,
        /*restrict=*/true, /*writable=*/true);
  }
  terminator->setOperands({});
  function.removeArgAttrsAttr();
  function.removeResAttrsAttr();
  function.setType(builder.getFunctionType(body.getArgumentTypes(), {}));
}

static FailureOr<FetchedConstant> describe(OpResult tensor,
                                           const BufferTable &buffers) {
  auto refuse = [&](const Twine &cause) {
    return emitError(tensor.getLoc())
           << "cannot compile " << describeTensor(tensor) << ": " << cause;
  };
  FetchedConstant result{
      getTensorName(tensor), cast<RankedTensorType>(tensor.getType()), {}, {}};
  if (auto constant = dyn_cast<ConstantOp>(tensor.getOwner())) {
    BufferOp buffer = buffers.lookup(constant);
    if (constant.getOpaque() || buffer.getKey() || buffer.getIsMutable())
      return refuse("it is opaque, external or mutable");
    result.data = constant.getBufferAttr();
    return result;
  }

  DecodedTensor decoded =
      cast<DecodeOp>(tensor.getOwner()).getTensor(tensor.getResultNumber());
  if (llvm::Error error = buffers.getCodec(decoded).takeError())
    return refuse(toString(std::move(error)));
  if (decoded.channels != ChannelsAttr::getSingle(tensor.getContext()))
    return refuse("crimp's runtime decodes neither channels nor zero points");
  result.data = decoded.stream.getDefiningOp<ConstantOp>().getBufferAttr();
  result.ancillary =
      decoded.ancillary.getDefiningOp<ConstantOp>().getBufferAttr();
  return result;
}

static LogicalResult convertConstants(func::FuncOp function,
                                      const BufferTable &buffers) {
  SmallVector<Operation *> sources;
  function.walk([&](Operation *op) {
    if (isa<ConstantOp, DecodeOp>(op))
      sources.push_back(op);
  });

  llvm::MapVector<Attribute, uint32_t> indices;
  for (Operation *op : sources) {
    OpBuilder builder(op);
    for (OpResult tensor : op->getResults()) {
      if (llvm::all_of(tensor.getUsers(), llvm::IsaPred<DecodeOp>))
        continue;
      FailureOr<FetchedConstant> constant = describe(tensor, buffers);
      if (failed(constant))
        return failure();
      uint32_t index =
          indices.try_emplace(constant->toAttribute(), indices.size())
              .first->second;
      MemRefType type = getBufferType(tensor.getType());
      Value scratch;
      if (constant->ancillary)
        scratch = memref::AllocOp::create(builder, op->getLoc(), type);
      Value fetched =
          FetchOp::create(builder, op->getLoc(), type, index, scratch);
      // A stream that something else reads too stays a constant to its decode.
      SmallVector<OpOperand *> streamUses;
      for (OpOperand &use : tensor.getUses())
        if (isa<DecodeOp>(use.getOwner()))
          streamUses.push_back(&use);
      replaceWithBuffer(builder, tensor, fetched);
      for (OpOperand *use : streamUses)
        use->set(tensor);
    }
  }
  for (Operation *op : llvm::reverse(sources))
    op->erase();
  function->setAttr(
      kConstantsAttr,
      ArrayAttr::get(function.getContext(),
                     llvm::to_vector(llvm::make_first_range(indices))));
  return success();
}

namespace {
struct ConvertCrimpToMemRef
    : crimp::impl::ConvertCrimpToMemRefPassBase<ConvertCrimpToMemRef> {
  void runOnOperation() override {
    BufferTable buffers(getOperation());
    for (auto function : getOperation().getOps<func::FuncOp>()) {
      if (function->hasAttr(kConstantsAttr) || !function.isPublic())
        continue;
      auto isStatic = [](Type type) {
        return isa<RankedTensorType>(type) &&
               cast<RankedTensorType>(type).hasStaticShape();
      };
      if (!function.getBody().hasOneBlock() ||
          !llvm::all_of(function.getArgumentTypes(), isStatic) ||
          !llvm::all_of(function.getResultTypes(), isStatic)) {
        emitError(function.getLoc(),
                  "expected one block, and tensors of fixed shape");
        return signalPassFailure();
      }
      if (failed(convertConstants(function, buffers)))
        return signalPassFailure();
      convertSignature(function);
    }
  }
};
} // namespace
