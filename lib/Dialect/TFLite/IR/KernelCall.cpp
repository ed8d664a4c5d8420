//===- KernelCall.cpp - An operator as its kernel meets it ----------------===//

#include "KernelCall.h"

using namespace mlir;
using namespace crimp;
using namespace crimp::tfl;

int64_t tfl::getArenaBytes(Value tensor) {
  auto type =
      dyn_cast_if_present<RankedTensorType>(tensor ? tensor.getType() : Type());
  if (!type)
    return 0;
  // A resource handle is an int32. A -1 left in a shape is taken as 1.
  SmallVector<int64_t> shape(type.getShape());
  llvm::replace(shape, ShapedType::kDynamic, int64_t{1});
  Type element = type.getElementType();
  if (isa<ElementType>(element))
    element = IntegerType::get(type.getContext(), 32);
  return alignInArena(getByteSize(RankedTensorType::get(shape, element))
                          .value_or(kTooManyBytes));
}

int64_t tfl::getCount(Tensor tensor) {
  return tensor && getByteSize(tensor.getType())
             ? tensor.getType().getNumElements()
             : 0;
}

int64_t tfl::getRank(Tensor tensor) {
  return tensor ? tensor.getType().getRank() : 0;
}

int64_t tfl::getDim(Tensor tensor, int64_t axis) {
  if (axis < 0)
    axis += getRank(tensor);
  return getCount(tensor) && axis >= 0 && axis < getRank(tensor)
             ? tensor.getType().getDimSize(axis)
             : 1;
}

bool tfl::isInteger(Tensor tensor, unsigned width) {
  return tensor && tensor.getType().getElementType().isInteger(width);
}

int64_t tfl::countScales(Value tensor) {
  return tensor
             ? int64_t(getQuantization(tensor).getVector<float>("scale").size())
             : 0;
}

KernelCall KernelCall::getActual(OperatorOp op) {
  KernelCall call{op};
  for (Value input : op.getInputs())
    if (input.getDefiningOp<DecodeOp>())
      call.markDecoded(input);
  return call;
}

void KernelCall::markDecoded(Value operand) {
  for (unsigned position = 0; position < std::min(op.getNumOperands(), 32U);
       ++position)
    if (op.getOperand(position) == operand)
      decoded |= 1U << position;
}

bool KernelCall::isConstant(unsigned position) const {
  Tensor operand = op.getInput(position);
  return !operand ||
         (!isDecoded(position) &&
          isa_and_present<ConstantOp, DecodeOp>(operand.getDefiningOp()));
}
