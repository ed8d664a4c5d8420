//===- Layer.cpp - Asking about layers ------------------------------------===//

#include "crimp/Dialect/Layer/Internal/Layer.h"

using namespace mlir;
using namespace crimp;
using namespace crimp::layer;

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
    default:
      llvm_unreachable("only a layer with limits is of another kind");
    }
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

SmallVector<int64_t> layer::getBroadcastStrides(ArrayRef<int64_t> own,
                                                size_t rank) {
  SmallVector<int64_t> strides = getStrides(own);
  for (auto [stride, size] : llvm::zip_equal(strides, own))
    stride = size == 1 ? 0 : stride;
  strides.insert(strides.begin(), rank - own.size(), 0);
  return strides;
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

SmallVector<Stride> layer::getPairing(BinaryOp op, size_t outer) {
  ArrayRef<int64_t> shape = getShape(op);
  auto getOwn = [&](Value operand) {
    return llvm::to_vector(llvm::drop_begin(
        getBroadcastStrides(getShape(operand), shape.size()), outer));
  };
  SmallVector<Stride> axes =
      mergeAxes(shape.drop_front(outer), getOwn(op.getA()), getOwn(op.getB()));
  if (op.getLimits() && axes.size() > 1 && axes.front().size == 1)
    axes.erase(axes.begin());
  return axes;
}

Value layer::getStorage(Value tensor) {
  while (auto view = tensor.getDefiningOp<ReshapeOp>())
    tensor = view.getInput();
  return tensor;
}

bool layer::isStep(Operation *op) {
  return isa_and_present<LayerDialect>(op->getDialect()) &&
         op->getNumResults() == 1 && !isa<ReshapeOp, StateOp>(op);
}

double layer::countRounds(Operation *step) {
  auto loop = step->getParentOfType<WhileOp>();
  return loop ? double(loop.getRounds()) * countRounds(loop) : 1;
}

OperandRange layer::getActivations(Operation *step) {
  return isa<WeightedOpInterface, StoreOp, SvdfOp, LstmOp>(step)
             ? step->getOperands().take_front()
             : step->getOperands();
}

StateLayout::StateLayout(func::FuncOp model)
    : bytes(model->hasAttr(kBindsWeightsAttr) ? kAddressBytes : 0) {
  // Kernels read whole words.
  for (StateOp state : collect<StateOp>(model))
    offsets[state] = std::exchange(
        bytes, bytes + int64_t(llvm::alignTo(getBytes(state), 4)));
}

func::FuncOp layer::requireModel(ModuleOp module) {
  auto functions = module.getOps<func::FuncOp>();
  func::FuncOp model =
      llvm::hasSingleElement(functions) ? *functions.begin() : nullptr;
  auto isKnown = [](Operation *op) {
    return isa_and_present<LayerDialect, CrimpDialect>(op->getDialect()) ||
           isa<func::FuncOp, func::ReturnOp>(op);
  };
  if (model && model.getBody().hasOneBlock() &&
      llvm::all_of(collect<Operation *>(model), isKnown))
    return model;
  emitError(module.getLoc(),
            "expected one function of layers; run convert-tfl-to-layer");
  return nullptr;
}
