//===- Expansion.cpp - What a module's constants come to ------------------===//

#include "crimp/Dialect/Crimp/IR/Expansion.h"

#include "crimp/Dialect/Crimp/IR/Tensors.h"

using namespace mlir;
using namespace crimp;

DecodeSource crimp::getSource(const DecodedTensor &tensor) {
  return {tensor.stream, tensor.ancillary, tensor.type, tensor.channels,
          tensor.record.getFields()};
}

Allowance crimp::getAllowance(ModuleOp module) {
  uint64_t storedBytes = 0;
  for (BufferOp buffer : module.getOps<BufferOp>())
    storedBytes += buffer.getBytes().size();
  return Allowance(storedBytes);
}

llvm::Error crimp::spendOnDecodes(ModuleOp module, Allowance &allowance) {
  SmallVector<DecodeOp> decodes;
  module.walk([&](DecodeOp decode) { decodes.push_back(decode); });
  DenseSet<DecodeSource> counted;
  for (DecodeOp decode : decodes) {
    for (OpResult result : decode.getResults()) {
      DecodedTensor tensor = decode.getTensor(result.getResultNumber());
      if (counted.insert(getSource(tensor)).second &&
          !allowance.spend(getByteSize(tensor.type).value_or(INT64_MAX)))
        return allowance.refuse("with " + describeTensor(result) +
                                ", its constants would decode to");
    }
  }
  return llvm::Error::success();
}
