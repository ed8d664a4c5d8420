//===- ExecuTorchOps.cpp - A thin carrier for programs --------------------===//

#include "ScratchModel.h"
#include "mlir/IR/Builders.h"

using namespace mlir;
using namespace crimp;
using namespace crimp::et;

#include "crimp/Dialect/ExecuTorch/IR/ExecuTorchDialect.cpp.inc"

#define GET_OP_CLASSES
#include "crimp/Dialect/ExecuTorch/IR/ExecuTorchOps.cpp.inc"

void ExecuTorchDialect::initialize() {
  addOperations<
#define GET_OP_LIST
#include "crimp/Dialect/ExecuTorch/IR/ExecuTorchOps.cpp.inc"
      >();
  addInterfaces<ScratchModelProvider>();
}

LogicalResult InstructionOp::verify() {
  size_t slotCount = getSlots().value_or(ArrayRef<int32_t>()).size();
  if (slotCount != getNumOperands())
    return emitOpError() << "expected " << getNumOperands()
                         << " slots, one for each operand, found " << slotCount;
  return success();
}

std::optional<std::string> InstructionOp::whyNotDecodable(OpOperand &operand,
                                                          TargetAttr) {
  if (getKind() == "DelegateCall")
    return "a delegate reads it";
  if (getKind() != "KernelCall")
    return "a " + getKind().str() + " uses it, which can outlive a decode";

  // Primitives such as et_view alias their operands, and a kernel of the
  // application's own may keep a pointer.
  StringRef callee = getCallee().value_or("");
  if (!llvm::is_contained(
          {"aten", "dim_order_ops", "quantized_decomposed", "cortex_m"},
          callee.split("::").first))
    return callee.str() + " may keep a reference to it";
  ArrayRef<int32_t> args = Fields(getFields()).getVector<int32_t>("args");
  if (!args.empty() &&
      args.back() == getSlotsAttr()[operand.getOperandNumber()])
    return callee.str() + " writes to it";
  auto method = (*this)->getParentOfType<func::FuncOp>();
  for (Fields device :
       et::getFields(method).getTables("non_const_buffer_device"))
    if (device.getInt("buffer_idx") == kScratchArena &&
        device.has("device_type"))
      return "the method's arena is not on the CPU";
  return std::nullopt;
}

std::optional<std::string> ExposeOp::whyNotDecodable(OpOperand &, TargetAttr) {
  return "it is an input or output of its method";
}

ProgramOp et::getProgram(ModuleOp module) {
  auto programs = module.getOps<ProgramOp>();
  return programs.empty() ? nullptr : *programs.begin();
}

Fields et::getFields(func::FuncOp method) {
  return method->getAttr(kFieldsAttr);
}

void et::setFields(func::FuncOp method, const Fields &fields) {
  method->setAttr(kFieldsAttr, fields.getAttr(method.getContext()));
}
