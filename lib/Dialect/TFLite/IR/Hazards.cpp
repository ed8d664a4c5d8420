//===- Hazards.cpp - Models that load, and then go wrong ------------------===//

#include "crimp/Dialect/TFLite/Internal/Hazards.h"

#include "CmsisNnLimits.h"
#include "crimp/Dialect/Crimp/Internal/DeviceInfo.h"
#include "llvm/ADT/StringSet.h"

using namespace mlir;
using namespace crimp;
using namespace crimp::tfl;

/// Whether its known dimensions alone take 2 GiB or more.
static bool isOversized(Value tensor) {
  auto type = cast<RankedTensorType>(tensor.getType());
  Type element = type.getElementType();
  uint64_t bits = element.isIntOrFloat() ? element.getIntOrFloatBitWidth() : 8;
  for (int64_t size : type.getShape())
    if (!ShapedType::isDynamic(size))
      bits = llvm::SaturatingMultiply<uint64_t>(bits, size);
  return bits / 8 > INT32_MAX;
}

Value tfl::findOversizedTensor(ModuleOp module) {
  for (auto function : module.getOps<func::FuncOp>())
    for (Value tensor : getTensors(function))
      if (!tensor.getDefiningOp<ConstantOp>() && isOversized(tensor))
        return tensor;
  return nullptr;
}

void tfl::warnOfMisreadOperands(ModuleOp module) {
  module.walk([&](OperatorOp op) {
    // The other 16x8 kernels look at their bias's type.
    if (!op.is({"TRANSPOSE_CONV", "DEPTHWISE_CONV_2D"}))
      return;
    auto output = op.getOutput(0);
    auto bias = op.getInput(op.is({"TRANSPOSE_CONV"}) ? 3 : 2);
    if (output && bias && output.getType().getElementType().isInteger(16) &&
        bias.getType().getElementType().isInteger(32))
      emitWarning(module.getLoc())
          << "TFLM reads " << describeTensor(bias)
          << ", the int32 bias of an int16 " << op.getCode()
          << ", as int64. So its results depend on the bytes that follow in "
             "the file, and change when those move; "
             "convert the model with an int64 bias";
  });
}

void tfl::warnOfCmsisNnFaults(ModuleOp module, const DeviceInfo *device) {
  bool mayHaveHelium = !device || device->isa == DeviceInfo::Isa::Helium;
  llvm::StringSet<> told;
  module.walk([&](OperatorOp op) {
    std::optional<std::string> fault = findCmsisNnFault(op, mayHaveHelium);
    if (fault && op.getOutput(0) && told.insert(*fault).second)
      emitWarning(module.getLoc())
          << "CMSIS-NN gives wrong results with no error for "
          << describeTensor(op.getOutput(0)) << ", from " << *fault
          << kUseReferenceKernel;
  });
}
