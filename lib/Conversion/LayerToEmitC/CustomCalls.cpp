//===- CustomCalls.cpp - Calls of the user's own functions ----------------===//

#include "CText.h"
#include "Program.h"
#include "llvm/ADT/SmallVectorExtras.h"
#include "llvm/ADT/StringExtras.h"

using namespace mlir;
using namespace crimp;
using namespace crimp::layer;

std::string layer::getFunctionSuffix(CustomOp op) {
  std::string suffix = "custom_";
  for (char c : op.getCode())
    suffix += llvm::isAlnum(c) || c == '_'
                  ? std::string(1, c)
                  : "_x" + llvm::toHex(StringRef(&c, 1));
  return suffix;
}

LogicalResult StepWriter::write(CustomOp custom) {
  SmallVector<std::string> tensors;
  for (auto [number, tensor, port] :
       llvm::enumerate(custom.getOperands(),
                       custom.getPorts().getAsRange<DictionaryAttr>())) {
    auto sizes =
        llvm::map_to_vector(getShape(tensor), Initializer::formatInteger);
    auto [scale, zero] = readPort(port);
    Initializer fields;
    fields.add("type", describeType(tensor))
        .add("bytes", getBytes(tensor))
        .add("rank", int64_t(sizes.size()))
        .add("shape", sizes.empty() ? "{0}" : Initializer::formatList(sizes))
        .add("scale", scale)
        .add("zero_point", zero);
    std::string type = addDescription("crimp_tensor_type", 44, fields.str(),
                                      "_tensor" + Twine(number));
    tensors.push_back("{" + type + ", (void *)(uintptr_t)(" +
                      getAddress(tensor) + ")}");
  }
  Call call{Kernel::Custom, {}, 0, /*returnsStatus=*/true};
  for (ArrayRef<std::string> part :
       {ArrayRef(tensors).take_front(custom.getInputs().size()),
        ArrayRef(tensors).take_back(custom.getOutputs().size())})
    call.arguments.append({part.empty() ? "NULL"
                                        : "(const crimp_tensor[]){" +
                                              llvm::join(part, ", ") + "}",
                           std::to_string(part.size())});
  call.arguments.append({addArray(Datum::Role::Parameters, "_options",
                                  "uint8_t", toBytes(custom.getOptions())),
                         std::to_string(custom.getOptions().size())});
  step.calls.push_back(std::move(call));
  return success();
}
