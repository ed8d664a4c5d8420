//===- Layer.cpp - Asking about layers, and making them -------------------===//

#include "crimp/Dialect/Layer/Internal/Layer.h"

#include "mlir/IR/Builders.h"

using namespace mlir;
using namespace crimp;
using namespace crimp::layer;

std::optional<std::string> ConvOp::whyNotDecodable(OpOperand &operand,
                                                   TargetAttr) {
  if (&operand == &getWeightsMutable())
    return std::nullopt;
  return "only a layer's weights are decoded";
}

bool ConvOp::pads() {
  ArrayRef<int64_t> in = getShape(getInput());
  return getY().pads(in[1], getShape(*this)[1]) ||
         getX().pads(in[2], getShape(*this)[2]);
}

bool ConvOp::isDense() {
  return getGroups() == 1 && getType().getNumElements() == getChannels() &&
         getInput().getType().getNumElements() == getDepth() &&
         getY().getSize() * getX().getSize() == 1 && !pads();
}

std::function<int8_t(int8_t, int8_t)> BinaryOp::getFunction() {
  return [kind = getKind(), range = getRange(),
          aZero = int32_t(getRange().getInputZero()), bZero = getBZero(),
          m = getMultipliers(),
          shifts = getShifts()](int8_t a, int8_t b) -> int8_t {
    const int32_t x = a - aZero;
    const int32_t y = b - bZero;
    auto getTerm = [&](int32_t value, size_t scale) {
      return (m[scale] < 0 ? -1 : 1) *
             rescale(value * (1 << 20), std::abs(m[scale]), shifts[scale]);
    };
    switch (kind) {
    case BinaryKind::Add:
      return range.finish(
          rescale(getTerm(x, 0) + getTerm(y, 1), m[2], shifts[2]));
    case BinaryKind::AddLinear:
      return range.finish((((int64_t{a} * m[0]) + (int64_t{b} * m[1]) + m[2]) >>
                           kLinearFractionBits) -
                          range.getOutputZero());
    case BinaryKind::Multiply:
      return range.finish(rescale(x * y, m[0], shifts[0]));
    case BinaryKind::Prelu:
      return range.finish(x >= 0 ? rescale(x, m[0], shifts[0])
                                 : rescale(x * y, m[1], shifts[1]));
    case BinaryKind::Maximum:
      return std::max(a, b);
    case BinaryKind::Minimum:
      return std::min(a, b);
    }
    llvm_unreachable("unknown kind of binary layer");
  };
}

OpFoldResult ReshapeOp::fold(FoldAdaptor) {
  Value storage = getStorage(*this);
  if (storage.getType() == getType())
    return storage;
  if (storage == getInput())
    return nullptr;
  getInputMutable().assign(storage);
  return getResult();
}

SmallVector<int64_t> layer::getStrides(ArrayRef<int64_t> shape) {
  SmallVector<int64_t> strides(shape.size(), 1);
  for (size_t axis = shape.size(); axis > 1; --axis)
    strides[axis - 2] = strides[axis - 1] * shape[axis - 1];
  return strides;
}

Value layer::reshape(OpBuilder &builder, Location loc, Value tensor,
                     ArrayRef<int64_t> shape) {
  Value storage = getStorage(tensor);
  if (getShape(storage) == shape)
    return storage;
  return ReshapeOp::create(
      builder, loc, cast<RankedTensorType>(tensor.getType()).clone(shape),
      storage);
}

SmallVector<int64_t> layer::getBroadcastStrides(ArrayRef<int64_t> own,
                                                size_t rank) {
  SmallVector<int64_t> strides = getStrides(own);
  for (auto [stride, size] : llvm::zip_equal(strides, own))
    stride = size == 1 ? 0 : stride;
  strides.insert(strides.begin(), rank - own.size(), 0);
  return strides;
}

Value layer::broadcast(OpBuilder &builder, Location loc, Value tensor,
                       ArrayRef<int64_t> shape) {
  auto block =
      BlockAttr::get(builder.getContext(), shape, 0,
                     getBroadcastStrides(getShape(tensor), shape.size()), 0,
                     getStrides(shape));
  return CopyOp::create(builder, loc,
                        cast<RankedTensorType>(tensor.getType()).clone(shape),
                        tensor, builder.getArrayAttr(block), nullptr);
}

SmallVector<Stride> layer::mergeAxes(ArrayRef<int64_t> sizes,
                                     ArrayRef<int64_t> first,
                                     ArrayRef<int64_t> second) {
  SmallVector<Stride> merged = {{1, 1, 1}};
  for (size_t axis = sizes.size(); axis-- > 0;) {
    Stride &inner = merged.back();
    if (sizes[axis] == 1 || (first[axis] == inner.size * inner.first &&
                             second[axis] == inner.size * inner.second))
      inner.size *= sizes[axis];
    else
      merged.push_back({sizes[axis], first[axis], second[axis]});
  }
  return merged;
}

SmallVector<Stride> layer::getPairing(BinaryOp op) {
  ArrayRef<int64_t> shape = getShape(op);
  return mergeAxes(shape,
                   getBroadcastStrides(getShape(op.getA()), shape.size()),
                   getBroadcastStrides(getShape(op.getB()), shape.size()));
}

Value layer::getStorage(Value tensor) {
  while (auto view = tensor.getDefiningOp<ReshapeOp>())
    tensor = view.getInput();
  return tensor;
}

bool layer::isStep(Operation *op) {
  return isa_and_present<LayerDialect>(op->getDialect()) &&
         !isa<ReshapeOp, StateOp>(op);
}

OperandRange layer::getActivations(Operation *step) {
  return isa<ConvOp, StoreOp, SvdfOp, LstmOp>(step)
             ? step->getOperands().take_front()
             : step->getOperands();
}

StateLayout::StateLayout(func::FuncOp model) {
  // Kernels read whole words.
  for (StateOp state : model.getOps<StateOp>())
    offsets[state] = std::exchange(
        bytes, bytes + int64_t(llvm::alignTo(getBytes(state), 4)));
}

func::FuncOp layer::requireModel(ModuleOp module) {
  auto functions = module.getOps<func::FuncOp>();
  func::FuncOp model =
      llvm::hasSingleElement(functions) ? *functions.begin() : nullptr;
  auto isKnown = [](Operation &op) {
    return isa_and_present<LayerDialect, CrimpDialect>(op.getDialect()) ||
           isa<func::ReturnOp>(op);
  };
  if (model && model.getBody().hasOneBlock() &&
      llvm::all_of(model.getOps(), isKnown))
    return model;
  emitError(module.getLoc(),
            "expected one function of layers; run convert-tfl-to-layer");
  return nullptr;
}
