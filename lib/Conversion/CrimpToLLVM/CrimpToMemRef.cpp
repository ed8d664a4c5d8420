//===- CrimpToMemRef.cpp - Constants and signatures as buffers ------------===//

#include "Products.h"
#include "crimp/Conversion/CrimpToLLVM/CrimpToLLVM.h"
#include "crimp/Dialect/Crimp/IR/Buffers.h"
#include "crimp/Dialect/Crimp/IR/Tensors.h"
#include "mlir/Dialect/Arith/IR/Arith.h"
#include "mlir/Dialect/Arith/Utils/Utils.h"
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

static Type getSignlessType(Type type) {
  if (auto tensor = dyn_cast<RankedTensorType>(type))
    return tensor.clone(getSignlessType(tensor.getElementType()));
  auto integer = dyn_cast<IntegerType>(type);
  return integer ? IntegerType::get(type.getContext(), integer.getWidth())
                 : type;
}

/// By now each operation says how it treats signs. Casts between types that
/// differ only in theirs cannot be bufferized, and this makes them fold.
static void dropSigns(func::FuncOp function) {
  function.walk([](Block *block) {
    for (Value argument : block->getArguments())
      argument.setType(getSignlessType(argument.getType()));
    for (Operation &op : *block)
      for (Value result : op.getResults())
        result.setType(getSignlessType(result.getType()));
  });
  function.walk([](arith::ConstantOp constant) {
    if (auto elements = dyn_cast<DenseIntElementsAttr>(constant.getValue()))
      constant.setValueAttr(
          elements.bitcast(getSignlessType(elements.getElementType())));
  });
}

static MemRefType getBufferType(Type type) {
  auto tensor = cast<RankedTensorType>(getSignlessType(type));
  return MemRefType::get(tensor.getShape(), tensor.getElementType());
}

static Value viewAsTensor(OpBuilder &builder, Value buffer, Value replaced) {
  return bufferization::ToTensorOp::create(
      builder, replaced.getLoc(), replaced.getType(), buffer,
      /*restrict=*/true, /*writable=*/false);
}

static void convertSignature(func::FuncOp function) {
  Block &body = function.front();
  unsigned inputCount = body.getNumArguments();
  OpBuilder builder = OpBuilder::atBlockBegin(&body);
  for (unsigned i = 0; i < inputCount; ++i) {
    Value input = body.getArgument(i);
    Value buffer =
        body.addArgument(getBufferType(input.getType()), input.getLoc());
    input.replaceAllUsesWith(viewAsTensor(builder, buffer, input));
  }
  body.eraseArguments(0, inputCount);

  Operation *terminator = body.getTerminator();
  builder.setInsertionPoint(terminator);
  for (Value result : terminator->getOperands()) {
    Value output =
        body.addArgument(getBufferType(result.getType()), terminator->getLoc());
    bufferization::MaterializeInDestinationOp::create(
        builder, terminator->getLoc(), Type(), result, output,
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

static void fetchPart(tensor::ExtractSliceOp slice, uint32_t index,
                      int64_t margin) {
  ImplicitLocOpBuilder builder(slice.getLoc(), slice);
  MemRefType type = getBufferType(slice.getType());
  Value first = getValueOrCreateConstantIndexOp(
      builder, slice.getLoc(), slice.getMixedOffsets().front());
  Value scratch = memref::AllocOp::create(
      builder, type.clone({type.getNumElements() + margin}));
  Value part = FetchPartOp::create(builder, type, index, first, scratch);
  slice.replaceAllUsesWith(viewAsTensor(builder, part, slice));
  slice.erase();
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
      if (auto margin = op->getAttrOfType<IntegerAttr>(kPartMarginAttr)) {
        for (Operation *user : llvm::make_early_inc_range(tensor.getUsers()))
          if (auto slice = dyn_cast<tensor::ExtractSliceOp>(user))
            fetchPart(slice, index, margin.getInt());
        if (tensor.use_empty())
          continue;
      }
      MemRefType type = getBufferType(tensor.getType());
      Value scratch;
      if (constant->ancillary)
        scratch = memref::AllocOp::create(builder, op->getLoc(), type);
      Value fetched =
          FetchOp::create(builder, op->getLoc(), type, index, scratch);
      tensor.replaceUsesWithIf(
          viewAsTensor(builder, fetched, tensor),
          [](OpOperand &use) { return !isa<DecodeOp>(use.getOwner()); });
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
      dropSigns(function);
    }
  }
};
} // namespace
